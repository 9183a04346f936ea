"""What annotators answered about some items, beside what one version of a head predicted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

Answer = Literal["one", "any", "shares", "boxes", "map"]
Numbers = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Rows = NDArray[np.intp]
Record = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Outcomes:
    head: str
    version: str
    answer: Answer  # as in vlogmine_core.answers.tasks; of a map, the classes are its cells
    classes: Sequence[str]
    truth: Numbers  # items x classes; NaN is inconclusive or not asked, and no measure counts it
    predicted: Numbers
    uploaders: Sequence[str]
    slices: Mapping[str, Sequence[str | None]] = field(default_factory=dict)
    ballots: Sequence[Sequence[frozenset[str]]] = ()  # for each item, each annotator's choices
    by_model: int = 0  # how many items are model-labelled

    def __post_init__(self) -> None:
        if self.answer not in get_args(Answer):
            raise ValueError(f"answer is {self.answer!r}, not one of {get_args(Answer)}")
        items = len(self.uploaders)
        shape = (items, len(self.classes))
        for name, values in (("truth", self.truth), ("predicted", self.predicted)):
            if values.shape != shape:
                raise ValueError(f"{name} has shape {values.shape}, not items x classes, {shape}")
        if ((self.truth < 0) | (self.truth > 1)).any():
            raise ValueError(f"the truth for {self.head} has values outside 0 to 1")
        if not np.isfinite(self.predicted).all():
            raise ValueError(f"{self.head} {self.version} predicted values that are not finite")
        for name, column in self.slices.items():
            if len(column) != items:
                raise ValueError(f"slice {name!r} has {len(column)} values for {items} items")
        if len(self.ballots) not in (0, items):
            raise ValueError(f"there are ballots for {len(self.ballots)} of {items} items")
        if not 0 <= self.by_model <= items:
            raise ValueError(f"by_model is {self.by_model}, with {items} items")

    def take(self, rows: Rows) -> "Outcomes":
        """These items alone, with only what the headline needs."""
        return replace(
            self,
            truth=self.truth[rows],
            predicted=self.predicted[rows],
            uploaders=[self.uploaders[row] for row in rows],
            slices={},
            ballots=(),
            by_model=0,
        )
