"""Turns a decoded frame into the picture that a person sees."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import cv2
import numpy as np
from av import VideoFrame
from av.sidedata.sidedata import Type as SideData
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

Picture = NDArray[np.uint8]  # height x width x RGB

PQ, HLG = 16, 18  # transfer characteristics, as ITU-T H.273 numbers them
SDR_WHITE_NITS = 203
BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
BAR_LEVEL = 14


@dataclass(frozen=True)
class Geometry:
    """The size at which a player shows frames, and how it turns them to get there."""

    width: int
    height: int
    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def of(cls, frame: VideoFrame, pixel_aspect: Fraction | None) -> Self:
        width = round(frame.width * (pixel_aspect or 1))
        matrix = frame.side_data.get(SideData.DISPLAYMATRIX)
        if matrix is None:
            return cls(width, frame.height)
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            return cls(frame.height, width, transpose=True, flip_x=c < 0, flip_y=b < 0)
        return cls(width, frame.height, flip_x=a < 0, flip_y=d < 0)

    def upright(self, pixels: NDArray[Any]) -> NDArray[np.uint8]:
        turned = pixels.swapaxes(0, 1) if self.transpose else pixels
        flipped = turned[:: -1 if self.flip_y else 1, :: -1 if self.flip_x else 1]
        return np.ascontiguousarray(flipped, np.uint8)


def fit(width: int, height: int, long_side: int) -> tuple[int, int]:
    scale = min(1.0, long_side / max(width, height))
    return max(2, round(width * scale)), max(2, round(height * scale))


def to_picture(
    frame: VideoFrame, geometry: Geometry, long_side: int, scaler: VideoReformatter
) -> Picture:
    """Upright, with square pixels, progressive and in standard range; never enlarged."""
    width, height = fit(geometry.width, geometry.height, long_side)
    if geometry.transpose:
        width, height = height, width
    rows = frame.height if frame.interlaced_frame else height
    hdr = frame.color_trc in (PQ, HLG)
    pixels: NDArray[Any] = scaler.reformat(
        frame, width, rows, "rgb48le" if hdr else "rgb24", interpolation="AREA", threads=1
    ).to_ndarray()
    if frame.interlaced_frame:
        # FFmpeg scales each field apart, so blend them here to remove the combing.
        blended = cv2.resize(pixels, (width, min(height, rows // 2)), interpolation=cv2.INTER_AREA)
        pixels = cv2.resize(blended, (width, height))
    if hdr:
        pixels = _tone_map(pixels / np.float32(65535), frame.color_trc)
    return geometry.upright(pixels)


def inside_bars(picture: Picture) -> tuple[slice, slice]:
    """Leaves out letterbox and pillarbox bars. They come in pairs, which a dark corner does not."""
    return between_bars(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) > BAR_LEVEL)


def between_bars(lit: NDArray[np.bool_]) -> tuple[slice, slice]:
    """The same, from the pixels that are not black."""
    return _between_bars(lit.mean(axis=1)), _between_bars(lit.mean(axis=0))


def _between_bars(lit_share: NDArray[np.float64]) -> slice:
    lit = lit_share > 0.02
    bar = int(min(lit.argmax(), lit[::-1].argmax()))
    return slice(bar, len(lit) - bar) if bar < 0.4 * len(lit) else slice(None)


def _tone_map(signal: NDArray[np.float32], transfer: int) -> Picture:
    """BT.2100 to BT.709, with highlights rolled off rather than clipped."""
    if transfer == PQ:
        power = signal ** (1 / 78.84375)
        ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
        nits = 10_000 * ratio ** (1 / 0.1593017578125)
    else:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, upper) ** 1.2
    light = np.maximum(nits / SDR_WHITE_NITS @ BT2020_TO_BT709.T, 0)
    rolled = np.where(light < 0.5, light, 1 - 0.25 / np.maximum(light, 0.5))
    return np.asarray(255 * rolled ** (1 / 2.4) + 0.5).astype(np.uint8)
