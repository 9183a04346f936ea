"""Samples what the long-lived processes hold, and judges whether it stays flat."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from benchmarks.soak.deployment import SURVIVORS, Deployment

# What each may grow by. Memory has some slack, since allocators keep what one odd job took.
SLACK = {"MB": 16, "handles": 4, "threads": 4, "entries": 5, "kB": 256}
MIN_LIFE = 0.5  # as a share of the run; a shorter life is mostly warming up


class Series(NamedTuple):
    name: str
    pid: int
    unit: str


class Watch:
    def __init__(self, system: Deployment) -> None:
        self._system = system
        self._series: dict[Series, list[tuple[float, float]]] = defaultdict(list)
        self._rounds = 0

    def sample(self) -> None:
        now = time.time()
        self._rounds += 1
        for name, process in self._processes():
            with suppress(psutil.Error):
                memory = process.memory_info()
                own = (memory.rss - memory.shared) / 1e6  # the kernel drops mapped files at will
                held = {"MB": own, "handles": process.num_fds(), "threads": process.num_threads()}
                for unit, value in held.items():
                    self._series[Series(name, process.pid, unit)].append((now, value))
        sizes = list(_sizes(self._system.scratch))
        for unit, value in {"kB": sum(sizes) / 1e3, "entries": len(sizes)}.items():
            self._series[Series("scratch", 0, unit)].append((now, value))

    def save(self, path: Path) -> None:
        rows = ((*key, *point) for key, points in self._series.items() for point in points)
        lines = "".join(",".join(map(str, row)) + "\n" for row in rows)
        path.write_text("name,pid,unit,time,value\n" + lines)

    def judge(self) -> list[str]:
        """Prints the levels, and returns the complaints."""
        complaints, lines = [], defaultdict(list)
        for (name, _, unit), points in self._series.items():
            if len(points) >= MIN_LIFE * self._rounds:
                early, late = levels([value for _, value in points])
                lines[f"{name} ({len(points) / self._rounds:.0%} of the run)"].append(
                    f"{early:.0f} -> {late:.0f} {unit}"
                )
                if late - early > SLACK[unit]:
                    complaints.append(f"{name} grew from {early:.0f} to {late:.0f} {unit}")
        for name, parts in sorted(lines.items()):
            print(f"{name:<40}" + "".join(f"{part:>22}" for part in parts))
        unseen = [name for name in SURVIVORS if not any(f"{name} (" in line for line in lines)]
        return complaints + [f"no {name} lived long enough to show a leak" for name in unseen]

    def _processes(self) -> Iterator[tuple[str, psutil.Process]]:
        with suppress(psutil.Error):
            yield "up", self._system.up
            yield from (("supervisord", child) for child in self._system.up.children())
        for name in SURVIVORS:
            if service := self._system.survivor(name):
                yield name, service
                with suppress(psutil.Error):
                    yield from ((f"{name}'s worker", child) for child in service.children())


def levels(values: Sequence[float]) -> tuple[float, float]:
    """The medians of the second and of the last quarter. The first is for warming up."""
    quarter = len(values) // 4
    return median(values[quarter : 2 * quarter]), median(values[-quarter:])


def _sizes(folders: Sequence[Path]) -> Iterator[int]:
    for top in folders:
        for folder, inner, files in os.walk(top):
            yield from (0 for _ in inner)
            for name in files:
                with suppress(FileNotFoundError):
                    yield Path(folder, name).stat().st_size
