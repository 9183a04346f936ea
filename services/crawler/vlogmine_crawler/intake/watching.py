"""Finds the files in watched folders that have finished copying."""

import fcntl
import signal
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from vlogmine_crawler.intake.folders import list_files

State = tuple[int, int]  # a file's size and its time of change


class FolderWatch:
    def __init__(self, folders: Sequence[Path], settle_seconds: float) -> None:
        self._folders = [folder.absolute() for folder in folders]
        self._settle_seconds = settle_seconds
        self._seen: dict[Path, tuple[State, float]] = {}
        self._taken: dict[Path, State] = {}

    def settled(self) -> Iterator[Path]:
        """Yields each file once, and again whenever it has changed."""
        before, self._seen = self._seen, {}
        for path in list_files(self._folders).files:
            with suppress(OSError):  # gone since the listing
                status = path.stat()
                state = (status.st_size, status.st_mtime_ns)
                unchanged = path in before and before[path][0] == state
                self._seen[path] = before[path] if unchanged else (state, time.monotonic())
        self._taken = {path: state for path, state in self._taken.items() if path in self._seen}
        now = time.monotonic()
        for path, (state, since) in self._seen.items():
            is_new = self._taken.get(path) != state
            if is_new and now - since >= self._settle_seconds and not _is_being_written(path):
                yield path
                self._taken[path] = state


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
