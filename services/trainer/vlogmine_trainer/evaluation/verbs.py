"""The measures of the verbs paper, beyond its headline."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from vlogmine_core.answers.co_occurrence import symmetric, top_pairs
from vlogmine_trainer.evaluation.measures import ALPHA, above, mean, plain, ratio, verb_overlaps
from vlogmine_trainer.evaluation.outcomes import Flags, Numbers, Outcomes, Record

ALPHAS = tuple(tenth / 10 for tenth in range(1, 10))


def across_alpha(truth: Numbers, predictions: Mapping[str, Numbers]) -> list[Record]:
    """The paper's table 2, with equation 7 under the name of each prediction."""
    table = []
    for alpha in ALPHAS:
        verbs = above(truth, alpha).sum(axis=1)
        videos = (verbs > 0).sum()
        row = {
            "alpha": alpha,
            "videos": int(videos),
            "verbs_per_video": plain(ratio(verbs.sum(), videos)),
        }
        for name, predicted in predictions.items():
            row[name] = plain(mean(verb_overlaps(truth, predicted, alpha)))
        table.append(row)
    return table


def verb_errors(outcomes: Outcomes) -> list[Record]:
    """Equation 8, which the paper calls a squared error and prints as an absolute one."""
    errors = mean(np.abs(outcomes.truth - outcomes.predicted))
    return [
        {"verb": verb, "error": plain(error), "mean_share": plain(share)}
        for verb, error, share in zip(outcomes.classes, errors, mean(outcomes.truth), strict=True)
    ]


def ticks(ballots: Sequence[frozenset[str]], verbs: Sequence[str]) -> Flags:
    """Ballots x verbs."""
    rows = [[verb in ballot for verb in verbs] for ballot in ballots]
    return np.array(rows, bool).reshape(len(ballots), len(verbs))


def together(first: Flags, second: Flags) -> NDArray[np.float64]:
    """How many rows have verb i in the first and verb j in the second."""
    counts: NDArray[np.float64] = first.T.astype(float) @ second.astype(float)
    return counts


def co_occurrence(outcomes: Outcomes) -> list[Record]:
    """The pairs that lead by any of the ways to count, each with its figure by all of them."""
    known = ~np.isnan(outcomes.truth)
    choices = {
        "annotated": (above(outcomes.truth, ALPHA), known),
        "predicted": (above(outcomes.predicted, ALPHA), known),
    }
    if ballots := [ballot for item in outcomes.ballots for ballot in item]:
        asked = known.repeat([len(item) for item in outcomes.ballots], axis=0)
        choices["on_ballots"] = (ticks(ballots, outcomes.classes), asked)

    scores = {}
    pairs: set[tuple[int, int]] = set()
    for name, (ticked, asked) in choices.items():
        chosen = ticked & asked
        counts = together(chosen, chosen)
        # The divisor is C_ii, over the rows where j has an answer too.
        scores[name] = symmetric(counts, together(chosen, asked))
        pairs.update(top_pairs(counts, scores[name]))
    return [
        {"verbs": [outcomes.classes[i] for i in pair], "on_ballots": None}
        | {name: plain(score[pair]) for name, score in scores.items()}
        for pair in sorted(pairs, key=lambda pair: (-sum(s[pair] for s in scores.values()), pair))
    ]
