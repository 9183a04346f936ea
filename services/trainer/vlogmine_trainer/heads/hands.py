"""A box for each hand, and whether it touches something, from the patch grid."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vlogmine_core.boxes import BOX, CONTACT, SCORE
from vlogmine_core.features import GRID_SIDE, PATCH_WIDTH
from vlogmine_core.vocabulary import BOX_FIELDS as FIELDS
from vlogmine_core.vocabulary import HAND_SLOTS as SLOTS
from vlogmine_trainer.fitting.prompts import Prompts
from vlogmine_trainer.fitting.table import Frames
from vlogmine_trainer.heads.head import Head

SPLIT = 2  # each patch answers for SPLIT x SPLIT places, so that two hands may share it
SIDE = GRID_SIDE * SPLIT
USUAL_SIZE = 0.15
SAME_HAND, SAME_BOX = 0.3, 0.6  # overlaps from which a guess is dropped, and is averaged in
INSIDE = 0.6  # so is one that shares this much of the smaller box


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.spread = nn.Conv2d(width, width, 3, padding=1, groups=width)
        self.mix = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        around = self.spread(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        changed: Tensor = x + self.mix(around)
        return changed


class Hands(Head):
    """Every place guesses at the hand that it lies on; `probabilities` merges the guesses."""

    name = "hands"
    reads_patches = True
    steps = 4000
    batch_size = 16
    places: Tensor

    def __init__(self, prompts: Prompts, width: int = 96, depth: int = 4) -> None:
        super().__init__(prompts)
        self.enter = nn.Linear(PATCH_WIDTH, width)
        self.blocks = nn.Sequential(*(Block(width) for _ in range(depth)), nn.LayerNorm(width))
        self.guess = nn.Linear(width, SPLIT**2 * len(FIELDS))
        nn.init.normal_(self.guess.weight, std=0.01)
        nn.init.zeros_(self.guess.bias)
        middles = (torch.arange(SIDE) + 0.5) / SIDE
        grid = torch.stack(torch.meshgrid(middles, middles, indexing="xy"), dim=-1)
        by_patch = grid.view(GRID_SIDE, SPLIT, GRID_SIDE, SPLIT, 2).transpose(1, 2)
        self.register_buffer("places", by_patch.reshape(-1, 2))

    def networks(self) -> list[nn.Module]:
        return [self]

    def opinions(self, frames: Frames) -> list[Tensor]:
        """Frames x places x FIELDS, with the score and the contact as logits."""
        patches = frames.patches
        if self.training:
            patches = patches * functional.dropout(torch.ones_like(patches[:, :1, :1]), 0.1)
        raw = self.guess(self.blocks(self.enter(patches))).view(-1, SIDE**2, len(FIELDS))
        centre = self.places + raw[..., :2] * USUAL_SIZE / 2
        half = raw[..., 2:4].clamp(-3, 2).exp() * USUAL_SIZE / 2
        score = raw[..., SCORE, None] - 4  # most places show no hand
        return [torch.cat([centre - half, centre + half, score, raw[..., CONTACT, None]], dim=-1)]

    def probabilities(self, logits: Tensor) -> Tensor:
        guesses = torch.cat([logits[..., BOX].clamp(0, 1), logits[..., SCORE:].sigmoid()], dim=-1)
        scores, found = guesses[..., SCORE], []
        for _ in range(SLOTS):
            score, place = scores.max(dim=1, keepdim=True)
            best = guesses.gather(1, place[..., None].expand(-1, 1, len(FIELDS)))
            shared, own, other = _areas(best, guesses)
            overlap = shared / (own + other - shared)
            votes = (scores.square() * (overlap > SAME_BOX))[..., None] + 1e-20
            mean = (votes * guesses).sum(dim=1) / votes.sum(dim=1)
            found += [mean[:, BOX], score, mean[:, CONTACT, None]]
            scores = scores * (
                (overlap < SAME_HAND) & (shared < INSIDE * torch.minimum(own, other))
            )
        return torch.cat(found, dim=1).clamp(0, 1)

    def loss(self, frames: Frames, targets: Tensor, hints: Tensor | None = None) -> Tensor:
        """A target of no size is only a hand's centre."""
        guesses, truth = self.logits(frames), targets.view(len(targets), SLOTS, len(FIELDS))
        truth = truth[:, : max(1, int(truth[..., SCORE].sum(dim=1).max()))]
        size = truth[..., 2:4] - truth[..., :2]
        boxed = size[..., 0] > 0
        reach = torch.where(boxed[..., None], size / 4.5, USUAL_SIZE / 4).clamp(min=0.7 / SIDE)
        apart = (self.places - (truth[..., None, :2] + size[:, :, None] / 2)) / reach[:, :, None]
        bumps = (-apart.square().sum(dim=-1) / 2).exp() * truth[..., SCORE, None]
        near, owner = bumps.max(dim=1)
        # A small hand counts for as much as a large one.
        share = near / bumps.sum(dim=2).clamp(min=1e-6).gather(1, owner)
        error = functional.binary_cross_entropy_with_logits(
            guesses[..., SCORE], (1.5 * near).clamp(max=1), reduction="none"
        )
        finding = (error * (0.05 + share)).sum()

        on = near > 0.05
        guess, weight = guesses[on], share[on]
        hand = truth[on.nonzero()[:, 0], owner[on]]
        shared, own, other = _areas(guess, hand)
        off = (guess[:, BOX] - hand[:, BOX]).abs().mean(dim=1) / (other.sqrt() + 0.02)
        placing = (1 - shared / (own + other - shared) + off) * (hand[:, 2] > hand[:, 0])
        touching = ~hand[:, CONTACT].isnan() * functional.binary_cross_entropy_with_logits(
            guess[:, CONTACT], hand[:, CONTACT].nan_to_num(), reduction="none"
        )
        return (finding + (weight * (2 * placing + 0.5 * touching)).sum()) / len(truth)


def _areas(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Of what two boxes share, and of each."""
    corners = torch.maximum(a[..., :2], b[..., :2]), torch.minimum(a[..., 2:4], b[..., 2:4])
    return _area(*corners), _area(a[..., :2], a[..., 2:4]), _area(b[..., :2], b[..., 2:4])


def _area(low: Tensor, high: Tensor) -> Tensor:
    sides = (high - low).clamp(min=1e-4)
    return sides[..., 0] * sides[..., 1]
