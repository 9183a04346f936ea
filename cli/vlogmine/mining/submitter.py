"""Hands videos to the running services, and waits for them if asked."""

import time
from collections import deque

from vlogmine.mining.runs import Runner, Watcher
from vlogmine.stack.addresses import running_addresses
from vlogmine.workspace.opening import Opened
from vlogmine_core.errors import InputError, OutageError, SetupError
from vlogmine_core.events_pb2 import Video
from vlogmine_core.kafka.clients import Cluster, Letter, Sender, letter_of, log
from vlogmine_core.kafka.topics import parse, topic_named
from vlogmine_core.storage import keys
from vlogmine_core.storage.erasures import ErasedError, is_erased
from vlogmine_core.storage.ledger import manifest_of, settle, source_at
from vlogmine_core.stored_pb2 import Source
from vlogmine_crawler.budget.queue import Queue
from vlogmine_crawler.budget.tallies import TOTAL, tally_of
from vlogmine_crawler.discovery.candidates import Candidates, Scope
from vlogmine_crawler.intake.admission import admit, first_event
from vlogmine_crawler.state.outcomes import UNFETCHED, Step
from vlogmine_crawler.state.tables import State
from vlogmine_crawler.web.pacing import PATIENCE_SECONDS

POLL_SECONDS, MAX_POLL_SECONDS = 0.05, 0.5  # for each video that is under way, and in all
MISSES_PER_POLL = 4
QUEUE_POLL_SECONDS = 0.2


class Submitter(Runner):
    has_services = True

    def __init__(self, place: Opened, watcher: Watcher, wait: bool) -> None:
        super().__init__(place, watcher)
        self._wait = wait
        self._under_up = bool(running_addresses(place.workspace))
        log.disabled = True  # a fault is told once, as this command's error
        Cluster(self.settings.kafka).create_topics()
        self._sender = Sender(self.settings.kafka)

    def work(self, videos: list[Video]) -> None:
        self.watcher.begin([video.url for video in videos])
        pending: deque[Video] = deque()
        for wanted in videos:
            try:
                source = admit(wanted, self.store)
            except ErasedError:
                self.report_forgotten(wanted.url)
                continue
            if source.failure:
                self.report_failure(wanted.url, source.failure)
                continue
            try:
                event = first_event(source.video, self.store, self.settings)
                self._sender.send([letter_of(event)])
            except BaseException as error:
                # Left as pending, it would wait for an event that may never have been sent.
                settle(source.video, self.store, f"not submitted: {error or 'interrupted'}")
                raise
            pending.append(source.video)
        while self._wait and pending:
            self._pause(min(POLL_SECONDS * len(pending), MAX_POLL_SECONDS))
            # In turns, so that waiting for thousands does not load the store.
            missed: list[Video] = []
            while pending and len(missed) < MISSES_PER_POLL:
                if not self._has_ended(video := pending.popleft()):
                    missed.append(video)
            pending += missed
        self.queued += len(pending)

    def work_queue(self, state: State, scope: Scope, most: int | None) -> None:
        """The crawler service finds them in the database."""
        if not state.is_served():
            raise SetupError(
                "no crawler service reads this workspace's queue: start one, or give it and this "
                "command the same catalog.database_url"
            )
        candidates, queue = Candidates(state, self.settings), Queue(state, self.settings)

        def mined_so_far() -> int:
            with state.reading() as db:
                return tally_of(db, *TOTAL).videos

        before = mined_so_far()
        # In the order of the steps, so that a video that moves on meanwhile is still seen.
        while self._wait and (
            candidates.count(scope, Step.LOOK, Step.SCORE)
            or queue.has_work(scope, PATIENCE_SECONDS)
            or queue.is_downloading(scope)
            or candidates.count(scope, Step.MINE)
        ):
            self._pause(QUEUE_POLL_SECONDS)
        if not scope.asked:  # else each is reported by itself
            self.mined += mined_so_far() - before
            self.queued += candidates.count(scope, *UNFETCHED, Step.MINE)

    def retry_letter(self, source: Source) -> None:
        letter, url = source.letter, source.video.url
        try:
            parse(topic_named(letter.topic), letter.payload)
        except InputError as error:  # sent again, it would only come back
            self.watcher.note(f"{url} is dismissed: {error}. It stays in the dead-letters topic.")
        else:
            self._sender.send([Letter(letter.topic, letter.key, letter.payload)])
            self.queued += 1
        self.store.delete(keys.source(url))

    def is_stuck(self, source: Source) -> bool:
        return False  # the services are on their way to it

    def _pause(self, seconds: float) -> None:
        time.sleep(seconds)
        if self._under_up and not running_addresses(self.place.workspace):
            raise SetupError("`up` has stopped; the submitted videos go on when it starts again")

    def _has_ended(self, video: Video) -> bool:
        url = video.url
        try:
            source = source_at(url, self.store)
            if source and source.pending:
                return False
            manifest = source and not source.failure and manifest_of(source.video.id, self.store)
            if manifest:
                self.report_mined(url, manifest)
            elif is_erased(video, self.store):
                self.report_forgotten(url)
            else:
                self.report_failure(url, (source and source.failure) or "no longer in the store")
            return True
        except OutageError:
            self.watcher.note("The store cannot be reached; still waiting.")
            return False
