"""What the encoder makes of a frame, in the one form that is stored and that every head reads."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from vlogmine_core.errors import InputError
from vlogmine_core.storage.store import Store, load
from vlogmine_core.stored_pb2 import Bars, EncodedFrame, Features, Sample
from vlogmine_core.video.motion import MOTION_SHAPE, Motion, motion_of
from vlogmine_core.video.picture import Picture
from vlogmine_core.video.samples import picture_of

IMAGE_SIDE = 224
POOLED_WIDTH = 768
GRID_SIDE = 14
PATCH_WIDTH = 192
PATCH_SOURCE = "encoder.layers.10.layer_norm1"  # shows hands better than the last layer does
PATCH_SHAPE = (GRID_SIDE, GRID_SIDE, PATCH_WIDTH)
# The channels have about unit variance. Many of them in four bits tell more than few in eight.
PATCH_STEP, PATCH_LEVELS = 0.4, 7
SUMMARY_FIGURES = 5
USUAL_APART = 0.6  # between two frames of one video; a lone thumbnail gets this

Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class FrameFeatures:
    pooled: NDArray[np.float16]  # of unit length, comparable with the encoder's text embeddings
    nibbles: NDArray[np.uint8]  # the patch grid; a byte holds a channel of each half
    motion: Motion
    bars: Bars | None = None  # unknown in the features of version 0.1

    @classmethod
    def compress(
        cls, pooled: Floats, patches: Floats, motion: bytes = b"", bars: Bars | None = None
    ) -> Self:
        steps = np.rint(patches / PATCH_STEP).clip(-PATCH_LEVELS, PATCH_LEVELS) + PATCH_LEVELS
        high, low = np.split(steps.reshape(PATCH_SHAPE).astype(np.uint8), 2, axis=-1)
        vector = pooled.reshape(POOLED_WIDTH).astype(np.float16)
        return cls(vector, 16 * high + low, motion_of(motion), bars)

    @classmethod
    def blank(cls) -> Self:
        return cls.compress(np.zeros(POOLED_WIDTH, np.float32), np.zeros(PATCH_SHAPE, np.float32))

    @property
    def patches(self) -> NDArray[np.int8]:
        """Rows x columns x principal components, in PATCH_STEPs."""
        halves = np.concatenate([self.nibbles >> 4, self.nibbles & 15], axis=-1)
        return halves.view(np.int8) - np.int8(PATCH_LEVELS)

    @classmethod
    def unpack(cls, frame: EncodedFrame) -> Self:
        try:
            return cls(
                np.frombuffer(frame.pooled, "<f2").reshape(POOLED_WIDTH),
                np.frombuffer(frame.patches, np.uint8).reshape(*PATCH_SHAPE[:2], PATCH_WIDTH // 2),
                motion_of(frame.motion),
                bars_of(frame),
            )
        except ValueError as error:
            raise InputError(f"not the features of a frame: {error}") from error

    def pack(self, time_us: int = 0) -> EncodedFrame:
        return EncodedFrame(
            time_us=time_us,
            pooled=self.pooled.astype("<f2").tobytes(),
            patches=self.nibbles.tobytes(),
            motion=self.motion.astype("<f2").tobytes(),
            bars=self.bars,
        )


def bars_of(frame: Sample | EncodedFrame) -> Bars | None:
    """A copy, which does not keep the whole message in memory."""
    return Bars(across=frame.bars.across, down=frame.bars.down) if frame.HasField("bars") else None


def encoder_input(sample: Sample) -> Picture:
    """The whole picture squeezed into a square, as the encoder was trained."""
    size = (IMAGE_SIDE, IMAGE_SIDE)
    return np.asarray(cv2.resize(picture_of(sample), size, interpolation=cv2.INTER_AREA), np.uint8)


def head_inputs(frames: Sequence[FrameFeatures]) -> dict[str, NDArray[Any]]:
    """The named inputs of every head, as they are stored, with a row for each frame."""
    return {
        "pooled": np.stack([frame.pooled for frame in frames]),
        "patches": np.stack([frame.patches for frame in frames]),
        "motion": np.stack([frame.motion for frame in frames]),
    }


def summarise(thumbnails: Sequence[FrameFeatures], interaction: Floats) -> FrameFeatures:
    """A video's thumbnails as the one frame that their head reads: the mean feature.

    In the place of its motion stand the least, mean and greatest distance between them, and the
    mean and greatest of their `interaction` scores.
    """
    pooled = np.stack([frame.pooled for frame in thumbnails]).astype(np.float32)
    apart = np.array(
        [float(np.linalg.norm(a - b)) for a, b in combinations(pooled, 2)] or [USUAL_APART]
    )
    figures = np.zeros(MOTION_SHAPE, np.float16)
    figures.flat[:SUMMARY_FIGURES] = (
        apart.min(),
        apart.mean(),
        apart.max(),
        interaction.mean(),
        interaction.max(),
    )
    mean = pooled.mean(axis=0).astype(np.float16)
    return FrameFeatures(mean, thumbnails[0].nibbles, figures)


def frames_of(features: Features) -> dict[int, FrameFeatures]:
    """By time."""
    return {frame.time_us: FrameFeatures.unpack(frame) for frame in features.frames}


def load_features(store: Store, key: str, encoder_variant: str) -> Features:
    """Without frames where there are none, or where another variant of the encoder made them."""
    # Up to version 0.2 a GPU ran in fp32, whose features differ from fp16's only by rounding.
    earlier = encoder_variant.replace("-fp16-", "-fp32-")
    stored = Features()
    for place in dict.fromkeys([key, key.replace(encoder_variant, earlier)]):
        with suppress(KeyError):
            stored = load(store, place, Features)
            break
    if stored.encoder_variant not in (encoder_variant, earlier):
        stored.ClearField("frames")
    stored.encoder_variant = encoder_variant
    return stored
