"""The share of the pipeline's kept clips that people keep too, from the random sample alone.

The sample takes those clips in the order of their `draw`, and passes over any that has an answer
already. Such an answer counts once it has been passed, and not before: the informative queue takes
the doubtful clips, so both to leave them all out and to count them all would be biased.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

from vlogmine_catalog.review.tallies import Tally

Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Share:
    """With Wilson's 95% interval, which holds for few cases and near 0 and 1."""

    right: int
    of: int
    value: float
    low: float
    high: float


def share_of(outcomes: Sequence[bool]) -> Share | None:
    right, count = sum(outcomes), len(outcomes)
    if not count:
        return None
    centre = (right + Z**2 / 2) / (count + Z**2)
    reach = Z * sqrt(right * (count - right) / count + Z**2 / 4) / (count + Z**2)
    return Share(right, count, right / count, max(0.0, centre - reach), min(1.0, centre + reach))


def sample_among(answered: Iterable[Tally]) -> list[Tally]:
    """The last that was drawn comes first."""
    sample, passed_us = [], 0
    kept = (tally for tally in answered if tally.pipeline_kept)
    for tally in sorted(kept, key=lambda tally: -tally.clip.draw):
        passed_us = max(passed_us, tally.sampled_us)
        # By the time, since a video that was mined later has draws that the sample never passed.
        if tally.sampled_us or tally.answered_us < passed_us:
            sample.append(tally)
    return sample


def precision_of(sample: Iterable[Tally]) -> Share | None:
    """Clips on which people could not tell, or tied, are left out."""
    return share_of([tally.passes for tally in sample if tally.passes is not None])
