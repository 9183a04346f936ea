"""Fits the shipped heads: on all examples, or without some groups, to be judged on those."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import torch
from torch import Tensor

from vlogmine_core.answers.tasks import TASKS
from vlogmine_core.features import GRID_SIDE, Floats, FrameFeatures
from vlogmine_core.stored_pb2 import Sample
from vlogmine_trainer.defaults.cache import CachedEncoder
from vlogmine_trainer.defaults.examples import Example, Hand
from vlogmine_trainer.fitting.descent import SEED, fit, predict
from vlogmine_trainer.fitting.prompts import Prompts
from vlogmine_trainer.fitting.table import Table
from vlogmine_trainer.heads import KINDS
from vlogmine_trainer.heads.head import Head

FOLDS = 5
FRAME_HEADS = ("interaction", "hand_states", "objects", "verbs", "scene", "view", "distance")
VLOG_WEIGHT = 2.0  # they are the footage that is mined; the rest only resembles it

Encoded = Mapping[Example, FrameFeatures]


def assign_folds(examples: Iterable[Example], count: int = FOLDS) -> dict[str, int]:
    """A fold for each group, so that each fold holds a like share of each source."""
    sizes = Counter((example.source, example.group) for example in examples)
    filled: Counter[tuple[str, int]] = Counter()
    folds: dict[str, int] = {}
    for (source, group), size in sizes.most_common():
        emptiest = min((filled[source, fold], fold) for fold in range(count))[1]
        filled[source, folds.setdefault(group, emptiest)] += size
    return folds


def fit_head(name: str, encoded: Encoded, prompts: Prompts) -> Head:
    torch.manual_seed(SEED)
    head, classes = KINDS[name](prompts), TASKS[name].classes
    # A frame that only shows where hands are still teaches the heads that look for them.
    examples = [e for e in encoded if name in e.answers or (head.reads_patches and e.hands)]
    targets = [
        [each in e.answers[name] if name in e.answers else torch.nan for each in classes]
        for e in examples
    ]
    # The frames of one shot are much alike, so a long shot counts for less than its length.
    frames = Counter(example.shot for example in examples)
    weights = [
        frames[e.shot] ** -0.5 * (VLOG_WEIGHT if e.source == "vlogs" else 1) for e in examples
    ]
    if head.balanced:
        totals: dict[tuple[str, ...], float] = defaultdict(float)
        for example, weight in zip(examples, weights, strict=True):
            totals[example.answers[name]] += weight
        weights = [
            w / totals[e.answers[name]] ** 0.5 for e, w in zip(examples, weights, strict=True)
        ]
    table = Table(
        [encoded[example] for example in examples],
        torch.tensor(targets, dtype=torch.float32),
        torch.tensor(weights),
        torch.stack([_hand_maps(e.hands) for e in examples]) if head.reads_patches else None,
    )
    return fit(head, table)


def _hand_maps(hands: Sequence[Hand] | None) -> Tensor:
    """A bump, one patch wide, on each hand, and on each that touches something."""
    maps = torch.full((2, GRID_SIDE, GRID_SIDE), torch.nan if hands is None else 0.0)
    centres = torch.arange(GRID_SIDE) + 0.5
    for x, y, touching, *_ in hands or ():
        apart = (centres - x * GRID_SIDE).square() + (centres[:, None] - y * GRID_SIDE).square()
        shares = torch.tensor([1, torch.nan if touching is None else float(touching)])
        maps = torch.maximum(maps, shares[:, None, None] * (-apart / 2).exp())
    return maps


class FittedModels:
    """Meets the Models protocol with heads that are still in PyTorch."""

    device = "cpu"

    def __init__(self, encoder: CachedEncoder, heads: Mapping[str, Head]) -> None:
        self._encoder = encoder
        self.heads = heads
        self.encoder_variant = encoder.variant
        self.classes = {name: TASKS[name].classes for name in heads}
        self.versions = {"encoder": encoder.variant} | dict.fromkeys(heads, "out-of-fold")

    def encode(self, samples: Sequence[Sample]) -> list[FrameFeatures]:
        return self._encoder.encode(samples)

    def predict(self, head: str, frames: Sequence[FrameFeatures]) -> Floats:
        return predict(self.heads[head], frames)


def fit_without(
    fold: int | None, folds: Mapping[str, int], encoded: Encoded, prompts: Prompts
) -> dict[str, Head]:
    """Heads that have seen no frame of that fold's groups, altered or not."""
    seen = {e: features for e, features in encoded.items() if folds[e.group] != fold}
    answered = {name for example in seen for name in example.answers}
    return {name: fit_head(name, seen, prompts) for name in FRAME_HEADS if name in answered}
