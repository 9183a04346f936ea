"""Segments one video in one pass."""

from collections.abc import Callable, Iterable, Iterator

import cv2

from vlogmine_core.events_pb2 import Segmentation
from vlogmine_core.settings import SegmenterSettings
from vlogmine_core.times import to_us
from vlogmine_core.video.reader import TimedFrame, VideoReader
from vlogmine_core.video.samples import MidSecondPicker, Picked
from vlogmine_segmenter.edits import FindOnsets, find_edits
from vlogmine_segmenter.evidence import Evidence, measure, weigh
from vlogmine_segmenter.forest import Forests, shipped_forests
from vlogmine_segmenter.scan import Scan
from vlogmine_segmenter.segments import find_segments


def segment_video(
    video: VideoReader,
    settings: SegmenterSettings,
    on_sample: Callable[[Picked], None] | None = None,
    on_progress: Callable[[int], None] | None = None,
    forests: Forests | None = None,
) -> Segmentation:
    """`on_sample` gets the decoded frame nearest to the middle of each second.

    `on_progress` gets the time reached, and the duration while cuts are refined after the pass.
    """
    cv2.setNumThreads(1)  # on pictures this small, more threads only spin
    scan = Scan(video)

    def watched(frames: Iterable[TimedFrame]) -> Iterator[TimedFrame]:
        picker = MidSecondPicker()
        for frame in frames:
            if sample := picker.pick(frame):
                if on_sample:
                    on_sample(sample)
                if on_progress:
                    on_progress(frame.time_us)
            yield frame

    def find_onsets(steps: list[tuple[int, int]]) -> Iterator[int]:
        for onset_us in scan.onsets(steps):
            if on_progress:
                on_progress(video.duration_us)
            yield onset_us

    evidence = weigh(measure(scan.thumbnails(watched(scan.frames()))), forests or shipped_forests())
    return conclude(evidence, video.duration_us, settings, find_onsets)


def conclude(
    evidence: Evidence, duration_us: int, settings: SegmenterSettings, find_onsets: FindOnsets
) -> Segmentation:
    edits = find_edits(evidence, duration_us, find_onsets)
    segments = find_segments(evidence, edits, duration_us, to_us(settings.max_clip_seconds))
    return Segmentation(duration_us=duration_us, transitions=edits, segments=segments)
