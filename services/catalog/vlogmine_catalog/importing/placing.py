"""Gives each annotated span its range, and sees to it that the trainer finds frames there."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache

from vlogmine_catalog.importing.answers import Span
from vlogmine_catalog.importing.finding import Subject
from vlogmine_catalog.importing.frames import (
    NEAR_US,
    Examples,
    Order,
    Range,
    take_frames,
    within_video,
)
from vlogmine_core.answers.annotations import batches_of
from vlogmine_core.errors import InputError
from vlogmine_core.events_pb2 import Video
from vlogmine_core.identity import is_local, name_of, path_of, video_id
from vlogmine_core.settings import Limits
from vlogmine_core.storage import keys
from vlogmine_core.storage.ledger import video_file
from vlogmine_core.storage.store import Store, load, save
from vlogmine_core.stored_pb2 import Samples
from vlogmine_core.times import SECOND
from vlogmine_core.video.suffixes import IMAGE_SUFFIXES
from vlogmine_core.workers import Workers

SNAP_US = SECOND // 20  # a clip's times, rounded to tenths, still mean that clip
FOLDER_FRAME_RATE = 30.0
Ranges = dict[Span, Range | InputError]


@dataclass
class _Placement:
    """The work on one video."""

    subject: Subject
    store: Store
    ranges: Ranges = field(default_factory=dict)
    to_decode: dict[Span, Span] = field(default_factory=dict)  # as given, and as it will be stored
    files: ExitStack = field(default_factory=ExitStack)

    def __post_init__(self) -> None:
        manifest = self.subject.manifest
        self._clips = manifest.footage.clips if manifest else ()
        self._annotated = {
            (answer.start_us, answer.end_us)
            for batch in batches_of(self.store, self.subject.id)
            for answer in batch.annotations
        }
        self._sample_times = cache(self._read_sample_times)

    def plan(self, span: Span) -> None:
        """Settles a span without the video, where the store knows enough."""
        known: Range | InputError | None = span.times_us
        if self.subject.manifest and (span.times_us or not span.frames):
            known = within_video(
                span.times_us, self.subject.manifest.footage.segmentation.duration_us
            )
        elif _is_image(self.subject.video):
            known = 0, 0
        if isinstance(known, InputError):
            self.ranges[span] = known
        elif known and self._has_frames(self._snapped(known)):
            self.ranges[span] = self._snapped(known)
        else:
            self.to_decode[span] = Span(self._snapped(known), span.frames) if known else span

    def finish(self, examples: Examples | InputError) -> None:
        self.files.close()
        for span, ordered in self.to_decode.items():
            example = examples if isinstance(examples, InputError) else examples[ordered]
            if isinstance(example, InputError):
                self.ranges[span] = InputError(f"{name_of(self.subject.video.url)}: {example}")
                continue
            range_us = self.ranges[span] = self._snapped(example.range_us)
            if not self._has_frames(range_us):
                save(
                    self.store,
                    keys.example(self.subject.id, *range_us),
                    Samples(samples=example.samples),
                )

    def _snapped(self, range_us: Range) -> Range:
        # What was imported before the video was mined stays where it is.
        if range_us not in self._annotated:
            for clip in self._clips:
                own = clip.segment.start_us, clip.segment.end_us
                if all(abs(a - b) <= SNAP_US for a, b in zip(own, range_us, strict=True)):
                    return own
        return range_us

    def _has_frames(self, range_us: Range) -> bool:
        start, end = range_us
        for clip in self._clips:
            if clip.segment.start_us <= start < clip.segment.end_us and end <= clip.segment.end_us:
                first, stop = (
                    (start, end) if start < end else (start - NEAR_US, start + NEAR_US + 1)
                )
                if any(first <= time_us < stop for time_us in self._sample_times(clip.id)):
                    return True
        return self.store.exists(keys.example(self.subject.id, start, end))

    def _read_sample_times(self, clip_id: str) -> list[int]:
        try:
            return [s.time_us for s in load(self.store, keys.samples(clip_id), Samples).samples]
        except KeyError:
            return []


@dataclass(frozen=True)
class Placer:
    store: Store
    workers: Workers
    limits: Limits
    frame_rate: float | None

    def place(
        self, wanted: Mapping[Subject, Collection[Span]], done: Callable[[Subject, Ranges], None]
    ) -> None:
        """Calls `done` for each video once its frames are stored, so that a kill loses little."""
        under_way: dict[str, _Placement] = {}

        def orders() -> Iterator[Order]:
            for subject, spans in wanted.items():
                placement = under_way[subject.id] = _Placement(subject, self.store)
                for span in spans:
                    placement.plan(span)
                try:
                    order = self._order(placement) if placement.to_decode else None
                except InputError as error:
                    order = None
                    placement.finish(error)
                if order:
                    yield order
                else:
                    done(subject, under_way.pop(subject.id).ranges)

        try:
            for order, outcome in self.workers.run(
                take_frames, orders(), self.limits.stall_seconds
            ):
                placement = under_way.pop(order.video_id)
                placement.finish(outcome)
                done(placement.subject, placement.ranges)
        finally:
            for placement in under_way.values():
                placement.files.close()

    def _order(self, placement: _Placement) -> Order:
        subject = placement.subject
        path = placement.files.enter_context(video_file(subject.video, self.store))
        if subject.manifest and is_local(subject.video.url) and path == path_of(subject.video.url):
            try:
                if video_id(path) != subject.id:
                    raise InputError("the file has changed since it was mined")
            except OSError as error:
                raise InputError(f"cannot be read: {error.strerror}") from error
        spans = tuple(dict.fromkeys(placement.to_decode.values()))
        rate = self.frame_rate or FOLDER_FRAME_RATE
        return Order(subject.id, path, subject.frames, spans, rate, self.limits)


def _is_image(video: Video) -> bool:
    return path_of(video.url).suffix.lower() in IMAGE_SUFFIXES
