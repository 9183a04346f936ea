"""`segment` beside PySceneDetect's adaptive detector, by CPU time with start-up."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks import quality
from benchmarks.inputs import TINY_FRAMES, TINY_HEIGHT, tiny
from benchmarks.meter import Cost
from benchmarks.rows import Bench, Row
from benchmarks.workloads import Workload, all_made, counted, given, pyscenedetect, through_api
from vlogmine_core.errors import InputError
from vlogmine_core.settings import Limits
from vlogmine_core.video.reader import VideoReader
from vlogmine_core.workers import Report, Workers
from vlogmine_segmenter.scan import Scan

TARGET = 3
FILE_COUNTS = (1, 10_000)
MIN_SHARE_READ = 0.95


def run(bench: Bench) -> Iterator[Row]:
    _warm_up(bench)
    yield from _given(bench)
    for count in FILE_COUNTS:
        title = f"{counted(count, 'file')} of {TINY_FRAMES} frames, {TINY_HEIGHT}p"
        files = Workload(title, tuple(tiny(bench, count)), bench.out / "segment" / f"tiny-{count}")
        yield _command_line(files)
    for workload in all_made(bench):
        yield _command_line(workload)
    for workload in through_api(bench):
        cost = workload.measure("api", "benchmarks.api_caller", "segment", workload.folder)
        peer = pyscenedetect(workload)
        yield Row("segment, Python", workload.title, cost.cpu_seconds, "CPU s", peer, TARGET)


def _warm_up(bench: Bench) -> None:
    """Compiles each side's source and reads its libraries, which only a first start pays for."""
    _command_line(Workload("", tuple(tiny(bench, 1)), bench.out / "segment" / "warm-up"))


def _given(bench: Bench) -> Iterator[Row]:
    def scores(name: str) -> str:
        return quality.scores(bench, "segments", workload.output(name))

    workload = given(bench)
    row = _command_line(workload)
    threaded = workload.measure("threaded", "benchmarks.peers.pyscenedetect", "--threads")
    # Before the peers and after, since the machine's speed drifts.
    row = replace(row, ours=(row.ours + _segment(workload).cpu_seconds) / 2)
    yield replace(
        row, path="segment, beside the peer with its threads", peer=threaded.cpu_seconds, note=""
    )
    if scored := quality.can_score(bench):
        ours, peer = scores("segment"), scores("pyscenedetect")
        yield replace(row, note=f"{row.note}; {ours} ({quality.SEEN}); peer: {peer}")
    else:
        yield row
    if bench.sift:
        cost = workload.measure("sift", "benchmarks.peers.sift")
        note = f"peer: {scores('sift')}" if scored else ""
        path = "segment, beside the VLOG paper's SIFT procedure"
        yield replace(row, path=path, peer=cost.cpu_seconds, target=None, note=note)


def _segment(workload: Workload) -> Cost:
    flags: list[str | Path] = ["--json", "--workspace", workload.folder]
    return workload.measure("segment", "vlogmine", "segment", *flags)


def _command_line(workload: Workload) -> Row:
    cost = _segment(workload)
    peer = pyscenedetect(workload)
    notes = [
        f"{_decoding_seconds(workload) / cost.cpu_seconds:.0%} decoding",
        f"{cost.peak_megabytes:,.0f} MB",
    ]
    if workload.cuts:
        notes.append(quality.cuts_found(workload, "segment"))
        notes.append(f"peer: {quality.cuts_found(workload, 'pyscenedetect')}")
    if (
        share := _length(workload, "pyscenedetect") / _length(workload, "segment")
    ) < MIN_SHARE_READ:
        notes.append(f"the peer read only {share:.0%} of the footage")
    note = "; ".join(notes)
    return Row("segment", workload.title, cost.cpu_seconds, "CPU s", peer, TARGET, note)


def _length(workload: Workload, name: str) -> float:
    ends = (record["segments"][-1:] for record in workload.records(name))
    return float(sum(segment["end_seconds"] for last in ends for segment in last))


def _decoding_seconds(workload: Workload) -> float:
    """In a worker, which has the allocator and the threads of `segment`'s own."""
    with Workers(1) as workers:
        [(_, seconds)] = workers.run(_decode, [workload.videos], math.inf)
    if isinstance(seconds, InputError):
        raise seconds
    return seconds


def _decode(paths: Sequence[Path], _: Report) -> float:
    """Opens the videos and takes the frames that the segmenter looks at, doing nothing to them."""
    started = time.process_time()
    for path in paths:
        with VideoReader(path, Limits()) as video:
            for _frame in Scan(video).frames():
                pass
    return time.process_time() - started
