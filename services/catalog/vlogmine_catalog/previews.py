"""Small H.264 copies of clips whose source a browser cannot play."""

import io
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import groupby
from pathlib import Path

import av

from vlogmine_core.events_pb2 import Clip
from vlogmine_core.settings import Limits
from vlogmine_core.times import SECOND
from vlogmine_core.video.reader import TimedFrame, VideoReader

LONG_SIDE = 480
MIN_STEP_US = SECOND // 16  # enough to judge a clip, at half the cost of every frame
SEEK_MARGIN_US = SECOND  # an index may go by decoding time, which runs ahead of a frame's own
TIME_BASE = Fraction(1, 1000)


def encode_previews(
    path: Path, clips: Sequence[Clip], limits: Limits, on_progress: Callable[[int], None]
) -> Iterator[tuple[Clip, bytes]]:
    """One pass for all the clips, which are in order of time."""
    edges = [edge for clip in clips for edge in (clip.segment.start_us, clip.segment.end_us)]

    def region(timed: TimedFrame) -> int:
        """Odd inside a clip, even between two."""
        on_progress(timed.time_us)
        return bisect_right(edges, timed.time_us)

    with VideoReader(path, limits) as video:
        for index, frames in groupby(_frames_near(video, edges[0]), region):
            if index == len(edges):
                return
            if index % 2:
                yield clips[index // 2], _encode(video, frames, edges[index - 1])


def _frames_near(video: VideoReader, start_us: int) -> Iterator[TimedFrame]:
    """The first frame, which is the origin of time, and then those from shortly before a time."""
    frames = video.frames()
    first = next(frames)
    yield first
    if video.can_revisit and video.stream.time_base and start_us > SEEK_MARGIN_US:
        ticks = Fraction(start_us - SEEK_MARGIN_US, SECOND) / video.stream.time_base
        with suppress(av.FFmpegError):  # then it is decoded from the start
            video.container.seek((first.frame.pts or 0) + int(ticks), stream=video.stream)
    yield from frames


def _encode(video: VideoReader, frames: Iterable[TimedFrame], start_us: int) -> bytes:
    mp4 = io.BytesIO()
    with av.open(mp4, "w", format="mp4") as container:
        stream = container.add_stream("libx264", options={"preset": "veryfast", "crf": "27"})
        stream.pix_fmt = "yuv420p"
        stream.codec_context.time_base = TIME_BASE
        stream.codec_context.thread_count = 1
        due_us = start_us
        for time_us, frame in frames:
            if time_us < due_us:
                continue
            picture = video.picture(frame, LONG_SIDE)
            if due_us == start_us:  # H.264 takes even sizes only
                stream.height, stream.width = (side // 2 * 2 for side in picture.shape[:2])
            small = av.VideoFrame.from_ndarray(picture, "rgb24")
            small.pts, small.time_base = (time_us - start_us) // 1000, TIME_BASE
            container.mux(stream.encode(small))
            due_us = time_us + MIN_STEP_US
        container.mux(stream.encode())
    return mp4.getvalue()
