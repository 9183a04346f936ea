"""Keeps the videos in the store within the disk budget.

Only a listing tells what they fill. So that its cost for each new video does not grow with the
store, a process adds its own videos to the last listing until they are a hundredth of that.
"""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vlogmine_core.errors import SetupError
from vlogmine_core.settings import Settings
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import FolderStore, Store

LISTED_PER_VIDEO = 100


@dataclass
class _Count:
    used_bytes: int = 0
    videos_left: int = 0  # that may be added before the next listing


_counts: dict[object, _Count] = {}


def require_room(store: Store, settings: Settings) -> None:
    """A refusal always rests on a new listing, since videos are deleted too."""
    count, budget_bytes = _count_of(store, settings), settings.crawler.disk_budget_gb * 1e9
    if count.videos_left <= 0 or count.used_bytes >= budget_bytes:
        sizes = video_sizes(store)
        count.used_bytes, count.videos_left = sum(sizes), len(sizes) // LISTED_PER_VIDEO
    if count.used_bytes >= budget_bytes:
        used_gb = count.used_bytes / 1e9
        raise SetupError(f"stored videos fill {used_gb:.3g} GB; raise crawler.disk_budget_gb")


def put_video(key: str, path: Path, store: Store, settings: Settings) -> None:
    store.put_file(key, path)
    count = _count_of(store, settings)
    count.videos_left -= 1
    with suppress(FileNotFoundError):  # a user's file, which its next reader will miss
        count.used_bytes += path.stat().st_size


def video_sizes(store: Store) -> list[int]:
    return [info.size for info in store.listing(keys.VIDEOS).values()]


def _count_of(store: Store, settings: Settings) -> _Count:
    """By its place, since a worker gets a new copy of the store with each job."""
    place = store.root if isinstance(store, FolderStore) else settings.store
    return _counts.setdefault(place, _Count())
