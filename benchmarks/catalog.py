"""Times filters, pages, search, stats, `status` and metadata exports on a large catalog."""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import psutil

from benchmarks.big_catalog import make_up, multiply
from benchmarks.meter import measure
from vlogmine.workspace.locating import settings_of
from vlogmine.workspace.opening import Opened, opened
from vlogmine_catalog.funnel import Funnel
from vlogmine_catalog.selection import Selection
from vlogmine_core.store import FolderStore
from vlogmine_core.workspace import Workspace

PARTS = ("filters", "pages", "commands")
REPEATS = 5
MADE_UP_VIDEOS = 100
FILTERS: dict[str, dict[str, Any]] = {
    "no filter": {},
    "an object": {"objects": ["cup"]},
    "a verb": {"verbs": ["hold"]},
    "an uploader": {"uploader": "uploader-7"},
    "split and length": {"split": "train", "min_seconds": 3},
    "four labels": {"objects": ["cup"], "verbs": ["hold", "pour"], "scene": "kitchen"},
}


def show(name: str, wall_seconds: float, cpu_seconds: float, megabytes: float = 0) -> None:
    memory = f"{megabytes:9.0f}" if megabytes else ""
    print(f"{name:<44}{1000 * wall_seconds:9.0f}{1000 * cpu_seconds:9.0f}{memory}", flush=True)


def timed(
    name: str,
    calls: Sequence[Callable[[], object]],
    cpu_clock: Callable[[], float] = time.process_time,
) -> None:
    """Shows the median wall time and the mean CPU time."""
    walls, cpu_before = [], cpu_clock()
    for call in calls:
        started = time.perf_counter()
        call()
        walls.append(time.perf_counter() - started)
    show(name, statistics.median(walls), (cpu_clock() - cpu_before) / len(calls))


def build(place: Opened, clips: int, model: Path | None) -> None:
    small = FolderStore(place.workspace.root / "small")  # hard links need it on the same disk
    if model:
        shutil.copytree(Workspace(model).folder.root, small.root)
    else:
        make_up(small, MADE_UP_VIDEOS)
    timed("build the store", [lambda: multiply(small, place.workspace.folder, clips)])
    shutil.rmtree(small.root)
    timed("build the index", [lambda: place.index.sync(place.store)])
    timed("build the vectors", [place.search().sync])


def time_filters(place: Opened) -> None:
    catalog, search = place.catalog, place.search()
    [first] = catalog.page(Selection(), 0, 1)
    search.like(first["clip_id"], Selection(), 1)  # reads the vectors from the disk
    timed("sync with nothing new", [lambda: place.index.sync(place.store)] * REPEATS)

    def last_page(selection: Selection) -> None:
        catalog.page(selection, catalog.count(selection) - 60, 60)

    for name, filters in FILTERS.items():
        selection = Selection(**filters)
        timed(f"count and last page, {name}", [partial(last_page, selection)] * REPEATS)
        like = partial(search.like, first["clip_id"], selection, 60)
        timed(f"similar clips, {name}", [like] * REPEATS)
    timed("read all kept records", [lambda: sum(1 for _ in catalog.records(Selection()))])


@contextmanager
def ui(workspace: Path) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    command = [sys.executable, "-m", "vlogmine", "ui", "--port", "0", "--workspace", str(workspace)]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            with httpx.Client(base_url=address, timeout=600, trust_env=False) as client:
                yield client, server
        finally:
            server.terminate()


def time_pages(place: Opened) -> None:
    [first] = place.catalog.page(Selection(), 0, 1)
    with ui(place.workspace.root) as (client, server):

        def get(path: str, **query: Any) -> Callable[[], object]:
            return lambda: client.get(path, params=query).raise_for_status()

        timed_there = partial(timed, cpu_clock=lambda: sum(server.cpu_times()[:2]))
        timed_there("GET stats, first time", [get("/stats")])  # which waits for `ui`'s reading
        timed_there("GET the first page, first time", [get("/")])
        timed_there("GET stats again", [get("/stats")] * REPEATS)
        for name, filters in FILTERS.items():  # once each, since a second answer is a kept one
            timed_there(f"GET stats, {name}", [get("/stats", max_seconds=3600, **filters)])
        timed_there("GET a text search, first time", [get("/", q="a cup")])
        for name, filters in FILTERS.items():
            timed_there(f"GET the last page, {name}", [get("/", page=10**6, **filters)] * REPEATS)
        for name, path in (
            ("a clip", f"/clips/{first['clip_id']}"),
            ("a video", f"/videos/{first['video_id']}"),
            ("status", "/status"),
        ):
            timed_there(f"GET {name}", [get(path)] * REPEATS)
        timed_there("GET similar clips", [get("/", like=first["clip_id"])] * REPEATS)
        for name, filters in FILTERS.items():
            # No text comes twice, so each is embedded.
            texts = [f"pouring milk into bowl {number}, {name}" for number in range(REPEATS)]
            timed_there(f"GET a text search, {name}", [get("/", q=q, **filters) for q in texts])
        print(f"ui holds {server.memory_info().rss / 1e6:.0f} MB, mapped vectors included")


def time_commands(place: Opened, scratch: Path) -> None:
    place.workspace.clips_file.unlink(missing_ok=True)
    timed("publish clips.jsonl and the pages", [place.publish])
    timed("publish with nothing new", [place.publish] * REPEATS)
    commands: dict[str, list[str | Path]] = {
        "status": ["status"],
        "stats": ["stats"],
        "search, loading the text model": ["search", "pouring milk into a bowl"],
        **{
            f"export {kind}": ["export", "--format", kind, "--to", scratch / f"clips.{kind}"]
            for kind in ("jsonl", "parquet")
        },
    }
    for name, arguments in commands.items():
        where: list[str | Path] = ["--workspace", place.workspace.root]
        cost = measure("vlogmine", [*arguments, *where], scratch / "output")
        show(f"vlogmine {name}", cost.wall_seconds, cost.cpu_seconds, cost.peak_megabytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=114_000, help="kept ones")
    parser.add_argument("--like", type=Path, help="copy the clips of this workspace")
    parser.add_argument("--keep", type=Path, help="build it here, or use the one that is here")
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    print(f"{'':<44}{'wall ms':>9}{'CPU ms':>9}{'peak MB':>9}")
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace(options.keep or Path(scratch, "catalog"))
        is_new = not workspace.exists()
        with opened(workspace, settings_of(workspace)) as place:
            if is_new:
                build(place, options.clips, options.like)
            place.index.sync(place.store)
            place.search().sync()
            videos, kept = Funnel.of(place.inventory()).videos, place.catalog.count(Selection())
            print(f"{kept} kept clips of {videos} videos")
            if "filters" in options.only:
                time_filters(place)
            if "pages" in options.only:
                time_pages(place)
            if "commands" in options.only:
                time_commands(place, Path(scratch))


if __name__ == "__main__":
    main()
