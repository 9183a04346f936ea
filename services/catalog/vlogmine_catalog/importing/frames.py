"""Takes the frames of annotated ranges from a video, an image or a folder of frames."""

import re
import tempfile
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from vlogmine_catalog.importing.answers import Span
from vlogmine_core.errors import InputError
from vlogmine_core.identity import printable
from vlogmine_core.settings import Limits
from vlogmine_core.stored_pb2 import Sample
from vlogmine_core.times import SECOND, to_seconds
from vlogmine_core.video.reader import TimedFrame, VideoReader
from vlogmine_core.video.samples import MidSecondPicker, Picked, sample_file, sample_frame, spread
from vlogmine_core.video.suffixes import IMAGE_SUFFIXES
from vlogmine_core.workers import Report

MOST_SAMPLES = 60
NEAR_US = SECOND // 10  # players round times, and count a sound track that is a little longer
Range = tuple[int, int]


class Example(NamedTuple):
    range_us: Range
    samples: list[Sample]


Examples = dict[Span, Example | InputError]


@dataclass(frozen=True)
class Order:
    video_id: str
    path: Path
    frames: tuple[Path, ...]
    spans: tuple[Span, ...]
    frame_rate: float  # of a folder of frames
    limits: Limits


def take_frames(order: Order, report: Report) -> Examples:
    """A worker's job."""
    if order.frames:
        return _from_folder(order, report)
    if order.path.suffix.lower() in IMAGE_SUFFIXES:
        [sample] = sample_file(order.path, order.limits)
        return dict.fromkeys(order.spans, Example((0, 0), [sample]))
    with VideoReader(order.path, order.limits) as video, tempfile.TemporaryDirectory() as spool:
        reading = _Reading(video, order.spans, Path(spool))
        reading.run(report)
        return {span: reading.example(span) for span in order.spans}


def within_video(times_us: Range | None, duration_us: int) -> Range | InputError:
    start, end = times_us or (0, duration_us)
    if start >= duration_us or end > duration_us + NEAR_US:
        return InputError(f"it lies past the video's end at {to_seconds(duration_us):.3f} s")
    return start, min(end, duration_us)


def _at(time_us: int, sample: Sample) -> Sample:
    sample.time_us = time_us
    return sample


class _Reading:
    """One pass. Each frame is decoded, since frame numbers must be counted to be trusted."""

    def __init__(self, video: VideoReader, spans: Sequence[Span], spool: Path) -> None:
        self._video, self._spool = video, spool
        self._timed = [span.times_us for span in spans if span.times_us]
        self._numbered = [span.frames for span in spans if span.frames and not span.times_us]
        self._is_whole = Span() in spans
        self._times: list[int] = []  # of every frame
        self._seconds: list[int] = []  # of those that are the one-a-second samples

    def run(self, report: Report) -> None:
        # The middle frame stands in where a range holds no sample.
        due_us = sorted((sum(times) // 2 for times in self._timed), reverse=True)
        due_numbers = {0, *(sum(numbers) // 2 for numbers in self._numbered)}
        last_us = max((end for _, end in self._timed), default=0)
        last_number = max((end for _, end in self._numbered), default=0)
        picker = MidSecondPicker()
        before: TimedFrame | None = None
        for number, current in enumerate(self._video.frames()):
            report(0.0)
            self._times.append(current.time_us)
            if number in due_numbers:
                self._keep(Picked(*current, before))
            while due_us and due_us[-1] <= current.time_us:
                is_nearer = self._nearest(due_us.pop()) == current.time_us
                self._keep(
                    Picked(*current, before)
                    if is_nearer or not before
                    else Picked(*before, current)
                )
            picked = picker.pick(current)
            if picked and self._is_wanted(
                picked.time_us, number - (picked.frame is not current.frame)
            ):
                self._seconds.append(picked.time_us)
                self._keep(picked)
            before = current
            if not self._is_whole and current.time_us > last_us and number > last_number:
                break
        if before:
            self._keep(Picked(*before, None))

    def example(self, span: Span) -> Example | InputError:
        times_us, middle_us = span.times_us, sum(span.times_us or ()) // 2
        if span.frames and not times_us:
            first, stop = span.frames
            count = len(self._times)
            if first >= count or stop > count + 1:
                return InputError(f"it lies past the last of the video's {count} frames")
            end_us = self._times[stop] if stop < count else self._video.duration_us
            times_us = self._times[first], end_us
            middle_us = self._times[min((first + stop) // 2, count - 1)]
        range_us = within_video(times_us, self._video.duration_us)
        if isinstance(range_us, InputError):
            return range_us
        start, end = range_us
        held = self._seconds[bisect_left(self._seconds, start) : bisect_left(self._seconds, end)]
        return Example(
            range_us,
            [
                _at(
                    max(start, min(time_us, end - 1)),
                    Sample.FromString((self._spool / str(time_us)).read_bytes()),
                )
                for time_us in spread(held, MOST_SAMPLES) or [self._nearest(middle_us)]
            ],
        )

    def _is_wanted(self, time_us: int, number: int) -> bool:
        return (
            self._is_whole
            or any(start <= time_us < end for start, end in self._timed)
            or any(first <= number < stop for first, stop in self._numbered)
        )

    def _nearest(self, time_us: int) -> int:
        at = bisect_left(self._times, time_us)
        return min(self._times[max(0, at - 1) : at + 1], key=lambda other: abs(other - time_us))

    def _keep(self, picked: Picked) -> None:
        """On disk, so that memory does not grow with the video."""
        if not (path := self._spool / str(picked.time_us)).exists():
            path.write_bytes(sample_frame(self._video, *picked).SerializeToString())


def _from_folder(order: Order, report: Report) -> Examples:
    files = {}
    for path in order.frames:
        digits = re.findall(r"\d+", path.stem)
        if not digits or int(digits[-1]) in files:
            raise InputError(f"{printable(path.name)} has no frame number of its own")
        files[int(digits[-1])] = path
    origin = min(1, *files)  # FFmpeg counts from 1, most scripts from 0
    numbers = sorted(number - origin for number in files)
    step_us = SECOND / order.frame_rate

    def example(span: Span) -> Example | InputError:
        first, stop = span.frames or (0, numbers[-1] + 1)
        start, end = span.times_us or (round(first * step_us), round(stop * step_us))
        if span.times_us and not span.frames:
            first, stop = round(start / step_us), round(end / step_us)
        held = numbers[bisect_left(numbers, first) : bisect_left(numbers, max(stop, first + 1))]
        if not held:
            return InputError("the folder holds none of its frames")
        times = [start + (n - first) * (end - start) // max(1, stop - first) for n in held]
        dues = range(start + min(SECOND, end - start) // 2, max(end, start + 1), SECOND)
        picks = sorted(
            {min(bisect_left(times, due), len(held) - 1) for due in spread(dues, MOST_SAMPLES)}
        )
        report(0.0)
        pictures = (_image(files[held[at] + origin], order.limits) for at in picks)
        return Example(
            (start, end), [_at(times[at], s) for at, s in zip(picks, pictures, strict=True)]
        )

    return {span: example(span) for span in order.spans}


def _image(path: Path, limits: Limits) -> Sample:
    try:
        return next(sample_file(path, limits))
    except InputError as error:
        raise InputError(f"{printable(path.name)}: {error}") from error
