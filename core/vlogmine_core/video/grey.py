"""Small grey pictures, read straight from a frame's luma: far cheaper than scaling in colour."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from av import VideoFormat, VideoFrame
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]

WIDTH, HEIGHT = 320, 180


def shrink(frame: VideoFrame, scaler: VideoReformatter) -> Pixels:
    """WIDTH by HEIGHT; or, of a frame that is stored taller than wide, HEIGHT by WIDTH."""
    if not (bits := _luma_bits(frame.format.name)):
        frame, bits = scaler.reformat(frame, format="yuv420p", threads=1), 8
    plane = frame.planes[0]
    samples = np.frombuffer(memoryview(plane), "u1" if bits == 8 else "<u2")
    luma = samples.reshape(plane.height, -1)[:, : plane.width]
    width, height = (HEIGHT, WIDTH) if plane.height > plane.width else (WIDTH, HEIGHT)
    if frame.interlaced_frame:  # its two fields are two moments, with a cut between at times
        luma = luma[::2]
    # Averaging every pixel would cost half as much as decoding them, so take two rows a cell.
    if (stride := len(luma) // (2 * height)) > 2:
        rows = cv2.blur(halve(luma[::stride]), (stride | 1, 1))
        if rows.shape == (height, 3 * width):  # 1080p: what `resize` gives, in a fifth of the time
            small = cv2.extractChannel(rows.reshape(height, width, 3), 1)
        else:
            small = cv2.resize(rows, (width, height))
    else:
        small = halve(cv2.resize(luma, (2 * width, 2 * height)))
    return np.asarray(cv2.convertScaleAbs(small, alpha=2.0 ** (8 - bits)) if bits > 8 else small)


def halve(pixels: NDArray[Any], into: NDArray[Any] | None = None) -> NDArray[Any]:
    return cv2.resize(pixels, None, into, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


@cache
def _luma_bits(name: str) -> int:
    """0 unless the first plane can be read as it is."""
    bits = VideoFormat(name).components[0].bits
    is_planar = name.startswith(("yuv", "nv", "gray")) and not name.endswith("be") and bits <= 16
    return bits if is_planar else 0
