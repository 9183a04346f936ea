"""The encoder on the GPU beside transformers in fp32 and bf16: time a frame, and the cosine."""

import time
from collections.abc import Iterator

import torch

from benchmarks.encoders import Race, compare
from benchmarks.rows import Bench, Row
from vlogmine_core.errors import SetupError

RACE = Race(
    "cuda",
    targets={"fp32": 3, "bf16": 1},
    batches=(8, 32, 128),
    frames=384,
    rounds=5,
    clock=time.perf_counter,
    unit="ms a frame",
)


def run(bench: Bench) -> Iterator[Row]:
    if not torch.cuda.is_available():
        raise SetupError(f"PyTorch, built for CUDA {torch.version.cuda}, cannot use this GPU")
    print(f"On {torch.cuda.get_device_name()}", flush=True)
    return compare(bench, RACE)
