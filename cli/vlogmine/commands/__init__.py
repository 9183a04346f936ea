"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import atexit
import gc
import os
from typing import Annotated

import typer

from vlogmine.commands import (
    browsing,
    crawling,
    exporting,
    files,
    forgetting,
    importing,
    learning,
    mining,
    models,
    queries,
    reports,
    searching,
    services,
    statistics,
)
from vlogmine.commands.options import exit_statuses

# These end without a last collection. PyTorch, which others load, would report that as a leak.
QUICK_EXITS = ("status", "mine", "segment", "label")

app = typer.Typer(
    help="Mine vlogs for clean, labelled clips of hands handling everyday objects.",
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"vlogmine {version('vlogmine')}")
        raise typer.Exit


Version = Annotated[
    bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
]


@app.callback()
def _start(context: typer.Context, version: Version = False) -> None:
    # Most of a short command is imports, whose objects are no garbage and last to the end.
    gc.set_threshold(10_000)
    if context.invoked_subcommand in QUICK_EXITS:
        atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # or it reads every package's list


for command in (
    mining.mine,
    files.segment,
    files.label,
    services.up,
    services.serve,
    mining.submit,
    queries.queries,
    crawling.crawl,
    reports.status,
    mining.retry,
    importing.import_,
    learning.train,
    learning.evaluate,
    learning.relabel,
    browsing.ui,
    searching.search,
    statistics.stats,
    exporting.export,
    forgetting.forget,
    reports.reindex,
    reports.doctor,
):
    app.command(command.__name__.rstrip("_"))(exit_statuses()(command))
app.add_typer(models.app, name="models")
