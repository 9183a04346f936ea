"""What is taken from a file that is labelled as one clip."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from vlogmine_core.settings import Limits
from vlogmine_core.stored_pb2 import Sample
from vlogmine_core.video.dense import dense_samples
from vlogmine_core.video.reader import VideoReader
from vlogmine_core.video.samples import sample_file
from vlogmine_core.video.suffixes import IMAGE_SUFFIXES


class Sampled(NamedTuple):
    usual: Sequence[Sample]
    dense: Sequence[Sample] = ()
    duration_us: int = 0  # known only after the dense pass, which reads every frame


def sample_clip(
    path: Path, limits: Limits, dense: bool, on_progress: Callable[[int], None]
) -> Sampled:
    usual = list(sample_file(path, limits, on_progress))
    if not dense or path.suffix.lower() in IMAGE_SUFFIXES:
        return Sampled(usual)
    with VideoReader(path, limits) as video:
        [samples] = dense_samples(video, [(0, sys.maxsize)], on_progress)
        return Sampled(usual, samples, video.duration_us)
