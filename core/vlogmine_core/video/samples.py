"""The frames that the models see: one from the middle of each second, as small JPEGs."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import cv2
import numpy as np
from av import VideoFrame

from vlogmine_core.errors import InputError
from vlogmine_core.events_pb2 import Media
from vlogmine_core.settings import Limits
from vlogmine_core.stored_pb2 import Bars, Sample
from vlogmine_core.times import SECOND
from vlogmine_core.video.grey import Pixels
from vlogmine_core.video.motion import MAX_GAP_US, measure_motion
from vlogmine_core.video.picture import Picture, fit, inside_bars
from vlogmine_core.video.reader import TimedFrame, VideoReader
from vlogmine_core.video.suffixes import IMAGE_SUFFIXES

Item = TypeVar("Item")

LONG_SIDE = 448
UNCROPPED_LONG_SIDE = 640  # leaves detail for what remains between bars
JPEG_QUALITY = 88


class Picked(NamedTuple):
    time_us: int
    frame: VideoFrame
    neighbour: TimedFrame | None  # decoded just before or after it


class MidSecondPicker:
    """Picks, of the frames that it is shown, the one nearest to the middle of each second."""

    def __init__(self) -> None:
        self._due_us = SECOND // 2
        self._last: TimedFrame | None = None
        self._picked_us = -1

    def pick(self, current: TimedFrame) -> Picked | None:
        """Gives the frame before, this one or none, and no frame twice."""
        last, self._last = self._last, current
        late_us = current.time_us - self._due_us
        if late_us < 0:
            return None
        if last and last.time_us > self._picked_us and self._due_us - last.time_us < late_us:
            self._due_us += SECOND
            picked = Picked(*last, current)
        else:
            self._due_us += (late_us // SECOND + 1) * SECOND
            picked = Picked(*current, last)
        self._picked_us = picked.time_us
        return picked

    def leftover(self) -> Picked | None:
        """The last frame of a video that was too short to give any."""
        return Picked(*self._last, None) if self._last and self._picked_us < 0 else None


def sample_picture(time_us: int, picture: Picture) -> Sample:
    return _sample(time_us, picture, picture[inside_bars(picture)])


def _sample(time_us: int, picture: Picture, cropped: Picture) -> Sample:
    down, across = (1 - np.divide(cropped.shape[:2], picture.shape[:2])) / 2
    size = fit(cropped.shape[1], cropped.shape[0], LONG_SIDE)
    small = cv2.cvtColor(cv2.resize(cropped, size, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2BGR)
    _, jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
    return Sample(time_us=time_us, jpeg=jpeg.tobytes(), bars=Bars(across=across, down=down))


def sample_frame(
    video: VideoReader, time_us: int, frame: VideoFrame, neighbour: TimedFrame | None = None
) -> Sample:
    picture = video.picture(frame, LONG_SIDE)
    if picture[inside_bars(picture)].shape == picture.shape:
        sample = _sample(time_us, picture, picture)
    else:
        sample = sample_picture(time_us, video.picture(frame, UNCROPPED_LONG_SIDE))
    if neighbour and abs(gap_us := neighbour.time_us - time_us) <= MAX_GAP_US:
        first, second = (_without(sample.bars, video.grey(f)) for f in (frame, neighbour.frame))
        sample.motion = measure_motion(first, second, gap_us)
    return sample


def _without(bars: Bars, grey: Pixels) -> Pixels:
    height, width = grey.shape
    top, left = round(bars.down * height), round(bars.across * width)
    return grey[top : height - top, left : width - left]


def with_known_bars(sample: Sample, media: Media) -> Sample:
    """Version 0.1 did not note the bars that it cropped, but the shape that is left tells."""
    if media.width and not sample.HasField("bars"):
        height, width = picture_of(sample).shape[:2]
        wider = width * media.height / (height * media.width)
        sample.bars.across, sample.bars.down = (max(0, 1 - r) / 2 for r in (wider, 1 / wider))
    return sample


def picture_of(sample: Sample) -> Picture:
    return _decode_image(sample.jpeg)


def sample_file(
    path: Path, limits: Limits, on_progress: Callable[[int], None] | None = None
) -> Iterator[Sample]:
    """One sample of an image; of a video one a second, and at least one."""
    if path.suffix.lower() in IMAGE_SUFFIXES:
        yield sample_picture(0, _read_image(path, limits))
        return
    with VideoReader(path, limits) as video:
        picker = MidSecondPicker()
        for picked in filter(None, map(picker.pick, video.frames(wanted=lambda _: False))):
            if on_progress:
                on_progress(picked.time_us)
            yield sample_frame(video, *picked)
        if last := picker.leftover():
            yield sample_frame(video, *last)


def spread(items: Sequence[Item], count: int) -> list[Item]:
    """The middle item of each of `count` equal parts."""
    count = min(count, len(items))
    return [items[(2 * part + 1) * len(items) // (2 * count)] for part in range(count)]


def _read_image(path: Path, limits: Limits) -> Picture:
    try:
        picture = _decode_image(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from error
    limits.check_frame_size(picture.shape[1], picture.shape[0])
    return picture


def _decode_image(data: bytes) -> Picture:
    if not data:
        raise InputError("the file is empty")
    picture = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB)
    if picture is None:
        raise InputError("not an image, or a damaged one")
    return np.asarray(picture, np.uint8)
