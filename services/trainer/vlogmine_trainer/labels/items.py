"""Finds, for each answered question in a store, the frames that it is about."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from vlogmine_core.answers.annotations import annotated_videos, batches_of
from vlogmine_core.answers.votes import Verdict, verdicts
from vlogmine_core.events_pb2 import Media
from vlogmine_core.features import FrameFeatures, frames_of, load_features, summarise
from vlogmine_core.identity import split_of, uploader_of
from vlogmine_core.models import Models
from vlogmine_core.storage import keys
from vlogmine_core.storage.ledger import manifest_of
from vlogmine_core.storage.store import Store, load, save
from vlogmine_core.stored_pb2 import Manifest, Sample, Samples
from vlogmine_core.times import INSTANT_US
from vlogmine_core.video.samples import spread, with_known_bars

FRAMES_AN_ITEM = 4


@dataclass(frozen=True, eq=False)
class Item:
    video_id: str
    uploader: str
    verdict: Verdict
    frames: Sequence[FrameFeatures]
    samples: Callable[[], Sequence[Sample]]  # of those frames, read on demand

    @cached_property
    def split(self) -> str:
        return split_of(self.uploader)


def items_of(
    store: Store,
    models: Models,
    tasks: Collection[str],
    splits: Collection[str],
    on_progress: Callable[[float], None] = lambda _: None,
    inconclusive_too: bool = False,
) -> dict[str, list[Item]]:
    """By task. Stored features are used where they exist, and the others are encoded once."""
    items: dict[str, list[Item]] = defaultdict(list)
    videos = annotated_videos(store)
    for done, video_id in enumerate(videos):
        batches, manifest = batches_of(store, video_id), manifest_of(video_id, store)
        uploader = uploader_of(manifest) if manifest else batches[0].uploader
        footage = _Footage(store, models, video_id, manifest)
        for verdict in verdicts(batches) if split_of(uploader) in splits else ():
            if verdict.task in tasks and (verdict.values or inconclusive_too):
                frames, samples = footage.about(verdict)
                if frames:
                    items[verdict.task].append(Item(video_id, uploader, verdict, frames, samples))
            on_progress(done / len(videos))
    return items


def unlabelled_frames(store: Store, models: Models, most: int) -> Iterator[FrameFeatures]:
    """Of the training split's mined clips, a few a video."""
    for key in store.keys(keys.MANIFESTS):  # in the order of their hashes, which is a fair one
        manifest = load(store, key, Manifest)
        if split_of(uploader_of(manifest)) == "train":
            for clip in spread(manifest.footage.clips, 2 * FRAMES_AN_ITEM):
                features = load_features(store, keys.features(clip.id), models.encoder_variant)
                for frame in spread(features.frames, FRAMES_AN_ITEM):
                    yield FrameFeatures.unpack(frame)
                    if not (most := most - 1):
                        return


class _Footage:
    def __init__(self, store: Store, models: Models, video_id: str, manifest: Manifest | None):
        self._store, self._models, self._video_id = store, models, video_id
        self._clips = manifest.footage.clips if manifest else ()
        self._media = manifest.footage.media if manifest else Media()
        self._range = cache(self._find)  # several tasks ask about one range

    def about(
        self, verdict: Verdict
    ) -> tuple[Sequence[FrameFeatures], Callable[[], Sequence[Sample]]]:
        frames: Sequence[FrameFeatures]
        if verdict.task != "thumbnails":
            frames, samples = self._range(verdict.start_us, verdict.end_us)
            if verdict.task == "hands" and frames and frames[0].bars is None:
                bars = with_known_bars(samples()[0], self._media).bars
                frames = [replace(frames[0], bars=bars)]  # or the boxes would lie askew
            return frames, samples
        if self._store.exists(key := keys.thumbnails(self._video_id)):
            frames = self._encoded(key, _reader(self._store, [key]))
        else:
            frames, _ = self._range(verdict.start_us, verdict.end_us)
        if frames:
            frames = [summarise(frames, self._models.predict("interaction", frames))]
        return frames, list

    def _find(
        self, start_us: int, end_us: int
    ) -> tuple[Sequence[FrameFeatures], Callable[[], Sequence[Sample]]]:
        own = keys.example(self._video_id, start_us, end_us)
        if self._store.exists(own):
            samples = _reader(self._store, [own])
            return self._encoded(own, samples), samples
        if start_us == end_us:
            start_us, end_us = start_us - INSTANT_US, end_us + INSTANT_US + 1
        clips = [
            clip.id
            for clip in self._clips
            if clip.segment.start_us < end_us and start_us < clip.segment.end_us
        ]
        stored = [
            frame
            for clip in clips
            for frame in load_features(
                self._store, keys.features(clip), self._models.encoder_variant
            ).frames
            if start_us <= frame.time_us < end_us
        ]
        chosen = spread(stored, FRAMES_AN_ITEM)
        times = {frame.time_us for frame in chosen} or range(start_us, end_us)
        samples = _reader(self._store, [keys.samples(clip) for clip in clips], times)
        return [*map(FrameFeatures.unpack, chosen)] or self._encoded(own, samples), samples

    def _encoded(self, name: str, samples: Callable[[], Sequence[Sample]]) -> list[FrameFeatures]:
        key = f"{name.removesuffix('.samples.pb')}.{self._models.encoder_variant}.features"
        features = load_features(self._store, key, self._models.encoder_variant)
        if not features.frames and (found := samples()):
            encoded = enumerate(self._models.encode(found))
            features.frames.extend(frame.pack(index) for index, frame in encoded)
            save(self._store, key, features)
        return list(frames_of(features).values())


def _reader(
    store: Store, sample_keys: Sequence[str], times: Collection[int] | None = None
) -> Callable[[], Sequence[Sample]]:
    def read() -> list[Sample]:
        found = (sample for key in sample_keys for sample in load(store, key, Samples).samples)
        return spread([s for s in found if times is None or s.time_us in times], FRAMES_AN_ITEM)

    return read
