"""Temporary folders that do not pile up when their owners are killed."""

import fcntl
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

PREFIX = "vlogmine-scratch-"


class Scratch:
    """Its owner holds a lock on it, which ends with the process. A new one clears the unlocked."""

    def __init__(self) -> None:
        parent = _parent()
        for other in parent.glob(f"{PREFIX}*"):
            with suppress(OSError):  # in use, gone, or another user's
                _clear_if_abandoned(other)
        while True:
            self.path = tempfile.mkdtemp(prefix=PREFIX, dir=parent)
            with suppress(FileNotFoundError):
                self._lock = os.open(self.path, os.O_RDONLY)
                with suppress(OSError):  # on a file system without locks, none is cleared either
                    fcntl.flock(self._lock, fcntl.LOCK_EX)
                if Path(self.path).exists():  # or another process cleared it before the lock
                    return
                os.close(self._lock)

    def close(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        if self._lock >= 0:
            os.close(self._lock)
            self._lock = -1


def _parent() -> Path:
    """`gettempdir` would leave a TMPDIR that is full just now for another disk, and for good."""
    named = tempfile.tempdir or os.environ.get("TMPDIR", "")
    return Path(named if os.access(named, os.W_OK) else tempfile.gettempdir()).absolute()


def _clear_if_abandoned(folder: Path) -> None:
    lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        if os.fstat(lock).st_uid == os.getuid():
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(folder)
    finally:
        os.close(lock)
