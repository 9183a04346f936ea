"""How a picture moves: the models' second stream, beside its appearance."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vlogmine_core.times import to_seconds
from vlogmine_core.video.grey import Pixels

SIDE = 112
# Rows, columns, and the speed to the right and down, in widths and heights of the picture a second.
MOTION_SHAPE = (14, 14, 2)
MAX_GAP_US = 300_000  # frames that are further apart cannot be matched

Motion = NDArray[np.float16]


def measure_motion(picture: Pixels, other: Pixels, gap_us: int) -> bytes:
    """`other` is shown `gap_us` after the picture, or before it if that is negative."""
    first, second = (
        cv2.resize(each, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for each in (picture, other)
    )
    flow = _estimator().calc(first, second, None)
    cells = cv2.resize(flow, MOTION_SHAPE[:2], interpolation=cv2.INTER_AREA)
    return np.asarray((cells / SIDE / to_seconds(gap_us)).clip(-100, 100), "<f2").tobytes()


def motion_of(stored: bytes) -> Motion:
    """What has no motion, such as an image, stands still."""
    if not stored:
        return np.zeros(MOTION_SHAPE, np.float16)
    return np.frombuffer(stored, "<f2").reshape(MOTION_SHAPE)


@cache
def _estimator() -> Any:
    estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    estimator.setFinestScale(1)
    return estimator
