"""The hand state some frames ahead."""

import torch
from torch import Tensor, nn

from vlogmine_core.vocabulary import HAND_STATES, STATE_OFFSETS
from vlogmine_trainer.fitting.prompts import Prompts
from vlogmine_trainer.fitting.table import Frames
from vlogmine_trainer.heads.forecast import Forecast
from vlogmine_trainer.heads.hand_states import HandStates
from vlogmine_trainer.heads.layers import paced

SHAPE = (-1, len(STATE_OFFSETS), len(HAND_STATES))
STIFFNESS = 0.05


class FutureStates(Forecast):
    """It starts as "nothing changes", and learns which states last, at rest and in motion."""

    name = "future_states"
    of = HandStates
    offsets = STATE_OFFSETS
    steps = 300
    batch_size = 64

    def __init__(self, prompts: Prompts) -> None:
        super().__init__(prompts)
        self.doubt = nn.Parameter(torch.zeros(SHAPE[1], 1))
        self.change = nn.Parameter(torch.zeros(2 * SHAPE[2], SHAPE[1] * SHAPE[2]))

    def opinions(self, frames: Frames) -> list[Tensor]:
        now = self.present.logits(frames).log_softmax(dim=1)
        speed = paced(frames.motion)[..., 2].amax(dim=(1, 2))[:, None]
        change = torch.cat([now.exp(), now.exp() * speed], dim=1) @ self.change
        return [(now[:, None] * (1 - self.doubt)).flatten(1) + change]

    def probabilities(self, logits: Tensor) -> Tensor:
        return logits.view(SHAPE).softmax(dim=2).flatten(1)

    def loss(self, frames: Frames, targets: Tensor, hints: Tensor | None = None) -> Tensor:
        surprise = -self.logits(frames).view(SHAPE).log_softmax(dim=2).flatten(1)
        error = (surprise * targets.nan_to_num()).sum(dim=1).mean()
        return error + STIFFNESS * self.change.square().sum()
