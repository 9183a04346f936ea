"""`models` and its subcommands."""

from pathlib import Path
from typing import Annotated

import typer

from vlogmine import DEFAULT_WORKSPACE
from vlogmine.commands.options import AsJson, WorkspaceDir, exit_statuses

app = typer.Typer(help="List, promote and roll back model versions; add a class.")


def _workspace(context: typer.Context, own: Path) -> Path:
    """The flag may stand before the subcommand or after it."""
    return Path(context.obj if own == DEFAULT_WORKSPACE else own)


@app.callback(invoke_without_command=True)
def models(
    context: typer.Context, workspace: WorkspaceDir = DEFAULT_WORKSPACE, as_json: AsJson = False
) -> None:
    context.obj = workspace
    if context.invoked_subcommand is None:
        list_(context, workspace, as_json)


@app.command("list")
@exit_statuses()
def list_(
    context: typer.Context, workspace: WorkspaceDir = DEFAULT_WORKSPACE, as_json: AsJson = False
) -> None:
    """Show every version, and which are the champions."""
    from vlogmine.learning.school import school_at
    from vlogmine.terminal.versions import show_models

    with school_at(_workspace(context, workspace)) as school:
        show_models(school.registry, as_json)


@app.command()
@exit_statuses()
def promote(
    context: typer.Context,
    version: Annotated[int, typer.Argument(min=1, help="Its number in the list.")],
    workspace: WorkspaceDir = DEFAULT_WORKSPACE,
    as_json: AsJson = False,
) -> None:
    """Make a version its model's champion, whatever it measured."""
    from vlogmine.learning.school import school_at
    from vlogmine.terminal.versions import show_models

    with school_at(_workspace(context, workspace)) as school:
        school.champions().trying(school.registry, version)  # refuses one that does not load
        school.announce(school.registry.promote([school.registry.version(version)]))
        show_models(school.registry, as_json)


@app.command()
@exit_statuses()
def rollback(
    context: typer.Context,
    model: Annotated[str | None, typer.Argument(help="A head, or `encoder`.")] = None,
    workspace: WorkspaceDir = DEFAULT_WORKSPACE,
    as_json: AsJson = False,
) -> None:
    """Undo the last promotion, or the last one of a model."""
    from vlogmine.learning.school import school_at
    from vlogmine.terminal import note
    from vlogmine.terminal.versions import show_models
    from vlogmine_core.learning_pb2 import ModelVersion

    with school_at(_workspace(context, workspace)) as school:
        registry = school.registry
        undone, now = registry.roll_back(model), registry.champions()
        for each in undone:
            note(f"{each.model} goes back from {each.number} to {now.get(each.model, 'shipped')}.")
        school.announce(
            registry.version(now[each.model])
            if each.model in now
            else ModelVersion(model=each.model)
            for each in undone
        )
        show_models(registry, as_json)


@app.command("add-class")
@exit_statuses()
def add_class(
    context: typer.Context,
    head: Annotated[str, typer.Argument(help="objects, present_objects, verbs or scene.")],
    name: Annotated[str, typer.Argument(help="As it will stand in the records.")],
    prompts: Annotated[
        list[str], typer.Option("--prompt", help="Describes a picture of it; repeatable.")
    ],
    workspace: WorkspaceDir = DEFAULT_WORKSPACE,
    as_json: AsJson = False,
) -> None:
    """Add a class of your own by a text prompt. Labels improve it later."""
    from vlogmine.learning.school import school_at
    from vlogmine.terminal import note
    from vlogmine.terminal.versions import show_round
    from vlogmine.workers.machine import require_trainer

    require_trainer()
    with school_at(_workspace(context, workspace)) as school:
        school.add_class(head, name, prompts)
        done = school.train([head], lambda _: None)
    if not done.published:
        note(f"The class is added. {head} has no version yet, so it waits for labels.")
    show_round(done, as_json)
