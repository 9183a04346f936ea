"""The pass over a video: decodes as few frames as it can and shrinks them to grey thumbnails."""

from bisect import bisect_left, bisect_right, insort
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np
from av import VideoFrame
from av.video.reformatter import VideoReformatter

from vlogmine_core.video.grey import HEIGHT, Pixels, shrink
from vlogmine_core.video.reader import TimedFrame, VideoPacket, VideoReader

MIN_STEP_US = 28_000  # faster video is thinned to about 30 thumbnails a second
MAX_STEP_US = 135_000  # frames are skipped only while the others stay this close
SUSPECT_GROWTH = 1.7
# From this size up, shrinking hides the blocks that the loop filter would have smoothed.
MIN_UNFILTERED_SIDE = 720
UNKNOWN = -1


class Thumbnail(NamedTuple):
    time_us: int
    # The frame since the last thumbnail at which a cut would lie; UNKNOWN if some were skipped.
    onset_us: int
    pixels: Pixels


class Scan:
    def __init__(self, video: VideoReader) -> None:
        self._video = video
        self._scaler = VideoReformatter()
        self._decoded: list[int] = []  # stamps of the latest frames that are sure to be decoded
        self._skippable: list[int] = []
        self._sizes: deque[int] = deque(maxlen=3)
        self._suspect = False

    def frames(self) -> Iterator[TimedFrame]:
        stream = self._video.stream
        return self._video.frames(
            self._wanted if self._video.can_revisit else None,
            loop_filter=min(stream.width, stream.height) < MIN_UNFILTERED_SIDE,
        )

    def thumbnails(self, frames: Iterable[TimedFrame]) -> Iterator[Thumbnail]:
        run: list[tuple[int, Pixels]] = []  # the last thumbnail and the frames since
        complete = True
        for time_us, frame in frames:
            complete &= not self._skipped_before(frame)
            run.append((time_us, self._shrink(frame)))
            if len(run) == 1 or time_us - run[0][0] >= MIN_STEP_US:
                yield Thumbnail(time_us, _onset(run) if complete else UNKNOWN, run[-1][1])
                run, complete = run[-1:], True
        if len(run) > 1:
            yield Thumbnail(run[-1][0], _onset(run) if complete else UNKNOWN, run[-1][1])

    def onsets(self, steps: Sequence[tuple[int, int]]) -> Iterator[int]:
        """Goes back for the skipped frames of these steps, to find the first after each cut."""
        for (_, end_us), frames in zip(steps, self._video.revisit(steps), strict=True):
            run = [(time_us, self._shrink(frame)) for time_us, frame in frames]
            yield _onset(run) if len(run) > 1 else end_us

    def _wanted(self, packet: VideoPacket) -> bool:
        """Asks for droppable frames only where an edit is likely or the gap would be too long.

        A frame after an edit cannot be predicted, so its packet is large, and it arrives ahead
        of the droppable frames that are shown before it.
        """
        stamp = packet.pts
        if stamp is None:
            return True
        at = bisect_left(self._decoded, stamp)
        if at == len(self._decoded):
            usual = median(self._sizes or [0])
            self._suspect = packet.is_keyframe or packet.size > SUSPECT_GROWTH * usual
            if not packet.is_keyframe:
                self._sizes.append(packet.size)
        elif at and not self._suspect:
            gap_us = self._video.to_us(self._decoded[at] - self._decoded[at - 1])
            if gap_us <= MAX_STEP_US:
                insort(self._skippable, stamp)
                return False
        self._decoded.insert(at, stamp)
        del self._decoded[:-32]
        return True

    def _skipped_before(self, frame: VideoFrame) -> bool:
        if frame.pts is None:
            return False
        skipped = bisect_left(self._skippable, frame.pts)
        del self._skippable[: bisect_right(self._skippable, frame.pts)]
        return skipped > 0

    def _shrink(self, frame: VideoFrame) -> Pixels:
        """Always landscape: nothing that is measured depends on which way is up."""
        small = shrink(frame, self._scaler)
        return np.asarray(cv2.transpose(small), np.uint8) if len(small) > HEIGHT else small


def _onset(run: Sequence[tuple[int, Pixels]]) -> int:
    if len(run) <= 2:
        return run[-1][0]
    return max(pairwise(run), key=lambda pair: cv2.norm(pair[0][1], pair[1][1], cv2.NORM_L1))[1][0]
