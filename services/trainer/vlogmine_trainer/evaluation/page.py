"""The report as one page that needs no other file."""

from vlogmine_core.templating import templates_of
from vlogmine_trainer.evaluation import plots
from vlogmine_trainer.evaluation.outcomes import Record


def render(report: Record) -> str:
    environment = templates_of(__package__, figure=_figure, counted=_counted)
    with plots.styled():
        return environment.get_template("evaluation.html").render(report, plots=plots)


def _figure(value: float | None, digits: int = 3) -> str:
    return "\N{EN DASH}" if value is None else f"{value:.{digits}f}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
