"""What the store says of a video's progress. Both runners decide by it, so both agree."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from vlogmine_core.errors import InputError
from vlogmine_core.events_pb2 import ClipsFiltered, ClipsLabelled, Video, VideoFetched
from vlogmine_core.identity import is_local, path_of, video_id
from vlogmine_core.storage import keys
from vlogmine_core.storage.erasures import is_erased
from vlogmine_core.storage.store import Store, load, save
from vlogmine_core.stored_pb2 import Manifest, Source

WISHES = ("label_all", "dense", "anticipate")


def manifest_of(video_id: str, store: Store) -> Manifest | None:
    try:
        return load(store, keys.manifest(video_id), Manifest)
    except KeyError:
        return None


def source_at(url: str, store: Store) -> Source | None:
    try:
        return load(store, keys.source(url), Source)
    except KeyError:
        return None


def save_source(source: Source, store: Store) -> None:
    save(store, keys.source(source.video.url), source)


def wishes(video: Video) -> Video:
    """What was asked for beyond the usual labels. Merging it into a video adds to that one's."""
    return Video(**{wish: getattr(video, wish) for wish in WISHES})


def serves(done: Manifest, wanted: Video, recipe: str) -> bool:
    """Whether it was mined under these settings, and with all that is asked for now."""
    return done.recipe == recipe and all(
        getattr(done.video, wish) for wish in WISHES if getattr(wanted, wish)
    )


def resume(video: Video, store: Store, recipe: str) -> VideoFetched | ClipsFiltered | ClipsLabelled:
    """The event from which a video goes on. A finished one gives ClipsLabelled."""
    done = manifest_of(video.id, store) if video.id else None
    if done is None:
        return VideoFetched(video=video)
    # It keeps the uploader of its first copy, and with it the split.
    known, is_enough = done.video, serves(done, video, recipe)
    known.url, known.object_key = video.url, video.object_key
    known.MergeFrom(wishes(video))
    if done.recipe != recipe:
        return VideoFetched(video=known)
    return (ClipsLabelled if is_enough else ClipsFiltered)(video=known, footage=done.footage)


def is_finished(video: Video, store: Store, recipe: str) -> bool:
    done = manifest_of(video.id, store) if video.id else None
    return done is not None and serves(done, video, recipe)


def settle(video: Video, store: Store, failure: str = "") -> None:
    """Notes at the video's source that the pipeline has ended with it."""
    source = source_at(video.url, store) or Source(video=video)
    # Another id means that the file has changed since, and is on its way again.
    if source.video.id in (video.id, "") and not is_erased(video, store):
        source.video.id, source.pending, source.failure = video.id, False, failure
        save_source(source, store)
        if is_erased(video, store):  # since the look before
            store.delete(keys.source(video.url))


@contextmanager
def video_file(video: Video, store: Store) -> Iterator[Path]:
    with ExitStack() as copies:
        if video.object_key and store.exists(video.object_key):
            yield copies.enter_context(store.local_file(video.object_key))
        elif is_local(video.url):
            require_unchanged(video, store)
            yield path_of(video.url)
            require_unchanged(video, store)
        else:
            raise InputError("its download is no longer in the store")


def is_unchanged(source: Source) -> bool:
    try:
        status = path_of(source.video.url).stat()
    except OSError:
        return False
    return (source.size_bytes, source.modified_ns) == (status.st_size, status.st_mtime_ns)


def require_unchanged(video: Video, store: Store) -> None:
    """Otherwise a file that was overwritten meanwhile would be stored under its old id."""
    source = source_at(video.url, store)
    if source and source.size_bytes and not (source.video.id == video.id and is_unchanged(source)):
        with suppress(OSError):  # whoever reads it names that cause
            if video_id(path_of(video.url)) != video.id:
                raise InputError("the file changed while it waited or was read")
