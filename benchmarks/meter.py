"""Measures a command together with every process that it starts."""

import resource
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float  # resident memory, summed over the processes


class _Watch(threading.Thread):
    def __init__(self, pid: int) -> None:
        super().__init__(daemon=True)
        self._root = psutil.Process(pid)
        self.ended = threading.Event()
        self.peak_bytes = 0
        self.cpu_seconds: dict[psutil.Process, float] = {}

    def run(self) -> None:
        while not self.ended.wait(POLL_SECONDS):
            with suppress(psutil.Error):  # a process may end between the listing and the reading
                tree = [self._root, *self._root.children(recursive=True)]
                self.cpu_seconds |= {member: sum(member.cpu_times()[:2]) for member in tree}
                resident = sum(member.memory_info().rss for member in tree)
                self.peak_bytes = max(self.peak_bytes, resident)


def measure(module: str, arguments: Sequence[str | Path], output: Path) -> Cost:
    """Runs `python -m module`."""
    before = children_cpu_seconds()
    started = time.monotonic()
    command = [sys.executable, "-m", module, *map(str, arguments)]
    messages = output.with_name(f"{output.name}.messages")
    with (
        output.open("wb") as file,
        messages.open("wb") as errors,
        subprocess.Popen(command, stdout=file, stderr=errors) as process,
    ):
        watch = _Watch(process.pid)
        watch.start()
    wall_seconds = time.monotonic() - started
    watch.ended.set()
    watch.join()
    if process.returncode:
        raise RuntimeError(f"{module} ended with status {process.returncode}; see {messages}")
    # The kernel's count is exact, but leaves out a worker that its parent did not wait for.
    cpu_seconds = max(children_cpu_seconds() - before, sum(watch.cpu_seconds.values()))
    return Cost(cpu_seconds, wall_seconds, watch.peak_bytes / 1e6)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
