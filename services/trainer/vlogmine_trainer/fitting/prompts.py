"""Text prompts, embedded by the encoder's text tower so that they compare with pooled vectors."""

import csv
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from vlogmine_core.features import POOLED_WIDTH, Floats

DATA = Path(__file__).parents[1] / "data"


@dataclass(frozen=True)
class Activity:
    text: str
    objects: tuple[str, ...]
    verbs: tuple[str, ...]  # the most fitting first


class Prompts:
    def __init__(self, embed: Callable[[Sequence[str]], Floats]) -> None:
        self._embed = embed
        self.texts: dict[str, Any] = tomllib.loads((DATA / "prompts.toml").read_text("utf-8"))
        with (DATA / "activities.csv").open(encoding="utf-8") as file:
            self.activities = [
                Activity(row["activity"], _names(row["objects"]), _names(row["verbs"]))
                for row in csv.DictReader(file)
            ]

    def embed(self, phrases: Sequence[str], templates: Sequence[str] = ("{}",)) -> Tensor:
        """A unit vector for each phrase: its mean over the templates."""
        texts = [template.format(phrase) for phrase in phrases for template in templates]
        vectors = torch.tensor(self._embed(texts))
        return normalize(vectors.view(len(phrases), len(templates), -1).mean(dim=1))

    def embed_activities(self, templates: Sequence[str] | None = None) -> Tensor:
        phrases = [activity.text for activity in self.activities]
        every = self.texts["activity_templates"] + self.texts["more_activity_templates"]
        return self.embed(phrases, templates or every)

    def handling_and_idle(self) -> list[Tensor]:
        """The prompts for hands at work, and those for everything else."""
        each = torch.cat([self.embed_activities([t]) for t in self.texts["activity_templates"]])
        bare = [activity.text in self.texts["bare_handed"] for activity in self.activities]
        is_bare = torch.tensor(bare * len(self.texts["activity_templates"]))
        return [
            torch.cat([each[~is_bare], self.embed(self.texts["wide_interaction"])]),
            torch.cat([each[is_bare], self.embed(self.texts["no_interaction"])]),
        ]


def blank(texts: Sequence[str]) -> Floats:
    """For a head whose fitted weights are about to be loaded."""
    return np.zeros((len(texts), POOLED_WIDTH), np.float32)


def _names(cell: str) -> tuple[str, ...]:
    return tuple(cell.split("|")) if cell else ()
