"""How often each annotator agrees with the answers that are known."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from vlogmine_catalog.review.precision import Share, share_of
from vlogmine_catalog.review.tallies import Chosen, Tally

MIN_OVERLAP = 0.5  # of the union, since no two people choose the very same verbs


@dataclass(frozen=True)
class Annotator:
    name: str
    answers: int
    reliability: Share | None


def annotators_of(tallies: Iterable[Tally]) -> list[Annotator]:
    """The busiest first."""
    answers: Counter[str] = Counter()
    outcomes = defaultdict(list)
    for tally in tallies:
        for name, chosen in tally.chosen.items():
            answers[name] += 1
            if tally.known and tally.tests(name):
                outcomes[name].append(agrees(chosen, frozenset(tally.known.annotation.labels)))
    return [Annotator(name, n, share_of(outcomes[name])) for name, n in answers.most_common()]


def agrees(chosen: Chosen, known: frozenset[str]) -> bool:
    return chosen is not None and len(chosen & known) >= MIN_OVERLAP * len(chosen | known)
