"""The segmenting stage: one pass over a video gives its clips and the frames for the models."""

import tempfile
from bisect import bisect_left
from collections.abc import Callable
from typing import BinaryIO

from vlogmine_core.events_pb2 import Clip, ClipsSegmented, Footage, Segment, VideoFetched
from vlogmine_core.identity import clip_id
from vlogmine_core.outcomes import DropReason
from vlogmine_core.settings import Settings
from vlogmine_core.storage import keys
from vlogmine_core.storage.ledger import video_file
from vlogmine_core.storage.store import Store, save
from vlogmine_core.stored_pb2 import Sample, Samples
from vlogmine_core.times import to_us
from vlogmine_core.video.reader import VideoReader
from vlogmine_core.video.samples import sample_frame
from vlogmine_segmenter.segmentation import segment_video


class SampleSpool:
    """Keeps samples on disk until the clips are known, so that memory does not grow."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._times: list[int] = []
        self._offsets = [0]

    def add(self, sample: Sample) -> None:
        if not self._times or sample.time_us > self._times[-1]:
            self._times.append(sample.time_us)
            self._offsets.append(self._offsets[-1] + self._file.write(sample.SerializeToString()))

    def within(self, segment: Segment) -> list[Sample]:
        first = bisect_left(self._times, segment.start_us)
        stop = bisect_left(self._times, segment.end_us)
        if first == stop:  # at a very low frame rate, an earlier frame is still on the screen
            return [Sample(time_us=segment.start_us, jpeg=self._read(max(0, first - 1)).jpeg)]
        return [self._read(index) for index in range(first, stop)]

    def _read(self, index: int) -> Sample:
        self._file.seek(self._offsets[index])
        return Sample.FromString(self._file.read(self._offsets[index + 1] - self._offsets[index]))


def segment_clips(
    event: VideoFetched,
    store: Store,
    settings: Settings,
    on_progress: Callable[[float], None] = lambda _: None,
) -> list[ClipsSegmented]:
    """`on_progress` hears the share of the video that has been read."""
    with (
        video_file(event.video, store) as path,
        VideoReader(path, settings.limits) as video,
        tempfile.TemporaryFile() as file,
    ):
        spool = SampleSpool(file)
        segmentation = segment_video(
            video,
            settings.segmenter,
            on_sample=lambda picked: spool.add(sample_frame(video, *picked)),
            on_progress=lambda time_us: on_progress(
                time_us / max(video.stated_duration_us, time_us, 1)
            ),
        )
        footage = Footage(media=video.media(), segmentation=segmentation)
        for segment in segmentation.segments:
            if segment.end_us - segment.start_us >= to_us(settings.segmenter.min_clip_seconds):
                clip = clip_of(event.video.id, segment)
                save(store, keys.samples(clip.id), Samples(samples=spool.within(segment)))
                footage.clips.append(clip)
                on_progress(1.0)
    return [ClipsSegmented(video=event.video, footage=footage)]


def clip_of(video_id: str, segment: Segment) -> Clip:
    clip = Clip(id=clip_id(video_id, segment.start_us, segment.end_us), segment=segment)
    if segment.camera == "graphic":
        clip.drop_reason = DropReason.GRAPHIC
    elif segment.camera == "moving":
        clip.drop_reason, clip.drop_score = DropReason.MOVING_CAMERA, segment.camera_motion
    return clip
