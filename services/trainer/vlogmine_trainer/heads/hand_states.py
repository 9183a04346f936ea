"""How many hands show and how many touch something. Only the patch grid can tell."""

from torch import Tensor

from vlogmine_core.vocabulary import HAND_STATES
from vlogmine_trainer.fitting.prompts import Prompts
from vlogmine_trainer.fitting.table import Frames
from vlogmine_trainer.heads.head import Head
from vlogmine_trainer.heads.layers import HandReader


class HandStates(Head):
    name = "hand_states"
    reads_patches = True
    steps = 1500
    batch_size = 32

    def __init__(self, prompts: Prompts) -> None:
        super().__init__(prompts)
        self.reader = HandReader(len(HAND_STATES))

    def opinions(self, frames: Frames) -> list[Tensor]:
        return [self.reader(frames.patches)[0]]

    def loss(self, frames: Frames, targets: Tensor, hints: Tensor | None = None) -> Tensor:
        logits, found = self.reader(frames.patches)
        return self.error(logits, targets) + self.reader.miss(found, hints)
