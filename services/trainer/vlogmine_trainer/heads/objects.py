"""Which objects are touched, given that something is."""

import torch
from torch import Tensor, nn

from vlogmine_core.vocabulary import OBJECTS
from vlogmine_trainer.fitting.prompts import Prompts
from vlogmine_trainer.fitting.table import Frames
from vlogmine_trainer.heads.head import Head
from vlogmine_trainer.heads.layers import Correction, PromptVote


class Objects(Head):
    """All objects share the prompts' gains, so one without labels is served as well as any."""

    name = "objects"

    def __init__(self, prompts: Prompts) -> None:
        super().__init__(prompts)
        phrases, templates = prompts.texts["objects"], prompts.texts["object_templates"]
        self.by_name = PromptVote.between([prompts.embed(phrases[o], templates) for o in OBJECTS])
        involved = [[name in each.objects for name in OBJECTS] for each in prompts.activities]
        self.by_activity = PromptVote(prompts.embed_activities(), torch.tensor(involved).float())
        self.gains = nn.Parameter(torch.full((2,), 0.5))
        self.bias = nn.Parameter(torch.zeros(()))
        self.correction = Correction(len(OBJECTS), stiffness=0.03)

    def add_class(self, prompts: Tensor) -> None:
        self.by_name.add_class(prompts)
        self.by_activity.add_class(prompts)
        self.correction.add_class()

    def opinions(self, frames: Frames) -> list[Tensor]:
        by_name, by_activity = self.by_name(frames.pooled), self.by_activity(frames.pooled)
        prompted = self.gains[0] * by_name + self.gains[1] * by_activity + self.bias
        return [prompted + self.correction(frames.pooled)]

    def penalty(self) -> Tensor:
        return self.correction.penalty()
