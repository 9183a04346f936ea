"""The filtering and labelling stages. Each holds one clip at a time, and can be run again."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from vlogmine_classifier.clip_frames import ClipFrames
from vlogmine_classifier.labelling import labels_of
from vlogmine_core.events_pb2 import (
    Clip,
    ClipsFiltered,
    ClipsLabelled,
    ClipsSegmented,
    Media,
    Video,
)
from vlogmine_core.features import load_features
from vlogmine_core.models import Models
from vlogmine_core.outcomes import DropReason
from vlogmine_core.settings import Limits, Settings
from vlogmine_core.storage import keys
from vlogmine_core.storage.ledger import video_file
from vlogmine_core.storage.store import Store, load, save
from vlogmine_core.stored_pb2 import Manifest, Sample, Samples
from vlogmine_core.video.dense import dense_samples
from vlogmine_core.video.reader import VideoReader
from vlogmine_core.video.samples import with_known_bars


def filter_clips(
    event: ClipsSegmented,
    store: Store,
    models: Models,
    settings: Settings,
    on_progress: Callable[[int], None] = lambda _: None,
) -> list[ClipsFiltered]:
    """Keeps or drops each clip that is still undecided. `on_progress` hears each clip's end."""
    filtered = ClipsFiltered(video=event.video, footage=event.footage)
    for clip in filtered.footage.clips:
        if not clip.drop_reason:
            with _usual_frames(clip, store, models) as frames:
                _judge(clip, frames, settings.classifier.min_interaction)
        on_progress(clip.segment.end_us)
    return [filtered]


def label_clips(
    event: ClipsFiltered,
    store: Store,
    models: Models,
    settings: Settings,
    on_progress: Callable[[int], None] = lambda _: None,
) -> list[ClipsLabelled]:
    """Stores the labels of kept clips, or of all where the video asks for that."""
    labelled = ClipsLabelled(video=event.video, footage=event.footage)
    video, footage = labelled.video, labelled.footage
    video.dense |= settings.classifier.dense
    video.anticipate |= settings.classifier.anticipate
    if video.dense:
        _sample_densely(video, footage.clips, store, settings.limits, on_progress)
    for clip in footage.clips:
        if clip.kept or video.label_all:
            label_clip(clip, video, footage.media, store, models)
        on_progress(clip.segment.end_us)
    return [labelled]


def label_clip(clip: Clip, video: Video, media: Media, store: Store, models: Models) -> None:
    with _usual_frames(clip, store, models, media) as frames:
        _label(clip, video, frames, store)


def rejudge_clip(clip: Clip, manifest: Manifest, store: Store, models: Models) -> None:
    """Does for a finished clip, with these models, what the two stages would."""
    if clip.HasField("interaction") or clip.labelled:
        with _usual_frames(clip, store, models, manifest.footage.media) as frames:
            if clip.HasField("interaction"):
                _judge(clip, frames, manifest.min_interaction)
            if clip.kept or clip.labelled:
                _label(clip, manifest.video, frames, store)


def _judge(clip: Clip, frames: ClipFrames, threshold: float) -> None:
    clip.interaction = frames.interaction(threshold)
    clip.kept = clip.interaction >= threshold
    if clip.kept:
        clip.ClearField("drop_reason")
        clip.ClearField("drop_score")
    else:
        clip.drop_reason, clip.drop_score = DropReason.NO_INTERACTION, clip.interaction


def _label(clip: Clip, video: Video, frames: ClipFrames, store: Store) -> None:
    with ExitStack() as opened:
        dense, samples = None, keys.dense_samples(clip.id)
        if video.dense and store.exists(samples):
            features = keys.dense_features(clip.id)
            dense = opened.enter_context(_frames_at(samples, features, store, frames.models))
        span = clip.segment.start_us, clip.segment.end_us
        save(store, keys.labels(clip.id), labels_of(frames, span, dense, video.anticipate))
    clip.labelled = True


def _sample_densely(
    video: Video,
    clips: Iterable[Clip],
    store: Store,
    limits: Limits,
    on_progress: Callable[[int], None],
) -> None:
    """The one second pass over the video, for the kept clips that have not had it."""
    lacking = [c for c in clips if c.kept and not store.exists(keys.dense_samples(c.id))]
    if lacking:
        spans = [(clip.segment.start_us, clip.segment.end_us) for clip in lacking]
        with video_file(video, store) as path, VideoReader(path, limits) as reader:
            for clip, samples in zip(
                lacking, dense_samples(reader, spans, on_progress), strict=True
            ):
                if samples:  # at a very low frame rate, a clip may hold no frame
                    save(store, keys.dense_samples(clip.id), Samples(samples=samples))


def _usual_frames(
    clip: Clip, store: Store, models: Models, media: Media | None = None
) -> AbstractContextManager[ClipFrames]:
    return _frames_at(keys.samples(clip.id), keys.features(clip.id), store, models, media)


@contextmanager
def _frames_at(
    samples_key: str, key: str, store: Store, models: Models, media: Media | None = None
) -> Iterator[ClipFrames]:
    """Starts from the stored features, and stores those that are added or completed."""

    def samples() -> list[Sample]:
        stored = load(store, samples_key, Samples).samples
        return [with_known_bars(sample, media) if media else sample for sample in stored]

    features = load_features(store, key, models.encoder_variant)
    known = [frame.HasField("bars") for frame in features.frames]
    if media and not all(known):
        bars = {sample.time_us: sample.bars for sample in samples()}
        for frame in features.frames:
            frame.bars.CopyFrom(bars[frame.time_us])
    yield ClipFrames(samples, models, features)
    if [frame.HasField("bars") for frame in features.frames] != known:
        save(store, key, features)
