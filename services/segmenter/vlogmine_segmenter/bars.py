"""Crops black bars, whose sharp, still edges would outvote the picture between them."""

from collections.abc import Sequence
from functools import reduce

import cv2
import numpy as np

from vlogmine_core.video.grey import HEIGHT, WIDTH
from vlogmine_core.video.picture import between_bars
from vlogmine_segmenter.scan import Thumbnail

BAR_LEVEL = 28  # video's black is 16
MIN_BAR = 4
MIN_LIT_SHARE = 0.7  # less is a title on black, or a dark room
STRIDE = 8

Crop = tuple[slice, slice] | None


def find_crop(thumbnails: Sequence[Thumbnail]) -> Crop:
    """One for all, since a change of crop would look like an edit."""
    brightest = reduce(np.maximum, (each.pixels for each in thumbnails[::STRIDE]))
    lit = brightest > BAR_LEVEL
    inside = between_bars(lit)
    top, left = (side.start or 0 for side in inside)
    if max(top, left) < MIN_BAR or lit[inside].mean() < MIN_LIT_SHARE:
        return None
    # One more on each side, for the line in which bar and picture blend.
    return slice(top + 1, -top - 1), slice(left + 1, -left - 1)


def cropped(thumbnails: Sequence[Thumbnail], crop: Crop) -> Sequence[Thumbnail]:
    if crop is None:
        return thumbnails
    return [
        each._replace(pixels=np.asarray(cv2.resize(each.pixels[crop], (WIDTH, HEIGHT)), np.uint8))
        for each in thumbnails
    ]
