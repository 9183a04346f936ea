"""Decides what a person is asked next."""

import heapq
import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from vlogmine_catalog.review.forms import Asking
from vlogmine_catalog.review.history import History
from vlogmine_catalog.review.subjects import Subjects
from vlogmine_catalog.review.tallies import key_of

SAMPLE_EVERY = 5
TEST_EVERY = 10
HOLD_SECONDS = 300  # after which a closed page's items go to others


class Pick(NamedTuple):
    subject: str
    sampled: bool = False
    frame_us: int | None = None  # the frame that others were asked about


class Picks(NamedTuple):
    new: list[Pick]
    settled: list[str]  # of the held clips, those that need not be asked any more


class Queue:
    def __init__(self, history: History, subjects: Subjects) -> None:
        self._history, self._subjects = history, subjects
        # By task and person: until when their page holds which subjects.
        self._holds: dict[str, dict[str, tuple[float, set[str]]]] = defaultdict(dict)

    def next(self, asking: Asking) -> Picks:
        with self._history.so_far():
            task, now = asking.task, time.monotonic()
            holds = {name: hold for name, hold in self._holds[task].items() if hold[0] > now}
            mine = {key_of(task, clip_id)[1] for clip_id in asking.held}
            holds[asking.annotator] = now + HOLD_SECONDS, mine
            self._holds[task] = holds
            held = Counter(subject for _, subjects in holds.values() for subject in subjects)
            turn = _Turn(asking, self._history, self._subjects, mine, held)
            settled = [each for each in asking.held if turn.is_settled(key_of(task, each)[1])]
            return Picks(list(turn.picks()), settled)


class _Turn:
    """One request. What it picks joins `mine`."""

    def __init__(
        self,
        asking: Asking,
        history: History,
        subjects: Subjects,
        mine: set[str],
        held: Counter[str],
    ) -> None:
        self._asking, self._board, self._subjects = asking, history.boards[asking.task], subjects
        self._tally, self._mine, self._held = partial(history.tally, asking.task), mine, held
        self._skipped = {key_of(asking.task, clip_id)[1] for clip_id in asking.skipped}

    def is_settled(self, subject: str) -> bool:
        tally = self._tally(subject)
        return tally is not None and (
            self._asking.annotator in tally.chosen
            or not self._board.stands(tally)
            or (tally.voters >= self._asking.people and not tally.known)
        )

    def picks(self) -> Iterator[Pick]:
        asking = self._asking
        sample, tests = self._sample(), self._tests()
        usual = self._informative() if asking.mode == "mixed" else sample
        if asking.clip_id:
            yield self._pick(key_of(asking.task, asking.clip_id)[1])
        for _ in range(asking.count - bool(asking.clip_id)):
            place = self._board.answers[asking.annotator] + len(self._mine)
            block, within = divmod(place, TEST_EVERY)
            # At another place in each block, or people would learn when to take care.
            is_test = random.Random(f"{asking.annotator} {block}").randrange(TEST_EVERY) == within
            due = [tests] * is_test + [sample] * (place % SAMPLE_EVERY == SAMPLE_EVERY - 1)
            pick = next((pick for source in (*due, usual, tests) for pick in source), None)
            if pick is None:
                return
            yield pick

    def _informative(self) -> Iterator[Pick]:
        """What others have begun comes first."""
        ranked = self._subjects.most_informative(self._asking.task, self._board.tallies)
        fresh = (subject for subject in ranked if not self._tally(subject))
        subjects = chain(self._board.short_of(self._asking.people), fresh)
        return map(self._pick, filter(self._has_room, subjects))

    def _sample(self) -> Iterator[Pick]:
        drawn = self._subjects.at_random(self._asking.task, self._board.tallies)
        fresh = (each for each in drawn if not self._tally(each[1]))
        for _, subject in heapq.merge(self._board.drawn_short_of(self._asking.people), fresh):
            if self._has_room(subject):
                # Who sets known answers picks the clear cases, which are no random sample.
                yield self._pick(subject, sampled=self._asking.mode != "known")

    def _tests(self) -> Iterator[Pick]:
        known = [] if self._asking.mode == "known" else list(self._board.known)
        random.shuffle(known)
        return map(self._pick, filter(self._is_new_to_them, known))

    def _is_new_to_them(self, subject: str) -> bool:
        tally = self._tally(subject)
        return not ((tally and self._asking.annotator in tally.chosen) or subject in self._mine)

    def _has_room(self, subject: str) -> bool:
        if subject in self._skipped or not self._is_new_to_them(subject):
            return False
        voters = tally.voters if (tally := self._tally(subject)) else 0
        return voters + self._held[subject] < self._asking.people

    def _pick(self, subject: str, sampled: bool = False) -> Pick:
        self._mine.add(subject)
        tally = self._tally(subject)
        return Pick(subject, sampled, tally.start_us if tally else None)
