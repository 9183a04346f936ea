"""One task's tallies, kept in the orders that the queue takes them in."""

import heapq
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Iterator

from vlogmine_catalog.review.subjects import Drawn, is_askable
from vlogmine_catalog.review.tallies import Tally

_Place = tuple[float, ...]
_Rows = dict[int, list[tuple[_Place, str]]]  # by the number of voters, each list sorted


class Board:
    """A request must not cost more as answers pile up, so nothing here is sorted on demand."""

    def __init__(self, task: str) -> None:
        self.tallies: dict[str, Tally] = {}  # by the id of the clip or the video
        self.answers: Counter[str] = Counter()  # by annotator
        self.known: set[str] = set()
        self._task = task
        self._by_need: _Rows = defaultdict(list)
        self._by_draw: _Rows = defaultdict(list)

    def add(self, subject: str, tally: Tally) -> None:
        self.tallies[subject] = tally
        self.answers.update(tally.chosen.keys())
        if tally.known and self.stands(tally):
            self.known.add(subject)
        for row, place in self._places(tally):
            insort(row, (place, subject))

    def remove(self, subject: str) -> None:
        tally = self.tallies.pop(subject)
        self.answers.subtract(tally.chosen.keys())
        self.known.discard(subject)
        for row, place in self._places(tally):
            del row[bisect_left(row, (place, subject))]

    def stands(self, tally: Tally) -> bool:
        return is_askable(self._task, tally.clip.drop_reason)

    def short_of(self, people: int) -> Iterator[str]:
        """Those that people disagree on first, and then as they were first answered."""
        return (subject for _, subject in _merged(self._by_need, people))

    def drawn_short_of(self, people: int) -> Iterator[Drawn]:
        """Of the clips that the pipeline kept."""
        return ((place[0], subject) for place, subject in _merged(self._by_draw, people))

    def _places(self, tally: Tally) -> Iterator[tuple[list[tuple[_Place, str]], _Place]]:
        if self.stands(tally) and not tally.known:
            opinions = len(set(tally.chosen.values()))
            yield self._by_need[tally.voters], (-opinions, tally.answered_us)
            if tally.pipeline_kept:
                yield self._by_draw[tally.voters], (tally.clip.draw,)


def _merged(rows: _Rows, people: int) -> Iterator[tuple[_Place, str]]:
    return iter(heapq.merge(*(row for voters, row in rows.items() if voters < people)))
