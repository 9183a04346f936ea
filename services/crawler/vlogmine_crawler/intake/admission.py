"""How a wanted video enters the pipeline, under either runner."""

from vlogmine_core.errors import InputError
from vlogmine_core.events_pb2 import Video, VideoFetched, VideoScored
from vlogmine_core.identity import is_local, path_of
from vlogmine_core.settings import Settings
from vlogmine_core.storage import keys
from vlogmine_core.storage.erasures import bar_place, is_erased, refuse_erased
from vlogmine_core.storage.ledger import (
    is_finished,
    is_unchanged,
    require_unchanged,
    save_source,
    source_at,
    wishes,
)
from vlogmine_core.storage.store import Store
from vlogmine_core.stored_pb2 import Source
from vlogmine_core.video.suffixes import VIDEO_SUFFIXES
from vlogmine_crawler.intake.local_files import identify
from vlogmine_crawler.intake.room import put_video, require_room


def known_source(url: str, store: Store) -> Source | None:
    """What was found at this place before, unless the file has changed since."""
    source = source_at(url, store)
    return source if source and (not is_local(url) or is_unchanged(source)) else None


def is_done(wanted: Video, store: Store, settings: Settings) -> bool:
    """Answers without reading the video."""
    known = known_source(wanted.url, store)
    if known is None or known.failure or known.pending:
        return False
    asked = wishes(wanted)
    asked.id = known.video.id
    return is_finished(asked, store, settings.recipe)


def admit(wanted: Video, store: Store) -> Source:
    """Records the video as pending, or as failed if its file cannot be read.

    One that was forgotten raises an ErasedError.
    """
    refuse_erased(wanted, store)
    known = known_source(wanted.url, store)
    known_id = known.video.id if known and not known.failure else ""
    if is_local(wanted.url):
        source = identify(wanted, known_id)
    else:
        source = Source(video=wanted)
        source.video.id = known_id
        if known and known_id:  # it is not downloaded again, so its page is not read again
            fill_in(source.video, known.video)
    source.pending = not source.failure
    record_arrival(source, store)
    return source


def record_arrival(source: Source, store: Store) -> None:
    refuse_copy(source, store)
    save_source(source, store)
    refuse_copy(source, store)  # it may have been forgotten since the look before


def refuse_copy(source: Source, store: Store) -> None:
    """Its content or its uploader may show that it is a forgotten video in a new place."""
    if is_erased(source.video, store):
        bar_place(source, store)
        refuse_erased(source.video, store)


def fill_in(video: Video, revealed: Video) -> None:
    """What the user or the listing said goes first."""
    for field in ("uploader", "licence", "title"):
        if not getattr(video, field) and getattr(revealed, field):
            setattr(video, field, getattr(revealed, field))


def wanted_again(video: Video) -> Video:
    """What the user had asked for, without what the last attempt added."""
    wanted = Video(
        url=video.url,
        uploader=video.uploader if video.uploader != video.id else None,
        licence=video.licence or None,
        found_by=video.found_by,
        query=video.query,
        title=video.title or None,
        fetch=video.fetch,
        named_hosts=video.named_hosts,
    )
    wanted.MergeFrom(wishes(video))
    return wanted


def first_event(video: Video, store: Store, settings: Settings) -> VideoScored | VideoFetched:
    """For the services. On S3 they may run on other machines, so a local file is uploaded."""
    if not is_local(video.url):
        return VideoScored(video=video)
    event = VideoFetched(video=video)
    if settings.store.kind == "s3":
        path = path_of(video.url)
        suffix = path.suffix.lower()
        key = event.video.object_key = keys.video(video.id, suffix * (suffix in VIDEO_SUFFIXES))
        if not store.exists(key) and not is_finished(video, store, settings.recipe):
            require_room(store, settings)
            put_video(key, path, store, settings)
            try:
                require_unchanged(video, store)
            except InputError:
                store.delete(key)
                event.video.object_key = ""  # the segmenter then finds the change, and reports it
    return event
