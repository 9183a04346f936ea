"""The formulas: how evenly uploaders share the data, and how many categories are still unseen."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
NODES, WEIGHTS = np.polynomial.legendre.leggauss(48)
NEGLIGIBLE = -30  # as a logarithm
Z = 1.96


class Richness(NamedTuple):
    estimate: float
    low: float
    high: float


def gini(amounts: Numbers) -> float:
    """0 if all have the same, and near 1 if one has all."""
    count = len(amounts)
    ranks = 2 * np.arange(1, count + 1) - count - 1
    return float(ranks @ np.sort(amounts) / (count * amounts.sum()))


def lorenz(amounts: Numbers, points: int = 51) -> Numbers:
    """The share that the smallest 0%, ..., 100% have together."""
    shares = np.append(0, np.sort(amounts).cumsum() / amounts.sum())
    places = np.linspace(0, 1, len(shares))
    return np.asarray(np.interp(np.linspace(0, 1, points), places, shares))


def draws_before_repeat(amounts: Numbers) -> float:
    """The mean number of random draws before one has the owner of an earlier one.

    The birthday problem with unequal chances p: the draw that repeats is, on average, the
    integral of exp(-t) * prod(1 + p * t) over t from 0 on.
    """
    chances = amounts / amounts.sum()

    def log_integrand(at: float) -> float:
        return float(np.log1p(chances * at).sum() - at)

    end = 8 / math.sqrt(chances @ chances)
    while log_integrand(end) > NEGLIGIBLE:
        end *= 1.5
    values = np.exp([log_integrand(at) for at in end * (NODES + 1) / 2])
    return float(end / 2 * WEIGHTS @ values) - 1


def chao(incidences: Collection[int], units: int) -> Richness:
    """Chao2, bias-corrected, from the number of units in which each category was seen.

    It is a lower bound. The 95% interval is log-normal, so it never reaches below those seen.
    """
    seen = len(incidences)
    once, twice = (sum(times == wanted for times in incidences) for wanted in (1, 2))
    k = (units - 1) / units
    unseen = k * once * (once - 1) / (2 * (twice + 1))
    if not unseen:
        return Richness(seen, seen, seen)
    variance = (
        unseen
        + k**2 * once * (2 * once - 1) ** 2 / (4 * (twice + 1) ** 2)
        + k**2 * once**2 * twice * (once - 1) ** 2 / (4 * (twice + 1) ** 4)
    )
    factor = math.exp(Z * math.sqrt(math.log1p(variance / unseen**2)))
    return Richness(seen + unseen, seen + unseen / factor, seen + unseen * factor)
