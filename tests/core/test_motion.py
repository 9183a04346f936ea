import numpy as np
import pytest

from tests.videos import backdrop, write_video
from vlogmine_core.settings import Limits
from vlogmine_core.video.motion import motion_of
from vlogmine_core.video.samples import sample_file


@pytest.mark.parametrize(("right", "down"), [(0, 0), (2, 0), (-2, 0), (0, 1)])
def test_a_sample_knows_how_its_picture_moves(tmp_path, right, down):
    pictures = (np.roll(backdrop(1), (down * n, right * n), (0, 1)) for n in range(60))
    samples = list(sample_file(write_video(tmp_path / "a.mp4", pictures), Limits()))
    assert len(samples) == 2
    for sample in samples:
        speed = np.median(motion_of(sample.motion), axis=(0, 1))
        assert speed == pytest.approx((30 * right / 320, 30 * down / 180), abs=0.03)


@pytest.mark.parametrize(("degrees", "direction"), [(90, (0, -1)), (180, (-1, 0)), (270, (0, 1))])
def test_motion_is_that_of_the_upright_picture_between_its_bars(tmp_path, degrees, direction):
    bars = ((0, 0), (80, 80), (0, 0))
    pictures = (np.pad(np.roll(backdrop(1), 2 * n, 1), bars) for n in range(20))
    path = write_video(
        tmp_path / "a.mp4", pictures, prepare=lambda stream: stream.set_display_rotation(degrees)
    )
    [sample] = sample_file(path, Limits())
    speed = np.median(motion_of(sample.motion), axis=(0, 1))
    assert speed == pytest.approx(np.multiply(direction, 30 * 2 / 320), abs=0.03)
