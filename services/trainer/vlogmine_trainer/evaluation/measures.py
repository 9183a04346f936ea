"""The one figure by which a head is judged, and how sure it is.

Each measure takes weights, items x resamples, so that a bootstrap sorts the scores only once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, SupportsFloat

import numpy as np
from numpy.typing import NDArray

from vlogmine_trainer.evaluation import boxes
from vlogmine_trainer.evaluation.outcomes import Flags, Numbers, Outcomes, Rows

NAMES = {
    "one": "accuracy",
    "any": "mean AP",
    "shares": "verb accuracy",
    "boxes": "box AP",
    "map": "soft Dice",
}
ALPHA = 0.5
COVERED = 0.3  # of a cell; a small hand fills no cell by half
MIN_UPLOADERS = 5  # with fewer, there are too few ways to draw or deal them
RESAMPLES = 400
SEED = 0


@dataclass(frozen=True)
class Gain:
    """Two headlines, and the 90% interval of the challenger's minus the champion's."""

    challenger: float
    champion: float
    low: float
    high: float


def headline(outcomes: Outcomes) -> float:
    """The measure of NAMES. Higher is better; NaN if nothing can be measured."""
    return float(_headlines(outcomes, _each_once(outcomes.truth))[0])


def interval(outcomes: Outcomes) -> tuple[float, float]:
    """The headline's 95% interval; NaN where it rests on too few answers to have one."""
    values = _headlines(outcomes, _resamples(outcomes))
    if np.isnan(values).mean() > 0.05:
        return np.nan, np.nan
    low, high = np.nanquantile(values, [0.025, 0.975])
    return float(low), float(high)


def gain(challenger: Outcomes, champion: Outcomes) -> Gain:
    if (
        challenger.answer != champion.answer
        or list(challenger.classes) != list(champion.classes)
        or list(challenger.uploaders) != list(champion.uploaders)
        or not np.array_equal(challenger.truth, champion.truth, equal_nan=True)
    ):
        raise ValueError("challenger and champion must be judged on the same items and classes")
    weights = _resamples(challenger)
    differences = _headlines(challenger, weights) - _headlines(champion, weights)
    # A resample that measures nothing shows no gain. Were it left out, the rank of a single
    # lucky positive would pass for a sure one.
    low, high = np.quantile(np.nan_to_num(differences), [0.05, 0.95])
    return Gain(headline(challenger), headline(champion), float(low), float(high))


def by_uploader(uploaders: Sequence[str]) -> bool:
    """Whether to resample and deal whole uploaders, and not single items."""
    return len(set(uploaders)) >= MIN_UPLOADERS


def answered(outcomes: Outcomes) -> Rows:
    """The items that have a conclusive answer."""
    known = outcomes.truth > 0.5 if outcomes.answer == "one" else ~np.isnan(outcomes.truth)
    return np.flatnonzero(known.any(axis=1))


def likeliest(truth: Numbers, scores: Numbers) -> Rows:
    """Each item's best class, of those that have an answer."""
    best: Rows = np.where(np.isnan(truth), -np.inf, scores).argmax(axis=1)
    return best


def top_hits(truth: Numbers, predicted: Numbers) -> Numbers:
    """Equation 3 for each item. Where classes tie for the most votes, each is right."""
    votes = np.nan_to_num(truth)
    most = votes.max(axis=1)
    chosen = votes[np.arange(len(votes)), likeliest(truth, predicted)]
    return np.where(most > 0, chosen == most, np.nan)


def above(shares: Numbers, alpha: float) -> Flags:
    """Equation 5. The margin keeps 3 votes of 10 at 0.3 also where they came as float32."""
    return shares > alpha + 1e-6


def top_verbs(truth: Numbers, predicted: Numbers, alpha: float = ALPHA) -> Flags:
    """Equation 6: as many of the likeliest verbs as annotators put above alpha."""
    order = np.argsort(np.where(np.isnan(truth), np.inf, -predicted), axis=1, kind="stable")
    top: Flags = order.argsort(axis=1) < above(truth, alpha).sum(axis=1, keepdims=True)
    return top


