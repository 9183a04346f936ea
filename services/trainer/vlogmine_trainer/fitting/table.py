"""Labelled features, in the form that fitting draws batches from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from vlogmine_core.features import PATCH_STEP, FrameFeatures, head_inputs

CHUNK = 256


def in_chunks(
    frames: Sequence[FrameFeatures], size: int = CHUNK
) -> Iterator[Sequence[FrameFeatures]]:
    return (frames[at : at + size] for at in range(0, len(frames), size))


class Frames(NamedTuple):
    """What a head reads, with a row for each frame."""

    pooled: Tensor
    patches: Tensor
    motion: Tensor

    @classmethod
    def from_stored(cls, pooled: Tensor, patches: Tensor, motion: Tensor) -> Self:
        return cls(pooled.float(), patches.float() * PATCH_STEP, motion.float())

    @classmethod
    def of(cls, frames: Sequence[FrameFeatures], patches: bool = True) -> Self:
        """Unpacking the patches is most of the work, and most heads do not read them."""
        if patches:
            return cls.from_stored(*map(torch.from_numpy, head_inputs(frames).values()))
        pooled = torch.from_numpy(np.stack([frame.pooled for frame in frames]))
        motion = torch.from_numpy(np.stack([frame.motion for frame in frames]))
        return cls.from_stored(pooled, torch.empty(0), motion)


@dataclass(frozen=True, eq=False)
class Table:
    """A row for each frame. A clip's frames share its answer, and its weight."""

    frames: Sequence[FrameFeatures]
    targets: Tensor  # frames x classes; NaN is unknown, and is left out of the loss
    weights: Tensor  # add up to about the number of independent items
    hands: Tensor | None = None  # frames x (any hand, a touching hand) x the patch grid, or NaN

    def joined(self, other: "Table") -> "Table":
        return replace(
            self,
            frames=[*self.frames, *other.frames],
            targets=torch.cat([self.targets, other.targets]),
            weights=torch.cat([self.weights, other.weights]),
        )
