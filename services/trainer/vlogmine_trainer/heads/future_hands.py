"""Where the hands will be some frames ahead: the network of the VLOG paper's appendix B.3."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vlogmine_core.boxes import SCORE
from vlogmine_core.features import PATCH_WIDTH
from vlogmine_core.vocabulary import BOX_FIELDS, HAND_SLOTS, MAP_OFFSETS, MAP_SIDE
from vlogmine_trainer.heads.forecast import Forecast
from vlogmine_trainer.heads.hands import Hands
from vlogmine_trainer.heads.layers import paced
from vlogmine_trainer.prompts import Prompts
from vlogmine_trainer.table import Frames

SURE = 0.5  # the score from which a box counts as a hand
LOOKS = 4  # channels of appearance; with more, a few hours of video are learnt by heart


def covered(boxes: Tensor) -> tuple[Tensor, Tensor]:
    """From the `hands` head's columns, the share of each cell that each slot covers; its score."""
    slots = boxes.view(-1, HAND_SLOTS, len(BOX_FIELDS))
    starts = torch.arange(MAP_SIDE)
    low, high = slots[..., :2, None] * MAP_SIDE, slots[..., 2:4, None] * MAP_SIDE
    shared = (torch.minimum(high, starts + 1) - torch.maximum(low, starts)).clamp(min=0)
    return shared[:, :, 1, :, None] * shared[:, :, 0, None, :], slots[..., SCORE, None, None]


def hand_map(boxes: Tensor) -> Tensor:
    shares, scores = covered(boxes)
    return (shares * (scores >= SURE)).sum(dim=1).clamp(max=1)


class FutureHands(Forecast):
    """The offset is an input of the network, which is run for each offset that is served."""

    name = "future_hands"
    of = Hands
    offsets = MAP_OFFSETS
    steps = 600
    batch_size = 16

    def __init__(self, prompts: Prompts, width: int = 24) -> None:
        super().__init__(prompts)
        self.look = nn.Linear(PATCH_WIDTH, LOOKS)
        self.time = nn.Sequential(nn.Linear(1, 16), nn.ReLU(), nn.Linear(16, 2 * width))
        self.see = nn.Conv2d(LOOKS + 10, width, 3, padding=1)
        self.fuse = nn.Sequential(
            nn.ReLU(),
            nn.Conv2d(width, width, 3, padding=2, dilation=2),
            nn.ReLU(),
            nn.Conv2d(width, 2, 3, padding=1),
        )

    def networks(self) -> list[nn.Module]:
        return [self.look, self.time, self.see, self.fuse]

    def opinions(self, frames: Frames) -> list[Tensor]:
        boxes = self.present.probabilities(self.present.logits(frames))
        shares, scores = covered(boxes)
        now, maybe = hand_map(boxes)[..., None], (shares * scores).amax(dim=1)[..., None]
        flow = paced(frames.motion)
        rows = torch.linspace(-1, 1, MAP_SIDE)[:, None, None] * torch.ones_like(now)
        looks = self.look(functional.dropout(frames.patches, 0.5, self.training)) / 4
        seen = torch.cat([now, maybe, flow, flow * now, rows, rows.transpose(1, 2).abs(), looks], 3)
        picture = self.see(seen.permute(0, 3, 1, 2))[:, None]
        offsets = torch.tensor(MAP_OFFSETS, dtype=torch.float32).log()[:, None] - 2.5
        gain, shift = self.time(offsets)[..., None, None].chunk(2, dim=1)
        change = self.fuse((picture * (1 + gain) + shift).flatten(0, 1))
        shift, doubt = change.view(-1, len(MAP_OFFSETS), 2, MAP_SIDE, MAP_SIDE).unbind(dim=2)
        stays = (0.02 + 0.96 * now.permute(0, 3, 1, 2)).logit()
        return [(stays * (1 - doubt) + shift).flatten(1)]

    def probabilities(self, logits: Tensor) -> Tensor:
        return logits.sigmoid()

    def loss(self, frames: Frames, targets: Tensor, hands: Tensor | None = None) -> Tensor:
        each = functional.binary_cross_entropy_with_logits(
            self.logits(frames), targets.nan_to_num(), reduction="none"
        )
        return (each * ~targets.isnan()).mean()
