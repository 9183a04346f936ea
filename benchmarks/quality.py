"""How good the records of a timed run are, in a few words for the table."""

import json
import subprocess
import sys
from pathlib import Path

from benchmarks.rows import Bench
from benchmarks.workloads import Workload

TOLERANCE_SECONDS = 0.1
SEEN = "the shipped models saw these vlogs"


def can_score(bench: Bench) -> bool:
    """Whether the videos are test vlogs, with the scoring program beside them."""
    labelled = all(video.parent == bench.data / "vlogs" for video in bench.videos)
    return labelled and _scorer(bench).exists()


def scores(bench: Bench, kind: str, records: Path) -> str:
    """What score.py makes of `segments` or `clips`. Vlogs that were not run do not count."""
    names = {video.name for video in bench.videos}
    lines = (bench.data / "vlogs" / "labels.jsonl").read_text().splitlines()
    labels = bench.out / "labels.jsonl"
    labels.write_text("\n".join(line for line in lines if json.loads(line)["file"] in names))
    printed = subprocess.check_output([sys.executable, _scorer(bench), kind, labels, records])
    return ", ".join(f"{name} {value:g}" for name, value in json.loads(printed).items())


def cuts_found(workload: Workload, name: str) -> str:
    [record] = workload.records(name)
    edits = record["transitions"]
    found = sum(
        any(
            max(edit["start_seconds"] - cut, cut - edit["end_seconds"]) <= TOLERANCE_SECONDS
            for edit in edits
        )
        for cut in workload.cuts
    )
    return f"{found} of {len(workload.cuts)} cuts, {len(edits) - found} false"


def _scorer(bench: Bench) -> Path:
    return bench.data.with_name("tools") / "score.py"
