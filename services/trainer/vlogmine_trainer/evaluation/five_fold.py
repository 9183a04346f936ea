"""Tables 1 and 2 of the verbs paper: learning from shares against learning from the majority."""

from collections.abc import Callable, Sequence

import numpy as np

from vlogmine_trainer.evaluation.measures import (
    by_uploader,
    likeliest,
    mean,
    plain,
    top_hits,
    verb_overlaps,
)
from vlogmine_trainer.evaluation.outcomes import Numbers, Record, Rows
from vlogmine_trainer.evaluation.verbs import across_alpha

FOLDS = 5

# Takes the training rows, their targets in that order, and the test rows, which it predicts.
FitPredict = Callable[[Rows, Numbers, Rows], Numbers]


def five_fold(truth: Numbers, uploaders: Sequence[str], fit_predict: FitPredict) -> Record:
    """Each item is predicted once, by a model that did not see it. One item alone is not."""
    if len(truth) != len(uploaders):
        raise ValueError(f"there are {len(uploaders)} uploaders for {len(truth)} items")
    rows = np.flatnonzero(~np.isnan(truth).all(axis=1))
    owners = [uploaders[row] for row in rows.tolist()]
    folds = _deal(truth[rows], owners) if len(rows) > 1 else []
    targets = {"shares": truth, "majority_vote": majority_vote(truth)}
    predictions = {name: np.zeros(truth.shape) for name in (*targets, "commonest")}
    judged = np.full(truth.shape, np.nan)
    for fold in folds:
        train, test = np.delete(rows, fold), rows[fold]
        judged[test] = truth[test]
        predictions["commonest"][test] = np.nan_to_num(mean(truth[train]))
        for name, target in targets.items():
            predicted = fit_predict(train, target[train], test)
            if predicted.shape != truth[test].shape or not np.isfinite(predicted).all():
                raise ValueError(f"expected finite predictions of shape {truth[test].shape}")
            predictions[name][test] = predicted
    return {
        "items": len(rows),
        "uploaders": len(set(owners)),
        "folds": len(folds),
        "dealt_by": "uploader" if by_uploader(owners) else "majority verb",
        "equation_3": {name: plain(mean(top_hits(judged, p))) for name, p in predictions.items()},
        "equation_7": {
            name: plain(mean(verb_overlaps(judged, p))) for name, p in predictions.items()
        },
        "by_alpha": across_alpha(judged, predictions),
    }


def majority_vote(truth: Numbers) -> Numbers:
    """One-hot for the verb with the most votes; all zero where nobody chose any."""
    winners = likeliest(truth, truth)[:, None] == np.arange(truth.shape[1])
    return np.where(np.isnan(truth), truth, winners & (truth > 0))


def _deal(truth: Numbers, uploaders: Sequence[str]) -> list[Rows]:
    if by_uploader(uploaders):
        from sklearn.model_selection import GroupKFold  # slow to import

        return [test for _, test in GroupKFold(FOLDS).split(truth, groups=uploaders)]
    order = np.argsort(likeliest(truth, truth), kind="stable")
    return [np.sort(order[start::FOLDS]) for start in range(min(FOLDS, len(order)))]
