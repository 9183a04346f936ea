"""Whether the camera sees what the person who acts sees."""

from torch import Tensor

from vlogmine_core.vocabulary import VIEWS
from vlogmine_trainer.fitting.prompts import Prompts
from vlogmine_trainer.fitting.table import Frames
from vlogmine_trainer.heads.head import Head
from vlogmine_trainer.heads.layers import Correction, PromptVote


class View(Head):
    name = "view"
    balanced = True

    def __init__(self, prompts: Prompts) -> None:
        super().__init__(prompts)
        self.vote = PromptVote.between([prompts.embed(prompts.texts["view"][v]) for v in VIEWS])
        self.correction = Correction(len(VIEWS), stiffness=3e-5)

    def opinions(self, frames: Frames) -> list[Tensor]:
        return [self.vote(frames.pooled) + self.correction(frames.pooled)]

    def penalty(self) -> Tensor:
        return self.correction.penalty()
