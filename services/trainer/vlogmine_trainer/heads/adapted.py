"""A shipped head, and on top of it what a workspace's own labels add."""

from typing import Self

import torch
from torch import Tensor, nn

from vlogmine_trainer.fitting.table import Frames, Table, in_chunks
from vlogmine_trainer.heads.head import Head
from vlogmine_trainer.heads.layers import Correction, HandReader, MotionStream

MIN_LABELS = 3.0  # for a class, and as many against it
MIN_ITEMS_FOR_PATCHES = 100
SPREAD = 100.0  # the variance of a weight before any label is seen


class Adapted(Head):
    """It starts as the head under it, which stays frozen, and moves as far as the labels push."""

    learnt: Tensor
    centre: Tensor
    steps = 300

    def __init__(self, base: Head, table: Table, euclidean: bool = False) -> None:
        nn.Module.__init__(self)
        self.base = base.requires_grad_(False)
        self.name, self.reads_patches, self.euclidean = base.name, base.reads_patches, euclidean
        classes, items = table.targets.shape[1], float(table.weights.sum())
        chosen, spurned = (
            table.weights @ side.nan_to_num() for side in (table.targets, 1 - table.targets)
        )
        # A class with too few labels keeps what its prompt says.
        self.register_buffer(
            "learnt", (torch.minimum(chosen, spurned) >= MIN_LABELS - 1e-3).float()
        )
        some = table.frames[:: 1 + len(table.frames) // 2000]
        self.register_buffer("centre", Frames.of(some, patches=False).pooled.mean(dim=0))
        self.doubt = nn.Parameter(torch.zeros(classes))  # in the head under it
        self.correction = Correction(classes, stiffness=1 / (2 * SPREAD * items))
        self.motion = MotionStream(classes) if base.reads_motion else None
        self.reader = None
        self.learning_rate = 0.15
        self.batch_size = min(40 if base.reads_patches else 256, 2 * len(table.frames))
        if base.reads_patches and items >= MIN_ITEMS_FOR_PATCHES:
            self.reader = HandReader(classes, width=32)
        self._items = items

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.base.eval()
        return self

    def opinions(self, frames: Frames) -> list[Tensor]:
        return [self._corrected(self.base.logits(frames), frames)]

    def loss_reads_patches(self) -> bool:
        return self.reader is not None

    @torch.no_grad()
    def hints(self, table: Table, drawn: Tensor) -> Tensor:
        """The frozen head's logits, once for each frame however often it is drawn."""
        rows, logits = torch.unique(drawn), torch.zeros_like(table.targets)
        parts = in_chunks([table.frames[row] for row in rows.tolist()], self.batch_size)
        logits[rows] = torch.cat(
            [self.base.logits(Frames.of(p, self.reads_patches)) for p in parts]
        )
        return logits

    def loss(self, frames: Frames, targets: Tensor, hints: Tensor | None = None) -> Tensor:
        assert hints is not None
        return self.error(self._corrected(hints, frames), targets, self.euclidean) + self.penalty()

    def _corrected(self, shipped: Tensor, frames: Frames) -> Tensor:
        change = self.correction(frames.pooled - self.centre) - self.doubt.clamp(max=1) * shipped
        if self.motion:
            change = change + self.motion(frames.motion)
        if self.reader:
            change = change + self.reader(frames.patches)[0]
        logits: Tensor = shipped + self.learnt * change
        return logits

    def penalty(self) -> Tensor:
        motion = self.motion.decide.square().sum() if self.motion else 0
        return self.correction.penalty() + (self.doubt.square().sum() + motion) / self._items
