"""Whether hands are handling something indoors: the clip filter."""

import torch
from torch import Tensor, nn

from vlogmine_trainer.fitting.prompts import Prompts
from vlogmine_trainer.fitting.table import Frames
from vlogmine_trainer.heads.head import Head
from vlogmine_trainer.heads.layers import Correction, HandReader, PromptVote


class Interaction(Head):
    """The prompts know many kinds of footage, and the hand reader sees the contact itself."""

    name = "interaction"
    reads_patches = True
    steps = 900
    batch_size = 32

    def __init__(self, prompts: Prompts) -> None:
        super().__init__(prompts)
        self.vote = PromptVote.between(prompts.handling_and_idle())
        self.gain = nn.Parameter(torch.ones(()))
        self.correction = Correction(1, stiffness=1e-4)
        self.reader = HandReader(1)

    def opinions(self, frames: Frames) -> list[Tensor]:
        return [self._overall(frames), self.reader(frames.patches)[0]]

    def loss(self, frames: Frames, targets: Tensor, hints: Tensor | None = None) -> Tensor:
        logits, found = self.reader(frames.patches)
        errors = self.error(self._overall(frames), targets) + self.error(logits, targets)
        return errors + self.reader.miss(found, hints) + self.correction.penalty()

    def _overall(self, frames: Frames) -> Tensor:
        votes = self.vote(frames.pooled)
        logits: Tensor = self.gain * (votes[:, :1] - votes[:, 1:]) + self.correction(frames.pooled)
        return logits
