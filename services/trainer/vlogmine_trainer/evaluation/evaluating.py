"""Measures the heads of one set of models on a store's annotations."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from vlogmine_core.answers.tasks import FORECASTS, custom_classes, tasks_of
from vlogmine_core.errors import SetupError
from vlogmine_core.models import Models
from vlogmine_core.records import Record
from vlogmine_core.storage.store import Store
from vlogmine_trainer.evaluation.five_fold import five_fold
from vlogmine_trainer.evaluation.outcomes import Numbers, Rows
from vlogmine_trainer.evaluation.report import describe
from vlogmine_trainer.labels.items import Item, items_of
from vlogmine_trainer.labels.stretches import stretches_of
from vlogmine_trainer.training.judging import Examination, truth_of

SLICES = ("distance", "scene")


def evaluate(store: Store, models: Models, heads: Collection[str], split: str) -> list[Record]:
    """A description of each head that has labels in the split."""
    items = items_of(store, models, {*heads, *SLICES}, [split], inconclusive_too=True)
    described = []
    stretches = list(stretches_of(store, models, split)) if FORECASTS.keys() & heads else []
    slicers = {
        task: _slicer(task, items[task], models) for task in SLICES if task in models.classes
    }
    for name in heads:
        if name in FORECASTS and stretches:
            from vlogmine_trainer.training.forecasting import Futures  # PyTorch is slow to import

            if futures := Futures.of(name, stretches, models):
                predicted = models.predict(name, futures.frames)
                described.append(futures.describe(models.versions[name], predicted))
        elif items[name]:
            examination = Examination(name, models.classes[name], items[name], models)
            outcomes = examination.outcomes(models.versions[name], partial(models.predict, name))
            slices = {
                task: [*map(slicer, items[name])]
                for task, slicer in slicers.items()
                if name not in (task, "thumbnails", "hands")
            }
            described.append(describe(replace(outcomes, slices=slices)))
    return described


def verbs_in_five_folds(store: Store, models: Models) -> Record:
    """Over all splits, as the verbs paper does it. Nothing is published."""
    from vlogmine_trainer.fitting.descent import predict
    from vlogmine_trainer.fitting.export import starting_point
    from vlogmine_trainer.training.challengers import adapt, table_of  # these alone need PyTorch

    items = items_of(store, models, ["verbs"], ["train", "validation", "test"])["verbs"]
    if not items:
        raise SetupError("there are no verb annotations to run five folds on")
    classes, base = tasks_of(store)["verbs"].classes, starting_point("verbs", custom_classes(store))

    def fit_predict(train: Rows, targets: Numbers, test: Rows) -> Numbers:
        # The paper gives shares the Euclidean loss, and one-hot votes the logistic one.
        is_one_hot = bool((np.nansum(targets, axis=1) <= 1).all())
        table = table_of([items[row] for row in train], targets.astype(np.float32))
        head = adapt(base, table, euclidean=not is_one_hot)
        examination = Examination("verbs", classes, [items[row] for row in test], models)
        return examination.outcomes("fold", partial(predict, head)).predicted

    return five_fold(truth_of(items, classes), [item.uploader for item in items], fit_predict)


def _slicer(task: str, answered: Sequence[Item], models: Models) -> Callable[[Item], str]:
    """The annotators' class for the same range where there is one, and otherwise the model's."""

    def place(item: Item) -> tuple[str, int, int]:
        return item.video_id, item.verdict.start_us, item.verdict.end_us

    known = {
        place(item): max(values, key=values.__getitem__)
        for item in answered
        if (values := item.verdict.values)
    }

    def class_of(item: Item) -> str:
        if place(item) not in known:  # several heads ask about one range
            scores = models.predict(task, item.frames).mean(axis=0)
            known[place(item)] = models.classes[task][scores.argmax()]
        return known[place(item)]

    return class_of
