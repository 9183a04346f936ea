"""What a part of the benchmark is given, and what it gives back."""

from dataclasses import dataclass
from pathlib import Path


class Skipped(Exception):
    """The rest of a part cannot be measured here, and why."""


@dataclass(frozen=True)
class Bench:
    data: Path  # the test data
    videos: list[Path]  # the user's, or the test vlogs
    inputs: Path  # made videos, which are kept between runs
    out: Path  # emptied at the start of a run; a part writes under its own name
    sift: bool = False  # whether to run the VLOG paper's procedure too

    def require_data(self) -> None:
        if not self.data.is_dir():
            raise Skipped(f"it needs the test data, which is not in {self.data}")


@dataclass(frozen=True)
class Row:
    """A cost, so less is better."""

    path: str  # the feature and its interface
    input: str
    ours: float
    unit: str
    peer: float | None = None  # the same cost for the peer, in the same run
    target: float | None = None  # the least `peer / ours`; without a peer, the most `ours`
    note: str = ""
