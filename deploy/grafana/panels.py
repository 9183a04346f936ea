"""The three kinds of panel that the dashboard is made of."""

from collections.abc import Mapping, Sequence

from grafana_foundation_sdk.builders import bargauge, prometheus, stat, timeseries
from grafana_foundation_sdk.builders import common as options
from grafana_foundation_sdk.builders.dashboard import FieldColor, ThresholdsConfig
from grafana_foundation_sdk.models import common, dashboard

Panel = stat.Panel | bargauge.Panel | timeseries.Panel
Queries = Mapping[str, str]  # PromQL, by legend
Steps = Sequence[tuple[float | None, str]]  # from which value each colour holds

SOURCE = dashboard.DataSourceRef(type_val="prometheus", uid="${datasource}")
PLAIN: Steps = [(None, "text")]
BLUE: Steps = [(None, "blue")]


def figure(
    title: str,
    about: str,
    queries: Queries,
    unit: str = "short",
    steps: Steps = PLAIN,
    width: int = 4,
    empty: str = "Unknown",
) -> Panel:
    """The latest value, large. A legend with a label in it is shown too."""
    is_named = any("{{" in legend for legend in queries)
    modes = common.BigValueTextMode
    panel = (
        stat.Panel()
        .graph_mode(common.BigValueGraphMode.NONE)
        .color_mode(common.BigValueColorMode.VALUE)
        .text_mode(modes.VALUE_AND_NAME if is_named else modes.VALUE)
        .reduce_options(_latest())
        .thresholds(_thresholds(steps))
        .no_value(empty)
        .height(4)
    )
    return _filled(panel, title, about, queries, unit, width, is_instant=True)


def bars(
    title: str,
    about: str,
    queries: Queries,
    unit: str = "short",
    steps: Steps = BLUE,
    width: int = 8,
    empty: str = "None",
) -> Panel:
    panel = (
        bargauge.Panel()
        .orientation(common.VizOrientation.HORIZONTAL)
        .display_mode(common.BarGaugeDisplayMode.BASIC)
        .reduce_options(_latest())
        .color_scheme(FieldColor().mode(dashboard.FieldColorModeId.THRESHOLDS))
        .thresholds(_thresholds(steps))
        .no_value(empty)
        .decimals(0)
        .min(0)
        .height(8)
    )
    if unit == "percentunit":
        panel.max(1)
    return _filled(panel, title, about, queries, unit, width, is_instant=True)


def lines(title: str, about: str, queries: Queries, unit: str = "short", width: int = 8) -> Panel:
    legend = (
        options.VizLegendOptions()
        .show_legend(True)
        .display_mode(common.LegendDisplayMode.LIST)
        .placement(common.LegendPlacement.BOTTOM)
    )
    tooltip = (
        options.VizTooltipOptions()
        .mode(common.TooltipDisplayMode.MULTI)
        .sort(common.SortOrder.DESCENDING)
    )
    panel = timeseries.Panel().legend(legend).tooltip(tooltip).fill_opacity(8).min(0).height(8)
    return _filled(panel, title, about, queries, unit, width, is_instant=False)


def _filled(
    panel: Panel, title: str, about: str, queries: Queries, unit: str, width: int, is_instant: bool
) -> Panel:
    for number, (legend, expression) in enumerate(queries.items()):
        query = prometheus.Dataquery().expr(expression).legend_format(legend)
        query.ref_id(chr(ord("A") + number))
        panel.with_target(query.instant() if is_instant else query.range())
    return panel.title(title).description(about).datasource(SOURCE).unit(unit).span(width)


def _latest() -> options.ReduceDataOptions:
    return options.ReduceDataOptions().calcs(["lastNotNull"])


def _thresholds(steps: Steps) -> ThresholdsConfig:
    levels = [dashboard.Threshold(value=value, color=colour) for value, colour in steps]
    return ThresholdsConfig().mode(dashboard.ThresholdsMode.ABSOLUTE).steps(levels)
