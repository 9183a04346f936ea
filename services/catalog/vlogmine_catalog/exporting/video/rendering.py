"""Makes decoded frames what every player shows alike: upright, progressive, 8-bit 4:2:0."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Self

import av
from av import VideoFrame
from av.filter import Graph
from av.video.codeccontext import VideoCodecContext
from av.video.reformatter import ColorRange, VideoReformatter

from vlogmine_core.video.picture import HLG, PQ, Geometry, to_picture
from vlogmine_core.video.reader import TimedFrame

PIXELS = "yuv420p"
RGB, BT709 = 0, 1  # as ITU-T H.273 numbers matrices, primaries and transfers
# It makes BT.709 of RGB, and leaves YUV in whatever matrix it has.
SAME_MATRIX = "in_color_matrix=bt709:out_color_matrix=bt709"


@dataclass(frozen=True)
class Look:
    """What all clips of a video share. Its colour tags stay, and so does a lack of them."""

    geometry: Geometry
    matrix: int
    primaries: int
    transfer: int
    is_hdr: bool
    is_unchanged: bool  # the source's own frames look like this

    @classmethod
    def of(cls, frame: VideoFrame, geometry: Geometry) -> Self:
        if frame.color_trc in (PQ, HLG):
            return cls(geometry, BT709, BT709, BT709, is_hdr=True, is_unchanged=False)
        is_unchanged = (
            geometry == Geometry(frame.width // 2 * 2, frame.height // 2 * 2)
            and frame.format.name == PIXELS
            and frame.color_range != ColorRange.JPEG
            and not frame.interlaced_frame
        )
        matrix = BT709 if _is_rgb(frame) or frame.colorspace == RGB else frame.colorspace
        return cls(geometry, matrix, frame.color_primaries, frame.color_trc, False, is_unchanged)

    @property
    def size(self) -> tuple[int, int]:
        """4:2:0 takes even sizes only, so an odd one loses its last row or column."""
        return max(2, self.geometry.width // 2 * 2), max(2, self.geometry.height // 2 * 2)

    def describe(self, codec: VideoCodecContext) -> None:
        codec.width, codec.height = self.size
        codec.pix_fmt, codec.color_range = PIXELS, ColorRange.MPEG
        codec.colorspace = self.matrix
        codec.color_primaries, codec.color_trc = self.primaries, self.transfer


def render(frames: Iterable[TimedFrame], look: Look) -> Iterator[TimedFrame]:
    """One frame out for each that goes in."""
    frames = iter(_tone_mapped(frames, look.geometry) if look.is_hdr else frames)
    if (first := next(frames, None)) is None:
        return
    width, height, pixels = first.frame.width, first.frame.height, first.frame.format.name
    graph = _graph(first.frame, look)
    times: deque[int] = deque()  # the deinterlacer holds a frame back
    for number, timed in enumerate(chain([first], frames, [None])):
        if timed:
            times.append(timed.time_us)
            frame = timed.frame.reformat(width, height, pixels)  # a recording may change its size
            frame.pts = number
        graph.vpush(frame if timed else None)
        with suppress(av.error.BlockingIOError, av.error.EOFError):
            while True:
                rendered = graph.vpull()
                yield TimedFrame(times.popleft(), rendered)


def _tone_mapped(frames: Iterable[TimedFrame], geometry: Geometry) -> Iterator[TimedFrame]:
    """As the models saw them."""
    scaler, long_side = VideoReformatter(), max(geometry.width, geometry.height)
    for time_us, frame in frames:
        picture = to_picture(frame, geometry, long_side, scaler)
        yield TimedFrame(time_us, VideoFrame.from_ndarray(picture, "rgb24"))


def _graph(frame: VideoFrame, look: Look) -> Graph:
    shown = look.geometry
    turn = Geometry(shown.width, shown.height) if look.is_hdr else shown  # those come upright
    width, height = (shown.height, shown.width) if turn.transpose else (shown.width, shown.height)
    source = (
        f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}:pixel_aspect=1"
        f":time_base=1/25:colorspace={frame.colorspace}:range={frame.color_range}"
    )
    filters = [
        (True, "buffer", source),
        (not _is_rgb(frame), "bwdif", "mode=send_frame:deint=interlaced"),
        (True, "scale", f"{max(2, width)}:{max(2, height)}:{SAME_MATRIX}:out_range=tv"),
        (True, "format", PIXELS),
        (True, "crop", f"{max(2, width // 2 * 2)}:{max(2, height // 2 * 2)}:0:0"),
        (turn.transpose, "transpose", "cclock_flip"),
        (turn.flip_x, "hflip", None),
        (turn.flip_y, "vflip", None),
        (True, "buffersink", None),
    ]
    graph = Graph()
    graph.threads = 1
    graph.link_nodes(*(graph.add(name, args) for used, name, args in filters if used)).configure()
    return graph


def _is_rgb(frame: VideoFrame) -> bool:
    return frame.format.is_rgb or frame.format.has_palette
