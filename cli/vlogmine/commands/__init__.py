"""The command line. Commands import what they need when they run, so that `--help` is quick."""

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

app = typer.Typer(
    help="Mine vlogs for clean, labelled clips of hands handling everyday objects.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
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
