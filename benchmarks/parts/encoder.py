"""The encoder on one core beside transformers in fp32: CPU time a frame, and the cosine."""

import time
from collections.abc import Iterator

from benchmarks.encoders import Race, compare
from benchmarks.rows import Bench, Row

RACE = Race(
    "cpu",
    targets={"fp32": 4},
    batches=(1, 4, 16),
    frames=16,
    rounds=2,
    clock=time.process_time,
    unit="CPU ms a frame",
)


def run(bench: Bench) -> Iterator[Row]:
    return compare(bench, RACE)
