"""Whether a video is worth downloading, from `features.summarise` of its thumbnails."""

import torch
from torch import Tensor, nn

from vlogmine_core.features import SUMMARY_FIGURES
from vlogmine_trainer.fitting.prompts import Prompts
from vlogmine_trainer.fitting.table import Frames
from vlogmine_trainer.heads.head import Head
from vlogmine_trainer.heads.layers import PromptVote


class Thumbnails(Head):
    """Linear in what the prompts say of the mean feature, and in the summary's figures."""

    name = "thumbnails"
    learning_rate = 0.1

    def __init__(self, prompts: Prompts) -> None:
        super().__init__(prompts)
        self.vote = PromptVote.between(prompts.handling_and_idle())
        self.vote.requires_grad_(False)
        self.weights = nn.Parameter(torch.zeros(SUMMARY_FIGURES + 1, 1))
        self.bias = nn.Parameter(torch.zeros(()))

    def opinions(self, frames: Frames) -> list[Tensor]:
        votes = self.vote(frames.pooled)
        figures = frames.motion.flatten(1)[:, :SUMMARY_FIGURES]
        prompted = (votes[:, :1] - votes[:, 1:]) / 10  # about as wide as the figures
        return [torch.cat([figures, prompted], dim=1) @ self.weights + self.bias]

    def penalty(self) -> Tensor:
        return 1e-3 * self.weights.square().sum()
