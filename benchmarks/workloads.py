"""The videos on which `segment` and `mine` are timed, and the peer that both parts share."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.inputs import Codec, cut_seconds, made
from benchmarks.meter import Cost, measure
from benchmarks.rows import Bench
from vlogmine_core.records import Record

CODECS: dict[Codec, str] = {"h264": "H.264", "vp9": "VP9", "av1": "AV1"}
# By height: each takes PySceneDetect about 10 CPU-seconds.
SECONDS = {360: 360, 1080: 60, 2160: 20}


@dataclass(frozen=True)
class Workload:
    title: str
    videos: tuple[Path, ...]
    folder: Path  # for each program's records
    # Known only of a made video.
    seconds: int = 0
    cuts: tuple[float, ...] = ()

    def measure(self, name: str, module: str, *arguments: str | Path) -> Cost:
        self.folder.mkdir(parents=True, exist_ok=True)
        return measure(module, [*arguments, *self.videos], self.output(name))

    def output(self, name: str) -> Path:
        return self.folder / f"{name}.jsonl"

    def records(self, name: str) -> list[Record]:
        return [json.loads(line) for line in self.output(name).read_text().splitlines()]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def given(bench: Bench) -> Workload:
    kind = "vlog" if bench.videos[0].is_relative_to(bench.data / "vlogs") else "video"
    title = counted(len(bench.videos), kind)
    return Workload(title, tuple(bench.videos), bench.out / "workloads" / "given")


def one_made(bench: Bench, seconds: int, height: int, codec: Codec) -> Workload:
    video = made(bench, seconds, height, codec)
    length = f"{seconds // 60} min" if seconds % 60 == 0 else f"{seconds} s"
    title = f"{length}, {'4K' if height == 2160 else f'{height}p'} {CODECS[codec]}"
    cuts = tuple(cut_seconds(bench, seconds, height))
    return Workload(title, (video,), bench.out / "workloads" / video.stem, seconds, cuts)


def short_clip(bench: Bench) -> Workload:
    return one_made(bench, 10, 1080, "h264")


def all_made(bench: Bench) -> Iterator[Workload]:
    yield short_clip(bench)
    yield one_made(bench, 3600, 360, "h264")
    for height, seconds in SECONDS.items():
        for codec in CODECS:
            yield one_made(bench, seconds, height, codec)


def through_api(bench: Bench) -> list[Workload]:
    return [short_clip(bench), one_made(bench, SECONDS[1080], 1080, "h264")]


@cache
def pyscenedetect(workload: Workload) -> float:
    """Its CPU seconds. Some builds of OpenCV open a video and give no frames, which is fast."""
    cost = workload.measure("pyscenedetect", "benchmarks.peers.pyscenedetect")
    for record in workload.records("pyscenedetect"):
        if not any(segment["end_seconds"] for segment in record["segments"]):
            raise ValueError(f"PySceneDetect decoded nothing of {record['source']}")
    return cost.cpu_seconds
