"""How far the nearest thing is, in Hall's proxemic zones."""

from torch import Tensor

from vlogmine_core.vocabulary import DISTANCES
from vlogmine_trainer.fitting.prompts import Prompts
from vlogmine_trainer.fitting.table import Frames
from vlogmine_trainer.heads.head import Head
from vlogmine_trainer.heads.layers import Correction


class Distance(Head):
    name = "distance"
    learning_rate = 0.1

    def __init__(self, prompts: Prompts) -> None:
        super().__init__(prompts)
        self.linear = Correction(len(DISTANCES), stiffness=3e-5)

    def opinions(self, frames: Frames) -> list[Tensor]:
        return [self.linear(frames.pooled)]

    def penalty(self) -> Tensor:
        return self.linear.penalty()
