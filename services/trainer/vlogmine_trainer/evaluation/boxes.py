"""Measures boxes as the VLOG paper does: by average precision at an overlap of a half."""

from typing import NamedTuple

import numpy as np

from vlogmine_core.boxes import CONTACT, SCORE, by_slot, overlaps
from vlogmine_core.records import TOUCHING
from vlogmine_trainer.evaluation.outcomes import Flags, Numbers, Rows

MIN_OVERLAP = 0.5
MIN_SCORE = 0.02  # the guesses below it change no figure


class Matches(NamedTuple):
    """A row for each guess, likeliest first."""

    frames: Rows
    scores: Numbers
    hits: Flags


def match(truth: Numbers, predicted: Numbers) -> Matches:
    """Both hold a head's columns for each frame. A hand counts for its likeliest guess only."""
    rows = []
    for frame, (hands, guesses) in enumerate(zip(by_slot(truth), by_slot(predicted), strict=True)):
        guesses = guesses[guesses[:, SCORE] >= MIN_SCORE]
        guesses, free = guesses[np.argsort(-guesses[:, SCORE])], hands[:, SCORE] > 0
        for guess, shared in zip(guesses, overlaps(guesses, hands), strict=True):
            best = np.nan_to_num(shared * free).argmax()
            if hit := bool(free[best] and shared[best] >= MIN_OVERLAP):
                free[best] = False
            rows.append((frame, guess[SCORE], hit))
    table = np.array(sorted(rows, key=lambda row: (-row[1], row[2]))).reshape(-1, 3)
    return Matches(table[:, 0].astype(int), table[:, 1], table[:, 2] > 0)


def by_frame(truth: Numbers, predicted: Numbers) -> dict[str, float]:
    """The shares of frames with the right number of hands, and of touching hands where known."""
    hands, guesses = by_slot(truth), by_slot(predicted)
    called = guesses[..., SCORE] >= 0.5
    off = {
        "right_hand_count": hands[..., SCORE].sum(axis=1) - called.sum(axis=1),
        "right_touching_count": hands[..., CONTACT].sum(axis=1)
        - (called & (guesses[..., CONTACT] >= TOUCHING)).sum(axis=1),
    }
    known = {name: each[~np.isnan(each)] for name, each in off.items()}
    return {name: (each == 0).mean() if len(each) else np.nan for name, each in known.items()}


def average_precision(truth: Numbers, predicted: Numbers, weights: Numbers) -> Numbers:
    """For each column of weights, frames x resamples. A hand that was missed counts as zero."""
    found = match(truth, predicted)
    copies = weights[found.frames]
    hits = copies * found.hits[:, None]
    precisions = hits.cumsum(axis=0) / np.maximum(copies.cumsum(axis=0), 1)
    hands = np.nansum(by_slot(truth)[..., SCORE], axis=1) @ weights
    return np.asarray((hits * precisions).sum(axis=0) / np.where(hands > 0, hands, np.nan))
