"""`mine` beside PySceneDetect plus SigLIP 2 at a frame a second, by CPU time with start-up."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import snapshot_download

from benchmarks import quality
from benchmarks.inputs import tiny
from benchmarks.meter import Cost, measure
from benchmarks.rows import Bench, Row
from benchmarks.workloads import Workload, all_made, given, pyscenedetect, through_api
from vlogmine_core.models import ENCODER_REPOSITORY, ENCODER_REVISION
from vlogmine_core.settings import Limits
from vlogmine_core.video.samples import sample_file

TARGET = 5


class Siglip(NamedTuple):
    """Its time does not depend on what the frames show."""

    start_seconds: float
    frame_seconds: float
    frames: int  # on which these were measured

    def cpu_seconds(self, frames: int) -> float:
        return self.start_seconds + frames * self.frame_seconds


def run(bench: Bench) -> Iterator[Row]:
    _warm_up(bench)
    workload = given(bench)
    cost = _mine(workload)
    siglip = _siglip(bench)
    note = _outcome(workload, "workspace", cost)
    if quality.can_score(bench):
        _mine(workload, "--label-all")  # the score needs the dropped clips' labels too
        scores = quality.scores(bench, "clips", workload.folder / "workspace" / "clips.jsonl")
        note += f"; {scores} ({quality.SEEN})"
    peer = pyscenedetect(workload) + siglip.cpu_seconds(siglip.frames)
    note += f"; SigLIP: {siglip.start_seconds:.1f} s to start, {siglip.frame_seconds:.3f} s a frame"
    yield Row("mine", workload.title, cost.cpu_seconds, "CPU s", peer, TARGET, note)

    for workload in all_made(bench):
        yield _computed("mine", workload, "workspace", _mine(workload), siglip)
    for workload in through_api(bench):
        cost = workload.measure("api", "benchmarks.api_caller", "mine", workload.folder / "api")
        yield _computed("mine, Python", workload, "api", cost, siglip)


def _warm_up(bench: Bench) -> None:
    """The encoder's download and first build are paid once, and are not timed."""
    workload = Workload("", tuple(tiny(bench, 1)), bench.out / "mine" / "warm-up")
    workload.measure(
        "label", "vlogmine", "label", "--device", "cpu", "--workspace", workload.folder
    )
    _mine(workload)
    pyscenedetect(workload)


def _mine(workload: Workload, *flags: str) -> Cost:
    where: list[str | Path] = ["--device", "cpu", "--workspace", workload.folder / "workspace"]
    return workload.measure("mine", "vlogmine", "mine", "--json", *where, *flags)


def _siglip(bench: Bench) -> Siglip:
    """Taking the frames is not charged to it, since PySceneDetect's pass could give them."""
    frames, output = bench.out / "mine" / "frames", bench.out / "mine" / "siglip.txt"
    frames.mkdir()
    for number, video in enumerate(bench.videos):
        for sample in sample_file(video, Limits()):
            (frames / f"{number}-{sample.time_us}.jpg").write_bytes(sample.jpeg)
    count = len(list(frames.iterdir()))
    files = ["*config.json", "*.safetensors"]
    weights = snapshot_download(ENCODER_REPOSITORY, revision=ENCODER_REVISION, allow_patterns=files)
    cost = measure("benchmarks.peers.siglip", [weights, frames], output)
    encoding_seconds = float(output.read_text())
    return Siglip(cost.cpu_seconds - encoding_seconds, encoding_seconds / count, count)


def _computed(path: str, workload: Workload, workspace: str, cost: Cost, siglip: Siglip) -> Row:
    peer = pyscenedetect(workload) + siglip.cpu_seconds(workload.seconds)
    note = f"{_outcome(workload, workspace, cost)}; SigLIP's time is computed"
    return Row(path, workload.title, cost.cpu_seconds, "CPU s", peer, TARGET, note)


def _outcome(workload: Workload, workspace: str, cost: Cost) -> str:
    """A dropped clip costs less than a kept one, so the time needs this beside it."""
    lines = (workload.folder / workspace / "clips.jsonl").read_text().splitlines()
    kept = sum(json.loads(line)["kept"] for line in lines)
    return f"{kept} of {len(lines)} clips kept; {cost.peak_megabytes:,.0f} MB"
