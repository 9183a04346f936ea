"""Real frames for the encoder and its server."""

from collections.abc import Generator
from contextlib import closing
from itertools import islice
from math import ceil
from pathlib import Path

from benchmarks.rows import Bench
from vlogmine_core.settings import Limits
from vlogmine_core.stored_pb2 import Sample
from vlogmine_core.times import SECOND
from vlogmine_core.video.reader import VideoReader
from vlogmine_core.video.samples import UNCROPPED_LONG_SIDE, sample_picture, spread
from vlogmine_core.video.suffixes import VIDEO_SUFFIXES


def unseen_frames(bench: Bench, count: int) -> list[Sample]:
    """Of the videos and the test clips, at whole seconds. The calibration saw half seconds."""
    clips = sorted(p for p in bench.data.glob("clips/*") if p.suffix in VIDEO_SUFFIXES)
    videos = spread([*bench.videos, *clips], count)
    frames: list[Sample] = []
    for video in videos:
        with closing(_each_second(video)) as found:
            frames += islice(found, ceil(count / len(videos)))
    return frames[:count]


def _each_second(path: Path) -> Generator[Sample, None, None]:
    due_us = SECOND
    with VideoReader(path, Limits()) as video:
        for time_us, frame in video.frames(wanted=lambda _: False):
            if time_us >= due_us:
                yield sample_picture(time_us, video.picture(frame, UNCROPPED_LONG_SIDE))
                due_us = (time_us // SECOND + 1) * SECOND
