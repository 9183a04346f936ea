"""Cuts all wanted clips of one video, decoding no frame twice and few that it does not need."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import chain, groupby, islice
from pathlib import Path
from typing import NamedTuple

import av

from vlogmine_catalog.exporting.video.h264 import ParameterSets
from vlogmine_catalog.exporting.video.job import Cut
from vlogmine_catalog.exporting.video.mp4 import Mp4
from vlogmine_catalog.exporting.video.packets import PacketTable, numbered, read_table
from vlogmine_catalog.exporting.video.rendering import Look
from vlogmine_core.errors import InputError
from vlogmine_core.settings import Limits
from vlogmine_core.times import SECOND
from vlogmine_core.video.reader import TimedFrame, VideoPacket, VideoReader

PROGRESSIVE = (0, 1)  # field orders: unknown, and none


class Made(NamedTuple):
    cut: Cut
    frames: range  # their numbers in the video


class _Surprise(Exception):
    """The decoder gave other frames than the packets promised."""


def cut_video(
    path: Path,
    cuts: Sequence[Cut],
    limits: Limits,
    threads: int = 1,
    on_progress: Callable[[], None] = lambda: None,
) -> Iterator[Made]:
    """The cuts are in order of time, and do not overlap."""
    cutter = _Cutter(path, limits, threads, on_progress)
    done = 0
    with suppress(_Surprise, av.InvalidDataError):
        for made in cutter.by_packets(cuts):
            done += 1
            yield made
    if cuts[done:]:
        yield from cutter.by_frames(cuts[done:])


class _Cutter:
    def __init__(
        self, path: Path, limits: Limits, threads: int, on_progress: Callable[[], None]
    ) -> None:
        self._open = partial(VideoReader, path, limits)
        self._threads, self._on_progress = threads, on_progress

    def by_packets(self, cuts: Sequence[Cut]) -> Iterator[Made]:
        """Cuts nothing unless the packets tell each frame's time."""
        with self._open() as video:
            if not video.can_revisit:
                return
            early: list[VideoPacket] = []

            def remember(packet: VideoPacket) -> bool:
                early.append(packet)
                return True

            first = next(video.frames(remember)).frame
            look, origin_us = Look.of(first, video.geometry), video.to_us(first.pts or 0)

            def time_of(stamp: int) -> int:
                return video.to_us(stamp) - origin_us

            sets = _copyable_sets(video, look)
            table = read_table(chain(early, self._packets(video)), time_of, cuts[-1].end_us, sets)
            if table is None:
                return
            if video.stream.codec_context.has_b_frames and table.times_us == sorted(table.times_us):
                table.fresh_starts.clear()  # a careless remuxer may have lost the frames' order
        plans = [table.plan(cut.start_us, cut.end_us) for cut in cuts]
        parts = [part for plan in plans for part in (plan.head, plan.tail) if part]
        with self._open() as decoded, self._open() as copied:
            frames = self._decode(decoded, table, parts, time_of)
            packets = numbered(self._packets(copied))
            for cut, plan in zip(cuts, plans, strict=True):
                mp4 = self._new_mp4(copied, look, sets if plan.copied else None)
                mp4.encode(_expect(frames, plan.head))
                for number, packet in _take(packets, plan.copied):
                    mp4.copy(table.times_us[number], packet)
                mp4.encode(_expect(frames, plan.tail))
                count = mp4.write(cut.file, cut.end_us)
                yield Made(cut, range(plan.first_frame, plan.first_frame + count))

    def by_frames(self, cuts: Sequence[Cut]) -> Iterator[Made]:
        """From the video's start, as the segmenter read it."""
        edges = [edge for cut in cuts for edge in (cut.start_us, cut.end_us)]

        def region(item: tuple[int, TimedFrame]) -> int:
            """Odd inside a clip, even between two."""
            self._on_progress()
            return bisect_right(edges, item[1].time_us)

        left = list(cuts)
        look = None
        with self._open() as video:
            for index, group in groupby(enumerate(video.frames()), region):
                number, first = next(group)
                look = look or Look.of(first.frame, video.geometry)
                if index == len(edges):
                    break
                if index % 2:
                    cut, mp4 = cuts[index // 2], self._new_mp4(video, look, None)
                    mp4.encode(chain([first], (timed for _, timed in group)))
                    yield Made(cut, range(number, number + mp4.write(cut.file, cut.end_us)))
                    left.remove(cut)
        if left:
            raise InputError(f"it has no frames at {left[0].start_us / SECOND:.3f} s")

    def _new_mp4(self, video: VideoReader, look: Look, sets: ParameterSets | None) -> Mp4:
        rate = video.stream.guessed_rate or Fraction(SECOND, video.interval_us)
        time_base = video.stream.time_base or 1 / rate
        return Mp4(look, time_base, rate, self._threads, sets or ParameterSets())

    def _packets(self, video: VideoReader) -> Iterator[VideoPacket]:
        for packet in video.container.demux(video.stream):
            self._on_progress()
            yield packet

    def _decode(
        self,
        video: VideoReader,
        table: PacketTable,
        parts: Sequence[list[int]],
        time_of: Callable[[int], int],
    ) -> Iterator[TimedFrame]:
        """The frames of the parts alone."""
        wanted = set(chain.from_iterable(parts))
        codec, packets = video.stream.codec_context, numbered(self._packets(video))
        codec.open()  # AV1's decoder would keep to whatever `skip_frame` says as it opens
        for run in _merged(map(table.needed_for, parts)):
            for number, packet in chain(_take(packets, run), [(run.start, None)]):
                codec.skip_frame = "DEFAULT" if table.times_us[number] in wanted else "NONREF"
                for frame in codec.decode(packet):
                    if frame.pts is not None and (time_us := time_of(frame.pts)) in wanted:
                        yield TimedFrame(time_us, frame)
            codec.flush_buffers()


def _copyable_sets(video: VideoReader, look: Look) -> ParameterSets | None:
    codec = video.stream.codec_context
    is_plain = codec.field_order in PROGRESSIVE and (codec.sample_aspect_ratio or 1) == 1
    if not (codec.name == "h264" and look.is_unchanged and is_plain):
        return None
    sets = ParameterSets.from_record(codec.extradata or b"")
    return sets if sets and sets.unused_id() is not None else None


def _merged(runs: Iterable[range]) -> list[range]:
    merged: list[range] = []
    for run in runs:
        while merged and run.start <= merged[-1].stop:
            before = merged.pop()
            run = range(min(before.start, run.start), max(before.stop, run.stop))
        merged.append(run)
    return merged


def _take(
    packets: Iterator[tuple[int, VideoPacket]], run: range
) -> Iterator[tuple[int, VideoPacket]]:
    """Reads on rather than seeks: that costs little, and cannot land in the wrong place."""
    return islice((item for item in packets if item[0] >= run.start), len(run))


def _expect(frames: Iterator[TimedFrame], times_us: list[int]) -> Iterator[TimedFrame]:
    for time_us in times_us:
        timed = next(frames, None)
        if timed is None or timed.time_us != time_us:
            raise _Surprise
        yield timed
