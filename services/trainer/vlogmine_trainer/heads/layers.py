"""The parts that heads are made of."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from vlogmine_core.features import PATCH_WIDTH, POOLED_WIDTH

SHARPNESS = 100.0  # near the factor that the encoder was trained to put on its cosines
HAND_MAP_WEIGHT = 20.0


class PromptVote(nn.Module):
    """The prompts compete for a frame; each class gets the log of its prompts' share."""

    texts: Tensor
    support: Tensor

    def __init__(self, texts: Tensor, support: Tensor, floor: float = 1e-6) -> None:
        """`support` is prompts x classes: how much each prompt speaks for each class."""
        super().__init__()
        self.register_buffer("texts", texts.T * SHARPNESS)
        self.register_buffer("support", support + floor)
        self.log_sharpness = nn.Parameter(torch.zeros(()))

    @classmethod
    def between(cls, classes: Sequence[Tensor]) -> "PromptVote":
        """From the embedded prompts of each class."""
        support = torch.block_diag(*(torch.ones(len(texts), 1) for texts in classes))  # type: ignore[no-untyped-call]
        return cls(torch.cat(list(classes)), support)

    def add_class(self, texts: Tensor, exclusive: bool = False) -> None:
        """Unless it excludes them, a new prompt also speaks for the classes of its nearest one."""
        nearest = self.support[(texts @ self.texts).argmax(dim=1)]
        floor = float(self.support.min())
        others = torch.full_like(nearest, floor) if exclusive else nearest
        old, new = (
            functional.pad(self.support, (0, 1), value=floor),
            functional.pad(others, (0, 1), value=1),
        )
        self.support = torch.cat([old, new])
        self.texts = torch.cat([self.texts, texts.T * SHARPNESS], dim=1)

    def forward(self, pooled: Tensor) -> Tensor:
        shares = (pooled @ self.texts * self.log_sharpness.exp()).softmax(dim=1)
        return (shares @ self.support).log()


class Correction(nn.Module):
    """A linear map of the pooled vector that starts at zero, and that a penalty holds near it."""

    def __init__(self, classes: int, stiffness: float) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(POOLED_WIDTH, classes))
        self.bias = nn.Parameter(torch.zeros(classes))
        self.stiffness = stiffness

    def add_class(self) -> None:
        self.weight, self.bias = widened(self.weight), widened(self.bias)

    def forward(self, pooled: Tensor) -> Tensor:
        return pooled @ self.weight + self.bias

    def penalty(self) -> Tensor:
        return self.stiffness * (self.weight.square().sum() + self.bias.square().sum())


class HandReader(nn.Module):
    """Finds hands on the patch grid, and decides by what it found and by what lies there."""

    def __init__(self, classes: int, width: int = 64) -> None:
        super().__init__()
        self.enter = nn.Linear(PATCH_WIDTH, width)
        self.spread = nn.ModuleList(
            nn.Conv2d(width, width, 3, padding=1, groups=width) for _ in range(2)
        )
        self.mix = nn.ModuleList(nn.Linear(width, width) for _ in range(2))
        self.find = nn.Linear(width, 2)
        nn.init.constant_(self.find.bias, -3)  # most patches show no hand
        self.decide = nn.Sequential(nn.Linear(2 * width + 6, 64), nn.ReLU(), nn.Linear(64, classes))

    def forward(self, patches: Tensor) -> tuple[Tensor, Tensor]:
        """The classes' logits; and those of any hand and of a touching hand, for each patch."""
        if self.training:
            patches = patches * functional.dropout(torch.ones_like(patches[:, :1, :1]), 0.2)
        x = self.enter(patches)
        for spread, mix in zip(self.spread, self.mix, strict=True):
            x = x + mix(spread(x.relu().permute(0, 3, 1, 2)).permute(0, 2, 3, 1).relu())
        x = x.flatten(1, 2)
        found = self.find(x.relu())
        maps = found.sigmoid()
        hand, area = maps[..., :1], maps.sum(dim=1)
        seen = torch.cat([x.amax(dim=1), (x * hand).sum(dim=1) / (area[:, :1] + 1)], dim=1)
        counted = [area / 6, 2 * maps.amax(dim=1), (area + 0.1).log()]
        summary = torch.cat([functional.dropout(seen, 0.2, self.training), *counted], dim=1)
        return self.decide(summary), found.transpose(1, 2)

    @staticmethod
    def miss(found: Tensor, hands: Tensor | None) -> Tensor:
        """How far the maps are from where the hands are known to be."""
        if hands is None:
            return torch.zeros(())
        truth = hands.flatten(2)
        each = functional.binary_cross_entropy_with_logits(
            found, truth.nan_to_num(), reduction="none"
        )
        return HAND_MAP_WEIGHT * (each * ~truth.isnan()).mean()


class MotionStream(nn.Module):
    """Reads how things move, wherever in the picture they do. A still picture gets no say."""

    def __init__(self, classes: int, width: int = 24) -> None:
        super().__init__()
        self.detect = nn.Conv2d(3, width, 3, bias=False)
        self.decide = nn.Parameter(torch.zeros(2 * width, classes))

    def forward(self, motion: Tensor) -> Tensor:
        found = self.detect(paced(motion).permute(0, 3, 1, 2)).relu().flatten(2)
        logits: Tensor = torch.cat([found.amax(dim=2), 4 * found.mean(dim=2)], dim=1) @ self.decide
        return logits


def paced(motion: Tensor) -> Tensor:
    """The flow and its speed. The root evens out a fingertip and a sweeping arm."""
    speed = (motion.square().sum(dim=-1, keepdim=True) + 1e-12).sqrt()
    return torch.cat([motion, speed], dim=-1) / (speed + 0.01).sqrt()


def widened(values: Tensor) -> nn.Parameter:
    """With a zero for one more class."""
    return nn.Parameter(functional.pad(values.detach(), (0, 1)))
