"""Pages, search, stats, review, import, metadata export and forget, at two sizes of catalog."""

import statistics
import subprocess
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx

from benchmarks.big_catalog import add_copies, made_catalog
from benchmarks.meter import measure
from benchmarks.rows import Bench, Row

SIZES = {400: 350, 114_000: 100_000}  # kept clips, and how many of them have a review answer
IMPORTED = 1000  # clips
REPEATS = 5
FILTERS: list[dict[str, Any]] = [
    {},
    {"objects": "cup"},
    {"verbs": "hold"},
    {"uploader": "uploader-7"},
    {"split": "train", "min_seconds": 3},
    {"objects": "cup", "verbs": ["hold", "pour"], "scene": "kitchen"},
]


def run(bench: Bench) -> Iterator[Row]:
    for clips, answers in SIZES.items():
        workspace = made_catalog(bench.inputs, clips, answers)
        out, name = bench.out / "catalog" / str(clips), f"{clips:,} clips, {answers:,} answers"
        out.mkdir(parents=True)
        yield from _commands(workspace, name, out, min(IMPORTED, clips))
        yield from _first_pages(workspace, name)
        yield from _pages(workspace, name)


def _commands(workspace: Path, name: str, out: Path, imported: int) -> Iterator[Row]:
    def timed(label: str, *arguments: str | Path) -> Row:
        cost = measure("vlogmine", [*arguments, "--workspace", workspace], out / "output")
        note = f"{cost.cpu_seconds:.1f} CPU s, {cost.peak_megabytes:,.0f} MB"
        return Row(label, name, cost.wall_seconds, "s", note=note)

    yield timed("`search`, loading the text model", "search", "pouring milk into a bowl")
    yield timed("`stats`", "stats")
    yield timed("`status`", "status")
    for kind in ("jsonl", "parquet", "folder", "webdataset", "vlog"):
        options = ("--metadata-only", "--format", kind)
        yield timed(f"`export` of metadata as {kind}", "export", *options, "--to", out / kind)
    # What is imported and forgotten is added for this run, so that the next finds the same catalog.
    uploader = f"guest-{uuid.uuid4().hex}"
    clip_ids = add_copies(workspace, imported, uploader)
    rows = [f"{clip_id},verbs,pour|hold\n" for clip_id in clip_ids]
    (out / "answers.csv").write_text("".join(["source,task,label\n", *rows]))
    yield timed(f"`import` of {len(rows):,} answers", "import", out / "answers.csv")
    yield timed("`forget` a video", "forget", clip_ids[0])
    yield timed(f"`forget` an uploader of about {imported:,} clips", "forget", uploader)


def _first_pages(workspace: Path, name: str) -> Iterator[Row]:
    """Each from a new `ui`, the moment that it prints its address."""
    for label, address, body in (
        ("the grid", "/", None),
        ("stats", "/stats", None),
        ("a text search", "/?q=a+cup", None),
        ("review items", "/review/queue", _reviewer("interaction")),
    ):
        with _ui(workspace) as client:
            replies = [client.request("POST" if body else "GET", address, json=body)]
        yield _row(f"{label}, just after the start", name, replies)


def _pages(workspace: Path, name: str) -> Iterator[Row]:
    with _ui(workspace) as client:

        def asked(label: str, address: str, queries: Iterable[dict[str, Any]]) -> Row:
            return _row(label, name, [client.get(address, params=query) for query in queries])

        again: list[dict[str, Any]] = [{}] * REPEATS
        yield asked("review progress, just after the start", "/review/progress", [{}])
        client.get("/", params={"q": "hands"})  # by which the text model has loaded
        yield asked("review progress", "/review/progress", again)
        yield asked("the grid's last page, by filter", "/", ({"page": 10**6} | f for f in FILTERS))
        yield asked("stats, by filter", "/stats", FILTERS)
        texts = ({"q": f"pouring into bowl {n}"} | f for n, f in enumerate(FILTERS))  # none is kept
        yield asked("a text search, by filter", "/", texts)
        yield asked("status", "/status", again)
        queues, answers = [], []
        for task in ("interaction", "objects", "verbs", "hand_states", "scene"):
            queues.append(client.post("/review/queue", json=_reviewer(task)))
            item = queues[-1].json()["items"][0]
            about = {"id": uuid.uuid4().hex, "kind": "unsure", **_reviewer(task)}
            about |= {field: item[field] for field in ("clip_id", "frame_us")}
            answers.append(client.post("/review/answers", json=about))
            client.post("/review/undo", json={"id": about["id"], "video_id": item["video_id"]})
        yield _row("review items, by task", name, queues)
        yield _row("a review answer", name, answers)
        yield asked(
            "similar clips, by filter", "/", ({"like": item["clip_id"]} | f for f in FILTERS)
        )
        yield asked("a clip", f"/clips/{item['clip_id']}", again)
        yield asked("a video", f"/videos/{item['video_id']}", again)


def _reviewer(task: str) -> dict[str, str]:
    return {"task": task, "annotator": uuid.uuid4().hex}


def _row(label: str, name: str, replies: Iterable[httpx.Response]) -> Row:
    times = [1000 * reply.raise_for_status().elapsed.total_seconds() for reply in replies]
    note = f"the median of {len(times)}; at most {max(times):,.0f} ms" if times[1:] else ""
    return Row(f"`ui`: {label}", name, statistics.median(times), "ms", note=note)


@contextmanager
def _ui(workspace: Path) -> Iterator[httpx.Client]:
    command = [sys.executable, "-m", "vlogmine", "ui", "--port", "0", "--workspace", str(workspace)]
    with (
        httpx.Client(timeout=600, trust_env=False) as client,
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            assert server.stdout
            client.base_url = httpx.URL(server.stdout.readline().strip())
            yield client
        finally:
            server.terminate()
