"""Where the hands will be some frames ahead: after the VLOG paper's appendix B.3."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vlogmine_core.boxes import SCORE
from vlogmine_core.vocabulary import BOX_FIELDS, HAND_SLOTS, MAP_OFFSETS, MAP_SIDE
from vlogmine_trainer.evaluation.measures import COVERED
from vlogmine_trainer.fitting.prompts import Prompts
from vlogmine_trainer.fitting.table import Frames
from vlogmine_trainer.heads.forecast import Forecast
from vlogmine_trainer.heads.hands import Hands
from vlogmine_trainer.heads.layers import paced

SURE = 0.5  # the score from which a box counts as a hand
OVERLAP_WEIGHT = 0.25  # beside cross-entropy, which alone spreads a map too thin
MIRRORED = torch.tensor([1, 1, -1, 1, 1, -1, 1, 1])[:, None, None]  # the flow to the right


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
    """The offset is an input of the network, which is run for each offset that is served.

    It sees the hands and the flow. Given the picture too, it learnt each room by heart.
    """

    name = "future_hands"
    of = Hands
    offsets = MAP_OFFSETS
    steps = 500
    batch_size = 16

    def __init__(self, prompts: Prompts, width: int = 16) -> None:
        super().__init__(prompts)
        self.time = nn.Sequential(nn.Linear(1, 16), nn.ReLU(), nn.Linear(16, 2 * width))
        self.see = nn.Conv2d(len(MIRRORED), width, 3, padding=1)
        self.fuse = nn.Conv2d(width, width, 3, padding=2, dilation=2)
        self.change = nn.Conv2d(width, 2, 3, padding=1)
        for parameter in self.change.parameters():  # it starts as "nothing changes"
            nn.init.zeros_(parameter)

    def networks(self) -> list[nn.Module]:
        return [self.time, self.see, self.fuse, self.change]

    def opinions(self, frames: Frames) -> list[Tensor]:
        return [self._ahead(self._seen(frames)).flatten(1)]

    def probabilities(self, logits: Tensor) -> Tensor:
        return logits.sigmoid()

    def loss(self, frames: Frames, targets: Tensor, hints: Tensor | None = None) -> Tensor:
        seen, truth = self._seen(frames), targets.view(len(targets), -1, MAP_SIDE, MAP_SIDE)
        if torch.rand(()) < 0.5:
            seen, truth = seen.flip(3) * MIRRORED, truth.flip(3)
        known = ~truth[..., 0, 0].isnan()
        logits, truth = self._ahead(seen)[known], truth[known]
        called = (2 * (logits - torch.tensor(COVERED).logit())).sigmoid()
        shared = (called * (truth >= COVERED)).sum(dim=(1, 2))
        overlap = shared / ((called + (truth >= COVERED)).sum(dim=(1, 2)) - shared + 0.5)
        error = functional.binary_cross_entropy_with_logits(logits, truth, reduction="none")
        return (error.mean(dim=(1, 2)) - OVERLAP_WEIGHT * overlap).sum() / max(1, len(truth))

    def _seen(self, frames: Frames) -> Tensor:
        boxes = self.present.probabilities(self.present.logits(frames))
        shares, scores = covered(boxes)
        now, maybe = hand_map(boxes)[:, None], (shares * scores).amax(dim=1, keepdim=True)
        flow = paced(frames.motion).permute(0, 3, 1, 2)
        return torch.cat([now, maybe, flow, flow * now], dim=1)

    def _ahead(self, seen: Tensor) -> Tensor:
        """Frames x offsets x the map."""
        offsets = torch.tensor(MAP_OFFSETS, dtype=torch.float32).log()[:, None] - 2.5
        gain, shift = self.time(offsets)[..., None, None].chunk(2, dim=1)
        timed = (self.see(seen)[:, None] * (1 + gain) + shift).flatten(0, 1)
        change = self.change(self.fuse(timed.relu()).relu())
        shift, doubt = change.view(-1, len(MAP_OFFSETS), 2, MAP_SIDE, MAP_SIDE).unbind(dim=2)
        logits: Tensor = (0.02 + 0.96 * seen[:, :1]).logit() * (1 - doubt) + shift
        return logits