def verb_overlaps(truth: Numbers, predicted: Numbers, alpha: float = ALPHA) -> Numbers:
    """Equation 7 for each item; NaN for one with no verb above alpha."""
    wanted = above(truth, alpha)
    return ratio((wanted & top_verbs(truth, predicted, alpha)).sum(axis=1), wanted.sum(axis=1))


def soft_dice(truth: Numbers, predicted: Numbers) -> Numbers:
    """For each item, 1 less the squared error over the two maps' own squares; NaN with no hand."""
    both = np.where(truth.any(axis=1), (truth**2 + predicted**2).sum(axis=1), 0)
    return ratio(2 * (truth * predicted).sum(axis=1), both)


def map_overlaps(truth: Numbers, predicted: Numbers) -> Numbers:
    """Each item's intersection over union, of the cells that are called and that hands cover."""
    true, called = truth >= COVERED, predicted >= COVERED
    return ratio((true & called).sum(axis=1), (true | called).sum(axis=1))


def average_precisions(truth: Numbers, predicted: Numbers) -> Numbers:
    """For each class; NaN for one that lacks a positive or a negative."""
    return _average_precisions(truth, predicted, _each_once(truth))[:, 0]


def mean(values: Numbers) -> Numbers:
    """Down the first axis, leaving NaN out. Unlike numpy's, it is quiet when nothing is left."""
    return ratio(np.nansum(values, axis=0), (~np.isnan(values)).sum(axis=0))


def ratio(part: NDArray[Any], whole: NDArray[Any]) -> Numbers:
    """NaN where the whole is nothing."""
    return np.asarray(part / np.where(whole > 0, whole, np.nan))


def plain(value: SupportsFloat) -> float | None:
    """As JSON holds it."""
    number = float(value)
    return round(number, 6) if np.isfinite(number) else None


def _headlines(outcomes: Outcomes, weights: Numbers) -> Numbers:
    if outcomes.answer == "any":
        return mean(_average_precisions(outcomes.truth, outcomes.predicted, weights))
    if outcomes.answer == "boxes":
        return boxes.average_precision(outcomes.truth, outcomes.predicted, weights)
    score = {"one": top_hits, "shares": verb_overlaps, "map": soft_dice}[outcomes.answer]
    scores = score(outcomes.truth, outcomes.predicted)
    known = ~np.isnan(scores)
    return ratio(scores[known] @ weights[known], weights[known].sum(axis=0))


def _average_precisions(truth: Numbers, predicted: Numbers, weights: Numbers) -> Numbers:
    found = np.full((truth.shape[1], weights.shape[1]), np.nan)
    for column, (answers, scores) in enumerate(zip(truth.T, predicted.T, strict=True)):
        # Ties rank negatives first, so a constant score earns nothing.
        order = np.lexsort((answers, -scores))
        order = order[~np.isnan(answers[order])]
        places = np.flatnonzero(answers[order] > 0.5)
        if not 0 < len(places) < len(order):
            continue
        ranked = weights[order]
        copies = ranked[places]
        hits, ranks = copies.cumsum(axis=0), ranked.cumsum(axis=0)
        # A positive that was drawn several times is judged at the middle one of its copies.
        back = (copies - 1) / 2
        precisions = (hits - back) / (ranks[places] - back)
        positives = np.where(hits[-1] < ranks[-1], hits[-1], 0)
        found[column] = ratio((copies * precisions).sum(axis=0), positives)
    return found


def _each_once(truth: Numbers) -> Numbers:
    return np.ones((len(truth), 1))


def _resamples(outcomes: Outcomes) -> Numbers:
    """How often each item is drawn. One uploader's items are alike, so they are drawn together."""
    rows = answered(outcomes)
    weights = np.zeros((len(outcomes.truth), RESAMPLES), np.float32)
    if len(rows) > 1:  # one item would give an interval of no width
        uploaders = [outcomes.uploaders[row] for row in rows]
        keys = np.array(uploaders) if by_uploader(uploaders) else rows
        groups, group_of = np.unique(keys, return_inverse=True)
        chances = np.full(len(groups), 1 / len(groups))
        drawn = np.random.default_rng(SEED).multinomial(len(groups), chances, RESAMPLES)
        weights[rows] = drawn.T[group_of]
    return weights
