"""How long a command takes that has nothing to do, on an empty, a small and a large workspace."""

import io
import json
import struct
import time
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

import vlogmine
from benchmarks.meter import measure
from benchmarks.rows import Bench, Row
from vlogmine_core.settings.servers import StoreSettings
from vlogmine_core.storage.workspace import Workspace

FILES = 10_000
REPEATS = 5
PROMPT_SECONDS, NOTHING_NEW_SECONDS = 0.4, 2.0
UNIT = "wall s"


def run(bench: Bench) -> Iterator[Row]:
    out = bench.out / "start"
    out.mkdir(parents=True, exist_ok=True)
    printed = out / "printed"

    def row(path: str, given: str, target: float, *arguments: str | Path) -> Row:
        walls = [measure("vlogmine", arguments, printed).wall_seconds for _ in range(REPEATS)]
        return _row(path, given, walls, target)

    def expect(**counts: int) -> None:
        report = json.loads(printed.read_text())
        if counts != {name: report[name] for name in counts}:
            raise RuntimeError(f"{printed} should report {counts}")

    yield row("`--help`", "", PROMPT_SECONDS, "--help")
    yield row("`mine --help`", "", PROMPT_SECONDS, "mine", "--help")
    Workspace(out / "empty").create(StoreSettings())
    yield row("`status`", "no files", PROMPT_SECONDS, "status", "--workspace", out / "empty")
    for count in (1, FILES):
        given = f"{count:,} tiny file{'s' * (count > 1)}"
        videos, workspace = _tiny_videos(out / f"videos-{count}", count), out / f"mined-{count}"
        mine: list[str | Path] = ["mine", videos, "--workspace", workspace, "--json"]
        first = measure("vlogmine", mine, printed)
        expect(mined=count)
        if Workspace(workspace).clips_file.read_bytes().count(b"\n") != count:
            raise RuntimeError(f"{workspace} should have a clip of each file")
        note = f"{first.cpu_seconds:.1f} CPU s; each file gives one clip, dropped as frozen"
        yield Row("`mine`, all new", given, first.wall_seconds, UNIT, note=note)
        yield row("`status`", given, PROMPT_SECONDS, "status", "--workspace", workspace)
        yield row("`mine`, nothing new", given, NOTHING_NEW_SECONDS, *mine)
        expect(mined=0, skipped=count)
        walls = [_time_call(videos, workspace) for _ in range(REPEATS)]
        yield _row("`vlogmine.mine`, nothing new", given, walls, NOTHING_NEW_SECONDS)


def _row(path: str, given: str, walls: list[float], target: float) -> Row:
    note = f"the median of {REPEATS}; the first took {walls[0]:.2f}"
    return Row(path, given, float(np.median(walls)), UNIT, target=target, note=note)


def _time_call(videos: Path, workspace: Path) -> float:
    started = time.monotonic()
    vlogmine.mine(videos, workspace)
    return time.monotonic() - started


def _tiny_videos(folder: Path, count: int) -> Path:
    """One picture for 2 s, which needs no model. A box that players skip gives each file a content
    of its own.
    """
    mp4 = io.BytesIO()
    with av.open(mp4, "w", format="mp4") as container:
        stream = container.add_stream("libx264", rate=3)
        stream.width, stream.height = 96, 64
        for picture in [np.random.default_rng(0).integers(100, 132, (64, 96, 3), np.uint8)] * 6:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
    folder.mkdir()
    for number in range(count):
        free = struct.pack(">I4sQ", 16, b"free", number)
        (folder / f"{number:05}.mp4").write_bytes(mp4.getvalue() + free)
    return folder
