"""Finds a video's own bytes, and never those of a file that has taken its place."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from vlogmine_catalog.inventory import Entry
from vlogmine_core.errors import InputError
from vlogmine_core.identity import is_local, path_of, video_id
from vlogmine_core.storage import keys
from vlogmine_core.storage.ledger import is_unchanged, source_at
from vlogmine_core.storage.store import Store

MOST_IDLE_COPIES = 4
IDLE_SECONDS = 60


@dataclass
class _Copy:
    """Kept for a while, since a player asks for many ranges and S3 gives a whole file."""

    files: ExitStack = field(default_factory=ExitStack)
    fetching: threading.Lock = field(default_factory=threading.Lock)
    path: Path | None = None
    users: int = 0
    used_at: float = 0.0


class Footage:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._copies: dict[str, _Copy] = {}
        self._lock = threading.Lock()

    @contextmanager
    def file(self, entry: Entry) -> Iterator[Path]:
        video = entry.manifest.video
        is_own_copy = video.object_key.partition(".")[0] == keys.video(video.id)
        if self._is_in_place(entry):
            yield path_of(entry.url)
        elif is_own_copy and self._store.exists(video.object_key):
            with self._copy(video.object_key) as path:
                yield path
        elif is_local(entry.url):
            raise InputError("its file has been moved or changed since it was mined")
        else:
            raise InputError("its download is no longer in the store")

    def drop_idle_copies(self, idle_seconds: float = IDLE_SECONDS) -> None:
        with self._lock:
            idle = [(copy.used_at, key) for key, copy in self._copies.items() if not copy.users]
            for rank, (used_at, key) in enumerate(sorted(idle, reverse=True)):
                if rank >= MOST_IDLE_COPIES or time.monotonic() - used_at >= idle_seconds:
                    self._copies.pop(key).files.close()

    def _is_in_place(self, entry: Entry) -> bool:
        if not is_local(entry.url):
            return False
        path, wanted = path_of(entry.url), entry.manifest.video.id
        with suppress(OSError):
            if path.is_file():
                status, source = path.stat(), source_at(entry.url, self._store)
                # A copy can keep an old size and time, but not the time of its last change.
                is_dated_truly = status.st_ctime_ns == status.st_mtime_ns
                if source and source.video.id == wanted and is_dated_truly and is_unchanged(source):
                    return True
                return _content_id(path, status.st_ino, status.st_ctime_ns) == wanted
        return False

    @contextmanager
    def _copy(self, key: str) -> Iterator[Path]:
        with self._lock:
            copy = self._copies.setdefault(key, _Copy())
            copy.users += 1
        try:
            with copy.fetching:
                copy.path = copy.path or copy.files.enter_context(self._store.local_file(key))
            yield copy.path
        finally:
            with self._lock:
                copy.users, copy.used_at = copy.users - 1, time.monotonic()
            self.drop_idle_copies()


@lru_cache(4096)
def _content_id(path: Path, *_stamp: int) -> str:
    return video_id(path)
