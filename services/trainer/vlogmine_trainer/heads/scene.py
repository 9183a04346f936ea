"""The kind of room."""

from torch import Tensor

from vlogmine_core.vocabulary import SCENES
from vlogmine_trainer.fitting.prompts import Prompts
from vlogmine_trainer.fitting.table import Frames
from vlogmine_trainer.heads.head import Head
from vlogmine_trainer.heads.layers import Correction, PromptVote


class Scene(Head):
    name = "scene"

    def __init__(self, prompts: Prompts) -> None:
        super().__init__(prompts)
        phrases, templates = prompts.texts["scene"], prompts.texts["scene_templates"]
        self.vote = PromptVote.between([prompts.embed(phrases[s], templates) for s in SCENES])
        self.correction = Correction(len(SCENES), stiffness=0.05)

    def add_class(self, prompts: Tensor) -> None:
        self.vote.add_class(prompts, exclusive=True)
        self.correction.add_class()

    def opinions(self, frames: Frames) -> list[Tensor]:
        return [self.vote(frames.pooled) + self.correction(frames.pooled)]

    def penalty(self) -> Tensor:
        return self.correction.penalty()
