"""Pushes the paper's 216,000 candidates through discovery, the gate, the queue and the catalog.

Real: HTTP to a stand-in PeerTube on loopback, its parser, the crawler's tables and policy, a folder
store, the index and `status`. Drawn at random: the thumbnails' scores, and each video's clips. No
thumbnail or video is fetched, no model runs, and no event goes through Kafka.
"""

import argparse
import json
import random
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from statistics import median
from urllib.parse import parse_qsl, urlsplit

import psutil

from benchmarks.meter import measure
from vlogmine_catalog.index import Index
from vlogmine_catalog.video_yields import yields_of
from vlogmine_core.answers.tasks import TASKS
from vlogmine_core.events_pb2 import Segment, Video, VideoScored
from vlogmine_core.identity import clip_id
from vlogmine_core.settings import Settings, load_settings
from vlogmine_core.storage import keys
from vlogmine_core.storage.ledger import save_source, settle
from vlogmine_core.storage.store import Store, save
from vlogmine_core.storage.workspace import Workspace
from vlogmine_core.stored_pb2 import Labels, Manifest, Source
from vlogmine_core.times import SECOND
from vlogmine_crawler.budget.queue import Queue
from vlogmine_crawler.budget.results import collect
from vlogmine_crawler.discovery.candidates import Candidates, Scope, key_of
from vlogmine_crawler.discovery.reading import Discovery, connected
from vlogmine_crawler.discovery.thumbnails import AT_ONCE, Gate
from vlogmine_crawler.state.tables import State

CANDIDATES = 216_000
PER_QUERY, REPEATS = 250, 25  # a query lists its own videos, and some of the query before it
PER_UPLOADER = 20
PASSING = 0.23  # with 2.2 clips each, about the paper's 114,000 clips
KEPT_CLIPS = (0, 0, 1, 2, 8)
CLIP_US = 10 * SECOND
SETTINGS = """
[crawler]
requests_per_second = 1e6
[crawler.sources.site]
kind = "peertube"
location = "http://127.0.0.1:{port}"
queries = {queries}
"""


class PeerTube(BaseHTTPRequestHandler):
    """Answers /api/v1/search/videos. Each query is a number."""

    def do_GET(self) -> None:
        asked = dict(parse_qsl(urlsplit(self.path).query))
        first = int(asked["search"]) * PER_QUERY
        listed = range(max(0, first - REPEATS), first + PER_QUERY)
        site = f"http://{self.headers['Host']}"
        data = [
            {
                "url": f"{site}/videos/watch/{number:036d}",
                "name": f"My morning routine, part {number}",
                "duration": 600,
                "licence": {"id": 1, "label": "Attribution"},
                "account": {"url": f"{site}/accounts/u{number // PER_UPLOADER}"},
                "previewPath": f"/lazy-static/previews/{number}.jpg",
            }
            for number in listed[int(asked["start"]) :][: int(asked["count"])]
        ]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"total": len(listed), "data": data}).encode())

    def log_message(self, *_: object) -> None:
        pass


