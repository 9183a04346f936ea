"""Writes dashboards/vlogmine.json: `python -m deploy.grafana.build`."""

from itertools import count
from pathlib import Path

from grafana_foundation_sdk.builders.dashboard import Dashboard, DatasourceVariable, Row
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models.dashboard import DashboardCursorSync

from deploy.grafana.rows import ROWS

FILE = Path(__file__).parent / "dashboards" / "vlogmine.json"


def dashboard_json() -> str:
    board = (
        Dashboard("vlogmine")
        .uid("vlogmine")
        .description("Generated from deploy/grafana/rows.py by `make dashboard`.")
        .time("now-6h", "now")
        .refresh("1m")
        .tooltip(DashboardCursorSync.CROSSHAIR)
        # A variable, so that it also works in a Grafana whose Prometheus has another name.
        .with_variable(DatasourceVariable("datasource").label("Data source").type("prometheus"))
    )
    ids = count(1)
    for title, panels in ROWS.items():
        board.with_row(Row(title).id(next(ids)))
        for panel in panels:
            board.with_panel(panel.id(next(ids)))
    return JSONEncoder(sort_keys=True, indent=1).encode(board.build()) + "\n"


if __name__ == "__main__":
    FILE.write_text(dashboard_json())
