"""Decides what a person is asked next."""

import heapq
import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from vlogmine_catalog.review.forms import Asking
from vlogmine_catalog.review.history import History
from vlogmine_catalog.review.subjects import Subjects, is_askable
from vlogmine_catalog.review.tallies import Tally, key_of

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
    def __init__(
        self, history: History, subjects: Subjects, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._history, self._subjects, self._clock = history, subjects, clock
        # By task and person: until when their page holds which subjects.
        self._holds: dict[str, dict[str, tuple[float, set[str]]]] = defaultdict(dict)

    def next(self, asking: Asking) -> Picks:
        with self._history.current():
            task, now = asking.task, self._clock()
            holds = {name: hold for name, hold in self._holds[task].items() if hold[0] > now}
            mine = {key_of(task, clip_id)[1] for clip_id in asking.held}
            holds[asking.annotator] = now + HOLD_SECONDS, mine
            self._holds[task] = holds
            held = Counter(subject for _, subjects in holds.values() for subject in subjects)
            turn = _Turn(asking, self._history.tallies[task], self._subjects, mine, held)
            settled = [each for each in asking.held if turn.is_settled(key_of(task, each)[1])]
            return Picks(list(turn.picks()), settled)


class _Turn:
    """One request. What it picks joins `mine`."""

    def __init__(
        self,
        asking: Asking,
        tallies: dict[str, Tally],
        subjects: Subjects,
        mine: set[str],
        held: Counter[str],
    ) -> None:
        self._asking, self._tallies, self._subjects = asking, tallies, subjects
        self._mine, self._held = mine, held
        self._answered = 0
        self._known: list[str] = []
        self._short: list[str] = []  # of opinions
        for subject, tally in tallies.items():
            if asking.annotator in tally.chosen:
                self._answered += 1
            elif (tally.known or tally.voters < asking.people) and self._stands(tally):
                (self._known if tally.known else self._short).append(subject)

    def is_settled(self, subject: str) -> bool:
        tally = self._tallies.get(subject)
        return tally is not None and (
            self._asking.annotator in tally.chosen
            or not self._stands(tally)
            or (tally.voters >= self._asking.people and not tally.known)
        )

    def picks(self) -> Iterator[Pick]:
        asking = self._asking
        sample, tests = self._sample(), self._tests() if asking.mode != "known" else iter(())
        usual = self._informative() if asking.mode == "mixed" else sample
        if asking.clip_id:
            yield self._pick(key_of(asking.task, asking.clip_id)[1])
        for _ in range(asking.count - bool(asking.clip_id)):
            place = self._answered + len(self._mine)
            block, within = divmod(place, TEST_EVERY)
            # At another place in each block, or people would learn when to take care.
            is_test = random.Random(f"{asking.annotator} {block}").randrange(TEST_EVERY) == within
            due = [tests] * is_test + [sample] * (place % SAMPLE_EVERY == SAMPLE_EVERY - 1)
            pick = next((pick for source in (*due, usual, tests) for pick in source), None)
            if pick is None:
                return
            yield pick

    def _informative(self) -> Iterator[Pick]:
        """What others have begun comes first, and of that what they disagree on."""

        def rank(subject: str) -> tuple[int, int]:
            tally = self._tallies[subject]
            return -len(set(tally.chosen.values())), tally.answered_us

        yield from map(self._pick, filter(self._has_room, sorted(self._short, key=rank)))
        ranked = self._subjects.most_informative(self._asking.task, self._tallies)
        fresh = (subject for subject in ranked if subject not in self._tallies)
        yield from map(self._pick, filter(self._has_room, fresh))

    def _sample(self) -> Iterator[Pick]:
        tallies = self._tallies
        begun = ((tallies[s].clip.draw, s) for s in self._short if tallies[s].pipeline_kept)
        fresh = (
            each for each in self._subjects.at_random(self._asking.task) if each[1] not in tallies
        )
        for _, subject in heapq.merge(sorted(begun), fresh):
            if self._has_room(subject):
                yield self._pick(subject, sampled=True)

    def _tests(self) -> Iterator[Pick]:
        random.shuffle(self._known)
        return (self._pick(subject) for subject in self._known if subject not in self._mine)

    def _has_room(self, subject: str) -> bool:
        voters = tally.voters if (tally := self._tallies.get(subject)) else 0
        return subject not in self._mine and voters + self._held[subject] < self._asking.people

    def _stands(self, tally: Tally) -> bool:
        return is_askable(self._asking.task, tally.clip.drop_reason)

    def _pick(self, subject: str, sampled: bool = False) -> Pick:
        self._mine.add(subject)
        tally = self._tallies.get(subject)
        return Pick(subject, sampled, tally.start_us if tally else None)
