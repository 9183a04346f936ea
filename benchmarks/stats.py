"""Times the stats page on an indexed workspace: `python -m benchmarks.stats WORKSPACE`."""

import sys
import time
from pathlib import Path

from fastapi.testclient import TestClient

from vlogmine.locating import settings_of
from vlogmine.opening import opened
from vlogmine_catalog.web.app import create_app
from vlogmine_catalog.web.site import Site
from vlogmine_core.workspace import Workspace

QUERIES = {
    "first of all, which reads the index": "",
    "the same again": "",
    "dropped clips too": "fate=all",
    "one verb": "verbs=hold",
    "one split, from 3 s": "split=train&min_seconds=3",
}


def main(root: Path) -> None:
    workspace = Workspace(root)
    workspace.require()
    with opened(workspace, settings_of(workspace)) as place:
        site = Site(place.store, place.index, place.catalog, place.search(), place.settings)
        client = TestClient(create_app(site), "http://localhost")
        for name, query in QUERIES.items():
            wall, cpu = time.perf_counter(), time.process_time()
            client.get(f"/stats?{query}").raise_for_status()
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
            print(f"{name:<40}{1000 * wall:7.0f} ms{1000 * cpu:7.0f} ms of CPU")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
