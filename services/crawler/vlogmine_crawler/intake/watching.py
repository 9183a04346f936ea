"""Finds the files in watched folders that have finished copying."""

import fcntl
import math
import os
import signal
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from vlogmine_crawler.intake.folders import Listing, file_names

Stamp = tuple[int, int]  # a file's size and its time of change
TAKEN = math.inf


class FolderWatch:
    def __init__(self, folders: Sequence[Path], settle_seconds: float) -> None:
        self._folders = [folder.absolute() for folder in folders]
        self._settle_seconds = settle_seconds
        self._seen: dict[str, tuple[Stamp, float]] = {}  # with the time at which it is due
        self.scan_seconds = 0.0  # of the CPU, for the last search

    def settled(self) -> Iterator[Path]:
        """Yields each file once, and again whenever it has changed."""
        self._scan()
        now = time.monotonic()
        for name, (stamp, due) in self._seen.items():
            if due <= now and not _is_being_written(path := Path(name)):
                yield path
                self._seen[name] = stamp, TAKEN

    def _scan(self) -> None:
        started = time.thread_time()
        before, self._seen = self._seen, {}
        for name in file_names(self._folders, Listing()):
            try:
                status = os.stat(name)  # noqa: PTH116 (making a Path takes longer than this)
            except OSError:
                continue  # gone since the listing
            stamp, known = (status.st_size, status.st_mtime_ns), before.get(name)
            if known is None or known[0] != stamp:
                known = stamp, time.monotonic() + self._settle_seconds
            self._seen[name] = known
        self.scan_seconds = time.thread_time() - started


def _is_being_written(path: Path) -> bool:
    """Linux refuses a read lease on a file that is open for writing, as in a stalled copy."""
    if not hasattr(fcntl, "F_SETLEASE"):
        return False
    try:
        with path.open("rb") as file:
            # A writer that comes during the lease sends a signal; the default one would kill us.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except BlockingIOError:
        return True
    except OSError:
        return False  # someone else's file, or a file system without leases
    return False
