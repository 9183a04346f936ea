"""Keeps forgotten videos out.

`forget` bars first and deletes after. Whoever writes for a video does the reverse: it writes, and
then looks for a bar. So in any order of the two, one of them removes what was written.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress

from vlogmine_core.erasure_pb2 import Bar
from vlogmine_core.errors import InputError, SetupError
from vlogmine_core.events_pb2 import Video
from vlogmine_core.identity import is_local, path_of
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import FolderStore, Store, load, save
from vlogmine_core.stored_pb2 import Manifest, Source


class ErasedError(InputError):
    """The video is skipped. That is no failure, and nothing of it may be recorded."""

    def __str__(self) -> str:
        return "skipped, this video was forgotten"


def is_erased(video: Video, store: Store) -> bool:
    return _is_erased(video, store, store.exists)


def sieve(store: Store) -> Callable[[Video], bool]:
    """`is_erased` for many videos at the cost of one listing. It misses later erasures."""
    bars = set(store.keys(keys.BARS))
    return lambda video: bool(bars) and _is_erased(video, store, bars.__contains__)


def refuse_erased(video: Video, store: Store) -> None:
    if is_erased(video, store):
        if store.exists(keys.barred_video(video.id)):  # a killed job may have left some
            delete_objects([video.id], store)
        _delete_source(video.url, store)
        raise ErasedError


@contextmanager
def unless_erased(video: Video, store: Store, fingerprints: bool = False) -> Iterator[None]:
    """Around work on a video. What it wrote, or how it failed, is void after an erasure."""

    def look_again() -> None:
        if is_erased(video, store):
            if video.id and not _is_anothers(video.id, store):
                delete_objects([video.id], store)
                if fingerprints:
                    delete_fingerprints([video.id], store)
            _delete_source(video.url, store)
            raise ErasedError from None

    refuse_erased(video, store)
    try:
        yield
    except Exception:
        with suppress(SetupError):  # which would hide the first cause
            look_again()
        raise
    look_again()


def was_forgotten(video: Video, outcome: object, store: Store) -> bool:
    """For a job that has ended. One that was killed or was still downloading has not looked."""
    try:
        refuse_erased(video, store)
    except ErasedError:
        return True
    return isinstance(outcome, ErasedError)


def bar_place(source: Source, store: Store) -> None:
    """For a copy that was recognised, so that it is not fetched or read a second time."""
    url = source.video.url
    save(store, keys.barred_place(keys.digest(url)), Bar(file_stamp=stamp_of(source)))
    store.delete(keys.source(url))
    store.delete(keys.candidate(keys.digest(url)))


def stamp_of(source: Source) -> str:
    """Empty unless it is a file."""
    return _stamp(source.size_bytes, source.modified_ns) if is_local(source.video.url) else ""


def delete_objects(video_ids: Collection[str], store: Store) -> None:
    """All that lies under these ids. The manifest goes first, since it promises the rest."""
    for video_id in video_ids:
        store.delete(keys.manifest(video_id))
    copies = set(map(keys.video, video_ids))
    doomed = [key for key in store.keys(keys.VIDEOS) if key.partition(".")[0] in copies]
    for key in (*doomed, *map(keys.thumbnails, video_ids)):
        store.delete(key)
    for video_id in video_ids:
        for folder in (keys.clips(video_id), keys.annotations(video_id), keys.examples(video_id)):
            for key in store.keys(folder):
                store.delete(key)
            _remove_if_empty(folder, store)


def delete_fingerprints(video_ids: Collection[str], store: Store) -> None:
    """Apart from the rest, because it takes a listing of them all."""
    wanted = set(video_ids)
    for key in store.keys(keys.FINGERPRINTS) if wanted else ():
        folder, _, clip_id = key.rpartition("/")
        if clip_id.rpartition("_")[0] in wanted:
            store.delete(key)
            _remove_if_empty(folder, store)


def _is_erased(video: Video, store: Store, exists: Callable[[str], bool]) -> bool:
    if video.id and exists(keys.barred_video(video.id)):
        return True
    if video.uploader and exists(keys.barred_uploader(keys.digest(video.uploader))):
        return True
    place = keys.barred_place(keys.digest(video.url))
    if not is_local(video.url):
        return exists(place)
    if video.id or not exists(place):  # once a file has been read, its content decides
        return False
    try:
        status = path_of(video.url).stat()
    except OSError:
        return True
    return load(store, place, Bar).file_stamp == _stamp(status.st_size, status.st_mtime_ns)


def _stamp(size_bytes: int, modified_ns: int) -> str:
    return keys.digest(f"{size_bytes} {modified_ns}")


def _is_anothers(video_id: str, store: Store) -> bool:
    """Whoever is barred must not take a video along by offering a copy of it."""
    try:
        return not is_erased(load(store, keys.manifest(video_id), Manifest).video, store)
    except KeyError:
        return False


def _delete_source(url: str, store: Store) -> None:
    with suppress(KeyError):
        if is_erased(load(store, keys.source(url), Source).video, store):
            store.delete(keys.source(url))


def _remove_if_empty(folder: str, store: Store) -> None:
    """On a disk, its name would stay."""
    if isinstance(store, FolderStore):
        with suppress(OSError):
            (store.root / folder).rmdir()
