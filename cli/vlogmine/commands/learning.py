"""`train`, `evaluate` and `relabel`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from vlogmine import DEFAULT_WORKSPACE
from vlogmine.commands.options import (
    SOME_INPUT_FAILED,
    AsJson,
    Device,
    WorkerCount,
    WorkspaceDir,
    flags,
)
from vlogmine.terminal import note, print_json, say
from vlogmine_core.errors import SetupError

Heads = Annotated[list[str] | None, typer.Option("--head", help="Only this head; repeatable.")]


def train(
    workspace: WorkspaceDir = DEFAULT_WORKSPACE,
    heads: Heads = None,
    fine_tune: Annotated[
        int | None,
        typer.Option(
            min=1, max=12, metavar="BLOCKS", help="Tune the encoder's last blocks instead."
        ),
    ] = None,
    device: Device = None,
    as_json: AsJson = False,
) -> None:
    """Fit heads to the annotations, and promote those that measure better."""
    from vlogmine.learning.school import school_at
    from vlogmine.terminal.progress import progress_bar
    from vlogmine.terminal.versions import show_round
    from vlogmine.workers.machine import require_trainer

    require_trainer()
    if heads and fine_tune:
        raise SetupError("--fine-tune learns from every head's labels, so it takes no --head")
    with school_at(workspace, flags(device=device)) as school, progress_bar("Training") as report:
        done = (
            school.fine_tune(fine_tune, report)
            if fine_tune
            else school.train(_known(heads), report)
        )
    show_round(done, as_json)


def evaluate(
    workspace: WorkspaceDir = DEFAULT_WORKSPACE,
    split: Annotated[
        Literal["train", "validation", "test"], typer.Option(help="Whose labels.")
    ] = "test",
    heads: Heads = None,
    version: Annotated[
        str | None, typer.Option(help="A version's number, or `shipped`; not the champion.")
    ] = None,
    five_fold: Annotated[
        bool, typer.Option("--five-fold", help="Also run the verbs paper's five folds.")
    ] = False,
    to: Annotated[
        Path | None, typer.Option(metavar="DIR", file_okay=False, help="For the report.")
    ] = None,
    device: Device = None,
    as_json: AsJson = False,
) -> None:
    """Measure the heads on the annotations, as JSON and as a page."""
    from vlogmine.learning.school import school_at
    from vlogmine.terminal.versions import show_evaluation
    from vlogmine.workers.machine import require_trainer

    require_trainer()
    from vlogmine_trainer.evaluation import evaluating
    from vlogmine_trainer.evaluation.report import write_report

    names = _known(heads)
    with school_at(workspace, flags(device=device)) as school:
        champions, store = school.champions(), school.place.store
        models = champions.shipped if version == "shipped" else champions.current
        if version not in (None, "shipped"):
            if not version.isdecimal():
                raise SetupError("--version is a number from `models`, or `shipped`")
            models = champions.trying(school.registry, int(version))
            if (model := school.registry.version(int(version)).model) in models.classes:
                if model not in names:
                    raise SetupError(f"version {version} is of {model}")
                names = [model]
        if heads and (idle := [name for name in names if name not in models.classes]):
            note(
                f"No version of {', '.join(idle)} serves; --version judges one that was kept back."
            )
        described = evaluating.evaluate(
            store, models, [n for n in names if n in models.classes], split
        )
        folds = evaluating.verbs_in_five_folds(store, models) if five_fold else None
        if not (described or folds):
            raise SetupError(f"the {split} split has no annotations for a head that serves")
        folder = (to or school.place.workspace.root / "evaluation").absolute()
    try:
        write_report(folder, split, described, folds)
    except OSError as error:
        raise SetupError(f"cannot write to {folder}: {error.strerror}") from error
    if as_json:
        print_json({"split": split, "heads": described, "five_fold": folds, "to": folder})
    else:
        show_evaluation(described, folds, folder)


def relabel(
    workspace: WorkspaceDir = DEFAULT_WORKSPACE,
    device: Device = None,
    workers: WorkerCount = None,
    as_json: AsJson = False,
) -> None:
    """Apply the champions to every mined clip, from stored features."""
    from functools import cache

    from vlogmine.learning import relabelling
    from vlogmine.learning.school import school_at
    from vlogmine.terminal.progress import progress_bar
    from vlogmine.terminal.status import show_funnel
    from vlogmine_catalog.funnel import Funnel

    with school_at(workspace, flags(workers, device)) as school:
        with progress_bar("Relabelling") as report:
            done = relabelling.relabel(school.place, cache(note), report)
        funnel = Funnel.of(school.place.publish())
    if as_json:
        print_json({**asdict(done), "funnel": asdict(funnel)})
    else:
        say(f"Relabelled {done.clips} clips of {done.videos} videos; {done.skipped} were current.")
        for failure in done.failures:
            say(f"{failure.source}: failed: {failure.cause}", "red")
        say("")
        show_funnel(funnel)
    raise typer.Exit(SOME_INPUT_FAILED if done.failures else 0)


def _known(heads: list[str] | None) -> list[str]:
    from vlogmine_core.answers.tasks import HEADS

    if unknown := set(heads or ()) - HEADS.keys():
        raise SetupError(f"the heads are {', '.join(HEADS)}, not {unknown.pop()!r}")
    return [name for name in HEADS if not heads or name in heads]