class Step:
    """The cost of each call, so that one which slows down as the tables grow shows."""

    def __init__(self, name: str) -> None:
        self._name, self._wall_seconds, self._peak_bytes = name, 0.0, 0
        self._cpu_seconds: list[float] = []
        self._process = psutil.Process()

    @contextmanager
    def timed(self) -> Iterator[None]:
        wall, cpu = time.monotonic(), time.thread_time()  # without the stand-in's thread
        yield
        self._cpu_seconds.append(time.thread_time() - cpu)
        self._wall_seconds += time.monotonic() - wall
        self._peak_bytes = max(self._peak_bytes, self._process.memory_info().rss)

    def show(self) -> None:
        calls = self._cpu_seconds
        tenth = max(1, len(calls) // 10)
        first, last = (1000 * median(part) for part in (calls[:tenth], calls[-tenth:]))
        print(
            f"{self._name:<22}{len(calls):>8,} calls {self._wall_seconds:>7.1f} s "
            f"{sum(calls):>7.1f} CPU-s {self._peak_bytes / 1e6:>5.0f} MB   "
            f"{first:.1f} CPU-ms a call at first, {last:.1f} at last",
            flush=True,
        )


def discover(settings: Settings, state: State, store: Store, rng: random.Random) -> int:
    """Page by page, as the service does. Returns how many are new."""
    candidates, gate = Candidates(state, settings), Gate(state, store, settings)
    reading, judging = Step("discovery (a page)"), Step(f"gate ({AT_ONCE} candidates)")
    threshold, fresh = settings.crawler.min_thumbnail_score, 0
    with connected(settings.crawler.sources["site"], settings, state) as source:
        discovery = Discovery("site", source, state, store)
        while True:
            with reading.timed():
                page = discovery.read_next()
            if page is None:
                break
            if page.error or page.problems:
                sys.exit(f"discovery failed: {page.error or page.problems[0]}")
            fresh += page.fresh
            while candidates.has_looks(Scope()):
                with judging.timed():
                    for look in candidates.take_looks(Scope(), AT_ONCE):
                        span = (threshold, 1) if rng.random() < PASSING else (0, threshold)
                        score = rng.uniform(*span)
                        gate.hear(VideoScored(video=look.video, candidate=True, score=score))
    reading.show()
    judging.show()
    return fresh


def work_off(
    settings: Settings, state: State, store: Store, index: Index, rng: random.Random
) -> tuple[int, int]:
    """Takes from the queue until nothing is due. Returns the videos and their kept clips."""
    queue, videos, clips = Queue(state, settings), 0, 0
    steps = taking, storing, indexing, closing_it = [
        Step(name) for name in ("queue (a video)", "store", "index", "yields")
    ]
    while True:
        with taking.timed():
            if (video := queue.take(Scope())) is None:
                break
            queue.downloaded(video.url)
        kept = rng.choice(KEPT_CLIPS)
        with storing.timed():
            record(video, kept, store, settings, rng)
        with indexing.timed():
            index.refresh(store, [keys.source(video.url), keys.manifest(video.id)])
        with closing_it.timed():
            collect(video.url, queue, store, yields_of)
        videos, clips = videos + 1, clips + kept
    for step in steps:
        step.show()
    return videos, clips


def record(video: Video, kept: int, store: Store, settings: Settings, rng: random.Random) -> None:
    """Writes what the stages would, but for frames, features and pictures."""
    video.id = key_of(video.url)[:16]
    save_source(Source(video=video, pending=True), store)
    manifest = Manifest(video=video, recipe=settings.recipe)
    footage = manifest.footage
    footage.media.width, footage.media.height, footage.media.fps = 1280, 720, 30
    footage.segmentation.duration_us = (kept + 1) * CLIP_US
    for at in range(kept + 1):
        start, end = at * CLIP_US, (at + 1) * CLIP_US
        segment = Segment(start_us=start, end_us=end, camera="static")
        footage.segmentation.segments.append(segment)
        clip = footage.clips.add(id=clip_id(video.id, start, end), segment=segment)
        if at == kept:
            clip.drop_reason, clip.interaction = "no_interaction", 0.1
            continue
        clip.kept, clip.labelled, clip.interaction = True, True, 0.9
        labels = Labels(interaction=0.9, view="third_person")
        for task in ("objects", "verbs", "scene"):
            getattr(labels, task).update({name: rng.random() ** 8 for name in TASKS[task].classes})
        save(store, keys.labels(clip.id), labels)
    save(store, keys.manifest(video.id), manifest)
    settle(video, store)


def run(workspace: Workspace, port: int, queries: int, rng: random.Random) -> None:
    names = json.dumps([str(number) for number in range(queries)])
    workspace.root.mkdir(parents=True)
    workspace.settings_file.write_text(SETTINGS.format(port=port, queries=names))
    settings, store = load_settings(workspace.root), workspace.folder
    workspace.create(settings.store)
    with (
        closing(State(settings, workspace.crawler_database)) as state,
        closing(Index(settings.catalog, workspace.database)) as index,
    ):
        fresh = discover(settings, state, store, rng)
        videos, clips = work_off(settings, state, store, index, rng)

    output = workspace.root / "status.json"
    cost = measure("vlogmine", ["status", "--json", "--workspace", workspace.root], output)
    print(
        f"status: {cost.wall_seconds:.1f} s, {cost.cpu_seconds:.1f} CPU-s, "
        f"{cost.peak_megabytes:.0f} MB"
    )
    for file in (workspace.crawler_database, workspace.database):
        print(f"{file.name}: {file.stat().st_size / 1e6:.0f} MB")
    status = json.loads(output.read_text())
    outcomes = status["crawl"]["outcomes"]
    print(f"{fresh:,} candidates ended as {outcomes}, with {status['kept']:,} kept clips")
    expected = (queries * PER_QUERY, {"mined": videos, "rejected": fresh - videos}, videos, clips)
    if (found := (fresh, outcomes, status["videos"], status["kept"])) != expected:
        sys.exit(f"candidates, outcomes, videos and clips are {found}, not {expected}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--candidates", type=int, default=CANDIDATES, help=f"in {PER_QUERY}s")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the workspace")
    options = parser.parse_args()
    if options.candidates < PER_QUERY or (options.keep and options.keep.exists()):
        parser.error(f"--candidates starts at {PER_QUERY}, and --keep takes a new folder")
    print(__doc__)
    with HTTPServer(("127.0.0.1", 0), PeerTube) as server, tempfile.TemporaryDirectory() as scratch:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        workspace = Workspace(options.keep or Path(scratch, "workspace"))
        queries = options.candidates // PER_QUERY
        run(workspace, server.server_port, queries, random.Random(options.seed))
        server.shutdown()


if __name__ == "__main__":
    main()
