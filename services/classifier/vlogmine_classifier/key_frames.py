"""Chooses the samples of a clip that are worth encoding, which is most of what mining costs."""

from collections.abc import Sequence

import cv2
import numpy as np

from vlogmine_core.features import GRID_SIDE, Floats
from vlogmine_core.stored_pb2 import Sample
from vlogmine_core.video.samples import picture_of

CELL_SIDE = 4  # thumbnail pixels to a side of one of the encoder's patches
MIN_CHANGE = 12.0  # of 255, in the patch that changed most


def key_frames(samples: Sequence[Sample]) -> list[Sample]:
    """The samples, less those that look like the key frame before them."""
    if len(samples) < 2:
        return list(samples)
    chosen: list[Sample] = []
    last = None
    for sample in samples:
        thumbnail = _thumbnail(sample)
        if last is None or _change(last, thumbnail) >= MIN_CHANGE:
            chosen.append(sample)
            last = thumbnail
    return chosen


def _thumbnail(sample: Sample) -> Floats:
    size = (GRID_SIDE * CELL_SIDE,) * 2
    return cv2.resize(picture_of(sample), size, interpolation=cv2.INTER_AREA).astype(np.float32)


def _change(before: Floats, after: Floats) -> float:
    """By patch, since a hand across the room is too small to move the whole picture's mean."""
    cells = np.abs(after - before).reshape(GRID_SIDE, CELL_SIDE, GRID_SIDE, -1)
    return float(cells.mean(axis=(1, 3)).max())
