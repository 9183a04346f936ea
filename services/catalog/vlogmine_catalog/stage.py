"""The last stage: records a video as finished or as failed."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from vlogmine_core.answers.annotations import batches_of
from vlogmine_core.errors import InputError
from vlogmine_core.events_pb2 import Clip, ClipsLabelled, DeadLetter, Media, Video
from vlogmine_core.identity import uploader_of
from vlogmine_core.kafka.topics import VideoEvent, parse, topic_named
from vlogmine_core.settings import Settings
from vlogmine_core.storage import keys
from vlogmine_core.storage.erasures import ErasedError, refuse_erased, unless_erased
from vlogmine_core.storage.ledger import is_finished, manifest_of, save_source, settle, video_file
from vlogmine_core.storage.store import Store, load, save
from vlogmine_core.stored_pb2 import Manifest, Samples, Source


def record_video(
    event: ClipsLabelled,
    store: Store,
    settings: Settings,
    on_progress: Callable[[int], None] = lambda _: None,
) -> Manifest:
    with unless_erased(event.video, store, fingerprints=True):
        return _record(event, store, settings, on_progress)


def _record(
    event: ClipsLabelled, store: Store, settings: Settings, on_progress: Callable[[int], None]
) -> Manifest:
    video = event.video
    if not is_finished(video, store, settings.recipe):
        _make_posters(event, store, on_progress)
        kept = [clip for clip in event.footage.clips if clip.kept]
        make_previews(video, event.footage.media, kept, store, settings, on_progress)
        finished = _manifest(event, store, settings)
        refuse_erased(video, store)  # or it would show for a moment
        # The manifest is the commit: a run killed before this leaves the video unfinished.
        save(store, keys.manifest(video.id), finished)
    manifest = load(store, keys.manifest(video.id), Manifest)

    current = tuple(keys.clip(clip.id) for clip in manifest.footage.clips)
    for key in store.keys(keys.clips(video.id)):
        if not key.startswith(current):  # of a clip that other settings had cut
            store.delete(key)
    if not any(clip.kept for clip in manifest.footage.clips):
        _delete_copy(video, store)
    settle(video, store)
    return manifest


def record_failure(video: Video, cause: str, store: Store, settings: Settings) -> None:
    with suppress(ErasedError), unless_erased(video, store):
        if is_finished(video, store, settings.recipe):  # by another delivery of the same video
            settle(video, store)
            return
        if not store.exists(keys.manifest(video.id)):
            _delete_copy(video, store)
        settle(video, store, cause)


def record_dead_letter(letter: DeadLetter, store: Store, settings: Settings) -> Video:
    """A letter that names no video is kept whole, under a URL that says where it stood."""
    try:
        event = parse(topic_named(letter.topic), letter.payload)
    except InputError:
        event = letter
    if isinstance(event, VideoEvent):
        record_failure(event.video, letter.cause, store, settings)
        return event.video
    source = Source(video=Video(url=f"kafka:{letter.place}"), failure=letter.cause, letter=letter)
    save_source(source, store)
    return source.video


def _manifest(event: ClipsLabelled, store: Store, settings: Settings) -> Manifest:
    from vlogmine_catalog.duplicates import find_original  # loads OpenCV

    manifest = Manifest(
        video=event.video,
        footage=event.footage,
        recipe=settings.recipe,
        min_interaction=settings.classifier.min_interaction,
    )
    first = find_original(event.video.id, event.footage.clips, store)
    # A video that was finished before has its split, and keeps it.
    if earlier := manifest_of(event.video.id, store):
        manifest.duplicate_of, manifest.first_uploader = (
            earlier.duplicate_of,
            earlier.first_uploader,
        )
    elif first:
        manifest.duplicate_of, manifest.first_uploader = first.video.id, uploader_of(first)
    elif answered := batches_of(store, event.video.id):  # which gave it a split already
        manifest.first_uploader = answered[0].uploader
    return manifest


def _make_posters(event: ClipsLabelled, store: Store, on_progress: Callable[[int], None]) -> None:
    for clip in event.footage.clips:
        samples = load(store, keys.samples(clip.id), Samples).samples
        store.put(keys.poster(clip.id), samples[len(samples) // 2].jpeg)
        on_progress(clip.segment.start_us)


def make_previews(
    video: Video,
    media: Media,
    kept: Sequence[Clip],
    store: Store,
    settings: Settings,
    on_progress: Callable[[int], None],
) -> None:
    if media.plays_in_browser:
        return
    clips = [clip for clip in kept if not store.exists(keys.preview(clip.id))]
    if clips:
        from vlogmine_catalog.previews import encode_previews  # loads the decoders

        with video_file(video, store) as path:
            for clip, mp4 in encode_previews(path, clips, settings.limits, on_progress):
                store.put(keys.preview(clip.id), mp4)


def _delete_copy(video: Video, store: Store) -> None:
    """Only ever the store's own copy of this video, whatever key the event gives."""
    if video.id and video.object_key.partition(".")[0] == keys.video(video.id):
        store.delete(video.object_key)
