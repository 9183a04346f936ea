"""What every head has in common."""

from abc import ABC, abstractmethod
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from vlogmine_core.answers.tasks import TASKS
from vlogmine_trainer.fitting.prompts import Prompts
from vlogmine_trainer.fitting.table import Frames, Table
from vlogmine_trainer.heads.layers import HandReader

Kind = TypeVar("Kind", bound="Head")


class Head(nn.Module, ABC):
    """Gives one frame's probabilities, as the mean in logits of one or more opinions.

    Each opinion is fitted by itself. Fitted as a sum, the one that can memorise the training
    frames would silence the prompts, which carry over to other footage better.
    """

    name: str  # of its task
    starts_as: str = ""  # for one that does not ship: the shipped head whose weights it takes
    reads_patches = False
    reads_motion = False
    balanced = False  # a rare class weighs more: the root of its share
    steps = 400
    batch_size = 256
    learning_rate = 0.05
    network_rate = 0.006

    def __init__(self, prompts: Prompts) -> None:
        super().__init__()

    @abstractmethod
    def opinions(self, frames: Frames) -> list[Tensor]:
        """Logits, each with a row for each frame."""

    def add_class(self, prompts: Tensor) -> None:
        """Puts a class last, known only by these embedded prompts."""
        raise NotImplementedError(f"{self.name} takes no more classes")

    def networks(self) -> list[nn.Module]:
        """The parts that are fitted in short steps."""
        return [each for each in self.modules() if isinstance(each, HandReader | nn.Conv2d)]

    def penalty(self) -> Tensor:
        return torch.zeros(())

    def logits(self, frames: Frames) -> Tensor:
        return torch.stack(self.opinions(frames)).mean(dim=0)

    def probabilities(self, logits: Tensor) -> Tensor:
        return logits.softmax(dim=1) if TASKS[self.name].answer == "one" else logits.sigmoid()

    def forward(self, pooled: Tensor, patches: Tensor, motion: Tensor) -> Tensor:
        """From features as they are stored."""
        return self.probabilities(self.logits(Frames.from_stored(pooled, patches, motion)))

    def loss_reads_patches(self) -> bool:
        return self.reads_patches

    def hints(self, table: Table, drawn: Tensor) -> Tensor | None:
        """What the loss reads beside the targets, with a row for each of the table's."""
        return table.hands

    def loss(self, frames: Frames, targets: Tensor, hints: Tensor | None = None) -> Tensor:
        return sum((self.error(each, targets) for each in self.opinions(frames)), self.penalty())

    def error(self, logits: Tensor, targets: Tensor, euclidean: bool = False) -> Tensor:
        """Cross-entropy, or the verbs paper's loss."""
        known, truth = ~targets.isnan(), targets.nan_to_num()
        if TASKS[self.name].answer == "one":
            each = functional.cross_entropy(logits, truth, reduction="none", label_smoothing=0.04)
            return (each * known.any(dim=1)).mean()
        if euclidean:
            return (((logits.sigmoid() - truth) * known).square().sum(dim=1) + 1e-6).sqrt().mean()
        each = functional.binary_cross_entropy_with_logits(logits, truth, reduction="none")
        return (each * known).sum(dim=1).mean()
