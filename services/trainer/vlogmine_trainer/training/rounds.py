"""One round of training: fit, measure, export, publish, and promote what has won."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from vlogmine_core import shipped
from vlogmine_core.answers.tasks import FORECASTS, TASKS, custom_classes, tasks_of
from vlogmine_core.features import Floats, FrameFeatures
from vlogmine_core.learning_pb2 import ModelVersion, TrainingData
from vlogmine_core.models import Models
from vlogmine_core.storage.registry import Registry
from vlogmine_core.storage.store import Store
from vlogmine_trainer.evaluation.measures import headline
from vlogmine_trainer.fitting.descent import predict
from vlogmine_trainer.fitting.export import export, starting_point
from vlogmine_trainer.heads.adapted import Adapted
from vlogmine_trainer.heads.head import Head
from vlogmine_trainer.labels.items import Item, items_of, unlabelled_frames
from vlogmine_trainer.labels.stretches import stretches_of
from vlogmine_trainer.training.challengers import candidates, table_of
from vlogmine_trainer.training.forecasting import Futures, forecaster
from vlogmine_trainer.training.judging import Examination, Ruling, rule, truth_of

SPLITS = ("train", "validation")  # the trainer never reads the test split
NEW_CLASS = "it has a new class"
NOTHING_NEW = "nothing is new since it was last trained"


@dataclass
class Round:
    published: list[ModelVersion] = field(default_factory=list)
    promoted: list[ModelVersion] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # by head, why nothing was published


class Entrant(NamedTuple):
    head: Head
    frames: Sequence[FrameFeatures]  # on which its export is checked
    data: TrainingData
    ruling: Ruling


class Trainer:
    """`models` are the champions, and `rivals` their numbers, read before they were loaded."""

    def __init__(
        self, store: Store, models: Models, rivals: dict[str, int], report: Callable[[float], None]
    ) -> None:
        self._store, self._models, self._rivals, self._report = store, models, rivals, report
        self._registry = Registry(store)
        self._added, self._tasks = custom_classes(store), tasks_of(store)
        self._earlier = self._registry.versions()

    def run(self, heads: Collection[str]) -> Round:
        items = items_of(
            self._store, self._models, heads, SPLITS, lambda share: self._report(share / 2)
        )
        done, exported = Round(), []
        for count, name in enumerate(heads, 1):
            entrant = (
                self._forecast(name) if name in FORECASTS else self._entrant(name, items[name])
            )
            if isinstance(entrant, str):
                done.skipped[name] = entrant
            else:
                try:
                    exported.append((entrant, export(entrant.head, entrant.frames)))
                except ValueError as error:
                    done.skipped[name] = str(error)
            self._report((1 + count / len(heads)) / 2)
        # Only now, or a round that was stopped would leave winners that count as tried.
        winners = []
        for entrant, content in exported:
            done.published.append(self._registry.publish(self._version(entrant), content))
            winners += done.published[-1:] * entrant.ruling.won
        done.promoted = self._registry.promote(winners, self._rivals)
        return done

    def _entrant(self, name: str, items: Sequence[Item]) -> Entrant | str:
        """What to publish for a head, or why nothing."""
        entrant = self._challenger(name, items)
        classes = self._tasks[name].classes
        offered = [tuple(each.classes) for each in self._earlier if each.model == name]
        if name not in self._models.classes or classes in (TASKS[name].classes, *offered):
            return entrant
        # A new class must serve whatever was measured, and must not cost what has been learnt.
        if isinstance(entrant, Entrant) and (entrant.ruling.won or name in self._rivals):
            return entrant._replace(ruling=replace(entrant.ruling, won=True, reason=NEW_CLASS))
        plain, data = starting_point(name, self._added), self._describe(name, [])
        data.unlearnt.extend(classes)
        return Entrant(plain, [FrameFeatures.blank()], data, Ruling(True, NEW_CLASS, {}))

    def _challenger(self, name: str, items: Sequence[Item]) -> Entrant | str:
        train, validation = ([i for i in items if i.split == s] for s in SPLITS)
        if not train:
            return "no labels in the train split"
        data = self._describe(name, items)
        if any(data.digest == each.data.digest for each in self._earlier):
            return NOTHING_NEW
        classes, base = self._tasks[name].classes, starting_point(name, self._added)
        examination = Examination(name, classes, validation, self._models)
        table = table_of(train, truth_of(train, classes))
        fitted = candidates(base, table, partial(unlabelled_frames, self._store, self._models))
        outcomes = {
            way: examination.outcomes(way, partial(predict, head))
            for way, (head, _) in fitted.items()
        }
        scores = {way: float(np.nan_to_num(headline(each))) for way, each in outcomes.items()}
        best = max(scores, key=scores.__getitem__)
        head, data.pseudo_labels = fitted[best]
        if isinstance(head, Adapted):
            data.unlearnt.extend(c for c, on in zip(classes, head.learnt, strict=True) if not on)
        if len(data.unlearnt) == len(classes):
            return "no class has 3 labels for it and 3 against it"
        champion = None
        if name in self._models.classes:
            champion = examination.outcomes("champion", partial(self._champion, base))
        ruling = rule(outcomes[best], champion)
        if len(scores) > 1:
            ruling.metrics.update(scores)
        return Entrant(head, examination.frames or table.frames, data, ruling)

    def _forecast(self, name: str) -> Entrant | str:
        train, validation = (
            Futures.of(name, stretches_of(self._store, self._models, split), self._models)
            for split in SPLITS
        )
        if not (train and validation):
            return "the train and validation splits each need clips mined with --dense"
        data = self._describe(name, [], train.later.tobytes(), validation.later.tobytes())
        if any(data.digest == each.data.digest for each in self._earlier):
            return NOTHING_NEW
        data.items = data.pseudo_labels = len(train.frames)
        data.uploaders = len(set(train.uploaders))
        head, champion = train.fit(forecaster(name)), None
        if name in self._models.classes:
            champion = self._models.predict(name, validation.frames)
        ruling = validation.rule(predict(head, validation.frames), champion)
        return Entrant(head, validation.frames, data, ruling)

    def _champion(self, base: Head, frames: Sequence[FrameFeatures]) -> Floats:
        """The champion's answers, and the prompts' for the classes that it lacks."""
        served, classes = self._models.classes[base.name], self._tasks[base.name].classes
        answers = self._models.predict(base.name, frames)
        if tuple(served) == classes:
            return answers
        filled = predict(base, frames)
        filled[:, [classes.index(name) for name in served]] = answers
        return filled

    def _version(self, entrant: Entrant) -> ModelVersion:
        name = entrant.head.name
        return ModelVersion(
            model=name,
            encoder_variant=self._models.encoder_variant,
            classes=FORECASTS.get(name) or self._tasks[name].classes,
            data=entrant.data,
            metrics=entrant.ruling.metrics,
            verdict=entrant.ruling.reason,
        )

    def _describe(self, name: str, items: Sequence[Item], *more: bytes) -> TrainingData:
        start = shipped.head_file(name)
        return describe(
            items,
            name,
            self._models.encoder_variant,
            start.exists() and shipped.version_of(start),
            [each.SerializeToString() for each in self._added if each.head == name],
            *(hashlib.sha256(each).digest() for each in more),
        )


def describe(items: Sequence[Item], *given: object) -> TrainingData:
    """`given` is all else that the result depends on."""
    answers = [
        (
            i.video_id,
            i.split,
            i.verdict.start_us,
            i.verdict.end_us,
            sorted(i.verdict.values.items()),
        )
        for i in items
    ]
    train = [item for item in items if item.split == "train"]
    return TrainingData(
        digest=hashlib.sha256(repr((given, answers)).encode()).hexdigest()[:20],
        items=len(train),
        by_model=sum(item.verdict.by_model for item in train),
        uploaders=len({item.uploader for item in train}),
    )
