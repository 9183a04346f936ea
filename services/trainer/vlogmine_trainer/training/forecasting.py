"""Fits and measures the forecasts. What came next in a clip is their label."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch

from vlogmine_core import shipped
from vlogmine_core.features import Floats, FrameFeatures
from vlogmine_core.models import Models
from vlogmine_core.records import Record
from vlogmine_core.vocabulary import HAND_STATES
from vlogmine_trainer.evaluation import measures
from vlogmine_trainer.evaluation.breakdowns import summary
from vlogmine_trainer.evaluation.outcomes import Flags, Outcomes
from vlogmine_trainer.fitting.descent import SEED, fit
from vlogmine_trainer.fitting.export import starting_point
from vlogmine_trainer.fitting.prompts import Prompts, blank
from vlogmine_trainer.fitting.table import Table
from vlogmine_trainer.heads.forecast import Forecast
from vlogmine_trainer.heads.future_hands import FutureHands, hand_map
from vlogmine_trainer.heads.future_states import FutureStates
from vlogmine_trainer.heads.head import Head
from vlogmine_trainer.labels.stretches import Stretch
from vlogmine_trainer.training.judging import MIN_VALIDATION_ITEMS, Ruling, rule

KINDS: dict[str, type[Forecast]] = {kind.name: kind for kind in (FutureStates, FutureHands)}
JUDGED_FROM = 12  # frames; before that, little has changed
LABEL_WEIGHT = 4.0  # of an annotator's state, beside a pseudo-label


@dataclass(frozen=True, eq=False)
class Futures:
    """A row for each frame, with what is there now and at each offset."""

    kind: type[Forecast]
    frames: Sequence[FrameFeatures]
    uploaders: Sequence[str]
    now: Floats
    later: Floats  # rows x (now, then the offsets) x classes; NaN where the clip has no such frame
    labelled: Flags  # where `later` is an annotator's, and not a pseudo-label

    @classmethod
    def of(cls, name: str, stretches: Iterable[Stretch], models: Models) -> Self | None:
        parts = [cls._of_one(KINDS[name], stretch, models) for stretch in stretches]
        return cls.joined(parts) if parts else None

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            parts[0].kind,
            [frame for part in parts for frame in part.frames],
            [uploader for part in parts for uploader in part.uploaders],
            np.concatenate([part.now for part in parts]),
            np.concatenate([part.later for part in parts]),
            np.concatenate([part.labelled for part in parts]),
        )

    @classmethod
    def _of_one(cls, kind: type[Forecast], stretch: Stretch, models: Models) -> Self:
        now = models.predict(kind.of.name, stretch.frames)
        if kind is FutureHands:
            now = hand_map(torch.from_numpy(now)).flatten(1).numpy()
        # One more row, for the place -1.
        truth = np.vstack([now, np.full_like(now[:1], np.nan)])
        said = np.zeros(len(truth), bool)
        for place, state in stretch.states.items() if kind is FutureStates else ():
            truth[place], said[place] = np.equal(HAND_STATES, state), True
        ahead = np.stack([stretch.ahead(frames) for frames in (0, *kind.offsets)], axis=1)
        return cls(
            kind, stretch.frames, [stretch.uploader] * len(now), now, truth[ahead], said[ahead]
        )

    def fit(self, head: Forecast) -> Forecast:
        targets = self.later * np.where(self.labelled, LABEL_WEIGHT, 1)[..., None]
        flat = torch.tensor(targets[:, 1:], dtype=torch.float32).flatten(1)
        return fit(head, Table(self.frames, flat, (~flat.isnan()).any(dim=1) + 1e-9))

    def unchanged(self) -> Floats:
        """The forecast "nothing changes"."""
        return np.tile(self.now, len(self.kind.offsets))

    def outcomes(self, version: str, predicted: Floats, offsets: Sequence[int] = ()) -> Outcomes:
        """An item is a frame and an offset. Where annotators gave enough, only theirs count."""
        every = (0, *self.kind.offsets)
        asked = np.isin(every, offsets or [each for each in every if each >= JUDGED_FROM])
        known = asked & (self.labelled if self.has_labels() else ~np.isnan(self.later[..., 0]))
        truth = self.later[known]
        if self.kind is FutureStates:
            truth = np.eye(len(HAND_STATES), dtype=np.float32)[truth.argmax(axis=1)]
        return Outcomes(
            self.kind.name,
            version,
            "one" if self.kind is FutureStates else "map",
            HAND_STATES if self.kind is FutureStates else [*map(str, range(truth.shape[1]))],
            truth,
            np.hstack([self.now, predicted]).reshape(self.later.shape)[known],
            [self.uploaders[row] for row in known.nonzero()[0].tolist()],
        )

    def has_labels(self) -> bool:
        return bool(self.labelled.sum(axis=0).min() >= MIN_VALIDATION_ITEMS)

    def rule(self, predicted: Floats, champion: Floats | None) -> Ruling:
        own = self.outcomes("challenger", predicted)
        ruling = rule(own, self.outcomes("unchanged", self.unchanged()))
        if champion is None or not ruling.won:
            return replace(
                ruling, reason=ruling.reason.replace("the champion", '"nothing changes"')
            )
        return rule(own, self.outcomes("champion", champion))

    def describe(self, version: str, predicted: Floats) -> Record:
        """As the paper's table 3, with "nothing changes" beside it."""
        outcomes = self.outcomes(version, predicted)
        rows: list[Record] = []
        for frames in (0,) * self.has_labels() + tuple(self.kind.offsets):
            both = [
                self.outcomes(version, each, [frames]) for each in (predicted, self.unchanged())
            ]
            gain = measures.gain(*both)
            figures = zip(
                ("forecast", "nothing_changes", "gain_low", "gain_high"),
                map(measures.plain, (gain.challenger, gain.champion, gain.low, gain.high)),
                strict=True,
            )
            rows.append({"frames": frames, "items": len(both[0].truth), **dict(figures)})
            if outcomes.answer == "map":
                overlaps = (measures.map_overlaps(each.truth, each.predicted) for each in both)
                rows[-1]["iou"] = [measures.plain(measures.mean(each)) for each in overlaps]
        return {
            "head": self.kind.name,
            "version": version,
            "answer": "forecast",
            "measure": f"{measures.NAMES[outcomes.answer]} from {JUDGED_FROM} frames on",
            **summary(outcomes),
            "by_model": 0 if self.has_labels() else len(outcomes.truth),
            "by_offset": rows,
        }


def forecaster(name: str, present: Head | None = None) -> Forecast:
    """As it ships; or new, reading the present with the given head or the shipped one."""
    torch.manual_seed(SEED)
    head = KINDS[name](Prompts(blank))
    if present is None and shipped.head_file(name).exists():
        head.load_state_dict(starting_point(name).state_dict())
    else:
        head.present.load_state_dict((present or starting_point(head.of.name)).state_dict())
    return head
