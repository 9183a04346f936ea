"""How often two verbs go together, as the verbs paper measures it."""

import numpy as np
from numpy.typing import NDArray

TOP_PAIRS = 40
MIN_TOGETHER = 2  # two verbs that were each seen once, together, would score 1


def symmetric(counts: NDArray[np.float64], totals: NDArray[np.float64]) -> NDArray[np.float64]:
    """The paper's S(i, j): the mean of i's share that goes with j, and j's that goes with i."""
    shares = np.divide(counts, totals, out=np.zeros(counts.shape), where=totals > 0)
    scores: NDArray[np.float64] = (shares + shares.T) / 2
    return scores


def top_pairs(counts: NDArray[np.float64], scores: NDArray[np.float64]) -> list[tuple[int, int]]:
    first, second = np.nonzero(np.triu(counts, 1) >= MIN_TOGETHER)
    best = np.lexsort((-counts[first, second], -scores[first, second]))[:TOP_PAIRS]
    return list(zip(first[best].tolist(), second[best].tolist(), strict=True))
