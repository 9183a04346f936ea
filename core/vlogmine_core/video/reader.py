"""Decodes a video file into frames with presentation times."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple, Self, TypeAlias

import av
from av import VideoFrame
from av.video.reformatter import VideoReformatter

from vlogmine_core.errors import InputError
from vlogmine_core.events_pb2 import Media
from vlogmine_core.settings import Limits
from vlogmine_core.times import SECOND
from vlogmine_core.video import vp9
from vlogmine_core.video.container import open_container
from vlogmine_core.video.grey import Pixels, shrink
from vlogmine_core.video.picture import Geometry, Picture, to_picture

VideoPacket: TypeAlias = "av.Packet[av.VideoStream]"

MAX_DAMAGED_SHARE = 0.05
# These keep no presentation times, so a frame's time follows from the frames before it.
UNTIMED_FORMATS = {"avi", "h264", "hevc", "m4v", "mpegvideo"}
# Recorders restart these formats' clocks in mid-file.
SPLICED_FORMATS = {"mpeg", "mpegts"}
MAX_SPLICED_GAP_US = 10 * SECOND
# These can be sought to an exact keyframe.
INDEXED_FORMATS = {"mov", "matroska"}


class TimedFrame(NamedTuple):
    time_us: int
    frame: VideoFrame


class VideoReader:
    """One open video. Times count from the first shown frame and always rise."""

    def __init__(self, path: Path, limits: Limits) -> None:
        self.path = path
        self.limits = limits
        self.duration_us = 0  # of what was read so far, since headers lie
        self._frame_count = 0
        self._plays_in_browser = False
        self._origin_us: int | None = None
        self._keyframes: list[int] = []
        self._clock_is_steady = True
        # One for each size, since a change of size makes FFmpeg set it up anew.
        self._scalers: dict[int, VideoReformatter] = defaultdict(VideoReformatter)
        with ExitStack() as resources:
            try:
                file = resources.enter_context(path.open("rb"))
            except OSError as error:
                raise InputError(f"cannot be read: {error.strerror}") from error
            self.container, self.stream = open_container(file)
            resources.enter_context(self.container)
            # PyAV builds these anew at each access, which adds up over every packet.
            self._format, base = self.container.format.name, self.stream.time_base
            self._tick = base and (base.numerator * SECOND, base.denominator)
            self.stream.codec_context.thread_count = 1  # workers, not threads, fill the cores
            self.geometry = Geometry(self.stream.width, self.stream.height)
            self.interval_us = round(SECOND / (self.stream.guessed_rate or 25))
            self.limits.check_frame_size(self.stream.width, self.stream.height)
            self._check_stated_length()
            self._resources = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    @property
    def stated_duration_us(self) -> int:
        """The header's word, or 0. Good for a progress bar and nothing more."""
        return self.container.duration or 0

    @property
    def is_timed(self) -> bool:
        """Whether frames can be skipped or sought without losing track of time."""
        return self._format not in UNTIMED_FORMATS

    @property
    def can_revisit(self) -> bool:
        return self._format.split(",")[0] in INDEXED_FORMATS

    def frames(
        self, wanted: Callable[[VideoPacket], bool] | None = None, loop_filter: bool = True
    ) -> Iterator[TimedFrame]:
        """The video from its start. Call it once.

        `wanted` sees each packet before it is decoded. Where it says no, the frame is skipped,
        unless other frames refer to it or the file is not timed. Without the loop filter, H.264,
        HEVC and VP9 decode about a quarter faster, and block edges show at full size.
        """
        codec = self.stream.codec_context
        if not loop_filter and codec.name in ("h264", "hevc"):
            codec.options = {"skip_loop_filter": "all"}
        unfiltered_vp9 = not loop_filter and codec.name == "vp9"
        previous_us = shift_us = 0
        packets = damaged = since_keyframe = 0
        for packet in self._packets():
            packets += 1
            self._frame_count += bool(packet.size) and not packet.is_discard
            if packet.is_keyframe and packet.pts is not None:
                self._keyframes.append(packet.pts)
            skip = wanted is not None and not wanted(packet)
            # The first shown frame is the origin of time, so it is never skipped.
            started = self._origin_us is not None or packet.is_discard
            codec.skip_frame = "NONREF" if skip and started and self.is_timed else "DEFAULT"
            since_keyframe = 0 if packet.is_keyframe else since_keyframe + 1
            if unfiltered_vp9 and packet.size and since_keyframe <= vp9.MAX_UNFILTERED_FRAMES:
                vp9.skip_loop_filter(memoryview(packet))
            try:
                decoded = codec.decode(packet)
            except av.FFmpegError:
                damaged += 1
                continue
            for frame in decoded:
                stamp_us = self._us(frame.pts if self.is_timed else frame.dts)
                if self._origin_us is None:
                    self._origin_us = stamp_us or 0
                    self._first_frame(frame)
                    time_us = 0
                else:
                    time_us = previous_us + self.interval_us
                    if stamp_us is not None:
                        step_us = stamp_us - self._origin_us + shift_us - previous_us
                        if self._clock_restarted(step_us):
                            shift_us += self.interval_us - step_us
                            self._clock_is_steady = False
                        elif step_us > 0:
                            time_us = previous_us + step_us
                        else:
                            continue
                self.limits.check_length(time_us)
                self.limits.check_frame_size(frame.width, frame.height)
                self.duration_us = time_us + self._shown_for_us(frame)
                previous_us = time_us
                yield TimedFrame(time_us, frame)
        if self._origin_us is None:
            raise InputError("damaged: no frame could be decoded")
        if damaged > max(2, MAX_DAMAGED_SHARE * packets):
            raise InputError(f"damaged: {damaged} of {packets} frames cannot be decoded")

    def revisit(self, spans: Sequence[tuple[int, int]]) -> Iterator[list[TimedFrame]]:
        """After `frames`: every frame of each short span, both ends included. Spans are in order.

        A span that cannot be reached again gives fewer frames, or none.
        """
        frames: Iterator[TimedFrame] = iter(())
        last: TimedFrame | None = None
        for start_us, end_us in spans:
            at = bisect_right(self._keyframes, start_us, key=self._time_us) - 1
            if not (self.can_revisit and self._clock_is_steady and self._keyframes):
                yield []
                continue
            keyframe = self._keyframes[max(at, 0)]
            # Decoding runs on within a group of pictures, so none is decoded twice.
            if last is None or last.time_us < self._time_us(keyframe):
                frames = self._frames_from(keyframe, spans)
            found = [last] if last and last.time_us == start_us else []
            for last in frames:
                if start_us <= last.time_us <= end_us:
                    found.append(last)
                if last.time_us >= end_us:
                    break
            yield found

    def to_us(self, ticks: int) -> int:
        """A count of the stream's ticks in microseconds."""
        return self._us(ticks) or 0

    def picture(self, frame: VideoFrame, long_side: int) -> Picture:
        return to_picture(frame, self.geometry, long_side, self._scalers[long_side])

    def grey(self, frame: VideoFrame) -> Pixels:
        """Upright and small, but not in proportion."""
        return self.geometry.upright(shrink(frame, self._scalers[0]))

    def media(self) -> Media:
        """Call it after `frames` has run to its end."""
        return Media(
            width=self.geometry.width,
            height=self.geometry.height,
            fps=self._fps(),
            codec=self.stream.codec_context.codec.canonical_name,
            plays_in_browser=self._plays_in_browser,
        )

    def _packets(self) -> Iterator[VideoPacket]:
        try:
            yield from self.container.demux(self.stream)
        except av.FFmpegError as error:
            raise InputError(
                f"truncated or damaged after {self.duration_us / SECOND:.1f} s: {error.strerror}"
            ) from error

    def _frames_from(self, keyframe: int, spans: Sequence[tuple[int, int]]) -> Iterator[TimedFrame]:
        codec = self.stream.codec_context
        # Damage was weighed in the first pass.
        with suppress(av.FFmpegError):
            self.container.seek(keyframe, stream=self.stream)
            for packet in self.container.demux(self.stream):
                time_us = self._time_us(packet.pts or 0)
                at = bisect_left(spans, time_us, key=lambda span: span[1])
                needed = at < len(spans) and spans[at][0] <= time_us
                codec.skip_frame = "DEFAULT" if needed else "NONREF"
                with suppress(av.FFmpegError):
                    for frame in codec.decode(packet):
                        yield TimedFrame(self._time_us(frame.pts or 0), frame)

    def _shown_for_us(self, frame: VideoFrame) -> int:
        # Rounded as the next frame's time would be, or 9 s would last 8.999999.
        start = frame.pts or 0
        return self.to_us(start + (frame.duration or 0)) - self.to_us(start) or self.interval_us

    def _time_us(self, stamp: int) -> int:
        return self.to_us(stamp) - (self._origin_us or 0)

    def _us(self, ticks: int | None) -> int | None:
        if ticks is None or not self._tick:
            return None
        return ticks * self._tick[0] // self._tick[1]

    def _clock_restarted(self, step_us: int) -> bool:
        spliced = self._format in SPLICED_FORMATS
        return step_us < -SECOND // 2 or (spliced and step_us > MAX_SPLICED_GAP_US)

    def _first_frame(self, frame: VideoFrame) -> None:
        self.geometry = Geometry.of(frame, self.stream.sample_aspect_ratio)
        codec = self.stream.codec_context.codec.canonical_name
        playable = {
            ".mp4": ("mp4", {"h264", "vp9"}),
            ".m4v": ("mp4", {"h264"}),
            ".mov": ("mp4", {"h264"}),
            ".webm": ("webm", {"vp8", "vp9"}),
        }
        name, codecs = playable.get(self.path.suffix.lower(), ("", set()))
        self._plays_in_browser = (
            codec in codecs
            and name in self._format
            and frame.format.name in ("yuv420p", "yuvj420p")
            and not frame.interlaced_frame
            and len(self.container.streams.video) == 1
            and self._origin_us == 0  # or the browser's clock would differ from ours
        )

    def _fps(self) -> float:
        """The nominal rate where it is true, else the mean."""
        mean = self._frame_count * SECOND / self.duration_us
        nominal = float(self.stream.guessed_rate or 0)
        return nominal if abs(mean - nominal) < 0.05 * mean else mean

    def _check_stated_length(self) -> None:
        """Refuses a long video at once, but on its packets' word and not its header's."""
        if self.stated_duration_us <= self.limits.max_hours * 3600 * SECOND:
            return
        start = self.stream.start_time or 0
        with self.path.open("rb") as file:
            container, stream = open_container(file)
            with container:
                for packet in container.demux(stream):
                    self.limits.check_length(self._us((packet.pts or start) - start) or 0)
