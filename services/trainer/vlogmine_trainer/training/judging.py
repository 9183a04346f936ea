"""Measures a head on items, and decides whether a challenger has won."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vlogmine_core.answers.tasks import TASKS
from vlogmine_core.boxes import by_slot, without_bars
from vlogmine_core.features import Floats, FrameFeatures
from vlogmine_core.models import AT_ANY_MOMENT, GIVEN_HANDLING, Models
from vlogmine_core.stored_pb2 import Bars
from vlogmine_trainer.evaluation.measures import gain, headline
from vlogmine_trainer.evaluation.outcomes import Outcomes
from vlogmine_trainer.labels.items import Item

MIN_VALIDATION_ITEMS = 10
SHUFFLES = 100

Predict = Callable[[Sequence[FrameFeatures]], Floats]


def truth_of(items: Sequence[Item], classes: Sequence[str]) -> Floats:
    rows = [[item.verdict.values.get(name, np.nan) for name in classes] for item in items]
    truth = np.array(rows, np.float32).reshape(len(items), len(classes))
    for row, item in zip(truth, items, strict=True):
        if item.verdict.task == "hands":  # a head sees the picture between the bars
            [hands] = by_slot(row[None])
            row[:] = without_bars(hands, item.frames[0].bars or Bars()).ravel()
    return truth


class Examination:
    """Some items of one task, on which any version of its head can be measured."""

    def __init__(
        self, task: str, classes: Sequence[str], items: Sequence[Item], models: Models
    ) -> None:
        self._task, self._classes, self.items = task, classes, items
        self.frames = [frame for item in items for frame in item.frames]
        self._counts = np.array([len(item.frames) for item in items], int)
        self._scale: Floats | int = 1
        if task in GIVEN_HANDLING and items:
            self._scale = models.predict("interaction", self.frames)

    def outcomes(self, version: str, predict: Predict) -> Outcomes:
        """An item's score comes from its frames' as a clip's does."""
        predicted = np.zeros((len(self.items), len(self._classes)), np.float32)
        if self.items:
            each = predict(self.frames) * self._scale
            starts = np.cumsum(self._counts) - self._counts
            if self._task in AT_ANY_MOMENT:
                predicted[:] = np.maximum.reduceat(each, starts)
            else:
                predicted[:] = np.add.reduceat(each, starts) / self._counts[:, None]
        return Outcomes(
            self._task,
            version,
            TASKS[self._task].answer,
            self._classes,
            truth_of(self.items, self._classes),
            predicted,
            [item.uploader for item in self.items],
            ballots=[item.verdict.ballots for item in self.items],
            by_model=sum(item.verdict.by_model for item in self.items),
        )


@dataclass(frozen=True)
class Ruling:
    won: bool
    reason: str
    metrics: dict[str, float]


def rule(challenger: Outcomes, champion: Outcomes | None) -> Ruling:
    """A win is a gain that holds across uploaders, and that comes from looking at the frames."""
    score, items = headline(challenger), len(challenger.uploaders)
    metrics = {"items": float(items)}
    if items < MIN_VALIDATION_ITEMS or np.isnan(score):
        reason = f"the validation split needs {MIN_VALIDATION_ITEMS} items with differing answers"
        return Ruling(False, f"{reason}, and has {items}", metrics)
    metrics |= {"score": score, "chance": _chance(challenger)}
    if champion:
        found = gain(challenger, champion)
        metrics |= {"champion": found.champion, "gain_low": found.low, "gain_high": found.high}
        if score <= found.champion:
            return Ruling(False, "it is no better than the champion", metrics)
        if found.low < 0:
            return Ruling(False, "its lead over the champion could be luck", metrics)
    if score <= metrics["chance"]:
        return Ruling(False, "it is no better than chance", metrics)
    return Ruling(True, f"it beats {'the champion' if champion else 'chance'}", metrics)


def _chance(outcomes: Outcomes) -> float:
    """The best score of its own answers when they are dealt to the wrong items.

    A head that has only learnt which classes are common may well beat the champion, but not this.
    """
    chance = np.random.default_rng(0)
    shuffled = (chance.permutation(outcomes.predicted) for _ in range(SHUFFLES))
    return max(headline(replace(outcomes, predicted=each)) for each in shuffled)
