import numpy as np
import pytest

from tests.videos import backdrop
from vlogmine_classifier.key_frames import key_frames
from vlogmine_core.video.samples import sample_picture


def chosen(pictures):
    samples = [sample_picture(index, picture) for index, picture in enumerate(pictures)]
    return [sample.time_us for sample in key_frames(samples)]


@pytest.mark.parametrize("count", [1, 2, 6])
def test_every_sample_of_a_lively_clip(count):
    assert chosen(map(backdrop, range(count))) == list(range(count))


def test_noise_is_no_change():
    noise = np.random.default_rng(0).normal(0, 4, (10, 180, 320, 3))
    assert len(chosen((backdrop(0) + noise).clip(0, 255).astype(np.uint8))) == 1


def test_a_small_thing_that_moves_is_a_change():
    pictures = [backdrop(0) for _ in range(6)]
    for index, picture in enumerate(pictures):
        picture[80:96, 40 * index : 40 * index + 16] = 255
    assert chosen(pictures) == list(range(6))
