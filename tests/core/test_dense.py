from itertools import pairwise

import pytest

from tests.videos import shot, write_video
from vlogmine_core.settings import Limits
from vlogmine_core.video.dense import dense_samples
from vlogmine_core.video.reader import VideoReader


def times_of(path, spans):
    with VideoReader(path, Limits()) as video:
        found = dense_samples(video, spans, lambda _: None)
        return [[sample.time_us for sample in samples] for samples in found]


@pytest.mark.parametrize("fps", [10, 25, 30, 60])
def test_each_span_is_seen_five_times_a_second(tmp_path, fps):
    path = write_video(tmp_path / "a.mp4", shot(1, 3 * fps, 96, 64), fps)
    spans = [(0, 1_250_000), (1_250_000, 2_000_000), (2_400_000, 3_000_000)]
    for (start, end), times in zip(spans, times_of(path, spans), strict=True):
        assert start <= times[0] and times[-1] < end
        assert max(b - a for a, b in pairwise([start, *times, end])) <= 200_000 + 1e6 / fps / 2


def test_a_span_too_short_for_the_grid_gets_a_frame_and_one_past_the_end_none(tmp_path):
    path = write_video(tmp_path / "a.mp4", shot(1, 2, 96, 64))
    assert times_of(path, [(0, 70_000), (10**6, 2 * 10**6)]) == [[0], []]
