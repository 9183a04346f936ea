"""The crawler service's own work: each loop is a thread, and the database joins them."""

import logging
import threading
from collections.abc import Callable
from contextlib import closing
from functools import partial

from vlogmine_core.errors import InputError, OutageError, VlogmineError
from vlogmine_core.events_pb2 import Video, VideoFetched, VideoScored, Yield
from vlogmine_core.identity import is_local
from vlogmine_core.kafka.clients import Sender, letter_of
from vlogmine_core.kafka.handling import patiently
from vlogmine_core.kafka.service import Service, Task
from vlogmine_core.monitoring import metrics
from vlogmine_core.storage.erasures import ErasedError, sieve
from vlogmine_core.storage.store import Store
from vlogmine_crawler.budget import tallies, yield_feed
from vlogmine_crawler.budget.queue import Queue
from vlogmine_crawler.budget.results import collect, record_miss
from vlogmine_crawler.discovery.candidates import Candidates, Scope
from vlogmine_crawler.discovery.listings import Listings
from vlogmine_crawler.discovery.reading import (
    Discovery,
    connected,
    contained,
    without_key,
    working_scope,
)
from vlogmine_crawler.discovery.thumbnails import Gate
from vlogmine_crawler.downloads.backlog import require_short_backlog
from vlogmine_crawler.downloads.stage import Downloader
from vlogmine_crawler.intake.admission import admit, first_event
from vlogmine_crawler.state.outcomes import Outcome, Step
from vlogmine_crawler.state.tables import State

IDLE_SECONDS = 1.0
REOPEN_SECONDS = 300
MOST_UNSCORED = 200  # on their way through the classifier
# A source is read no further while this many of its videos wait at a step.
MOST_WAITING = {Step.LOOK: 2000, Step.DOWNLOAD: 250_000}
FULL_SECONDS = 10
log = logging.getLogger(__name__)


class Unattended:
    def __init__(self, service: Service, store: Store, state: State, gate: Gate) -> None:
        self._service, self._store, self._state, self._gate = service, store, state, gate
        self._settings = service.settings
        self._candidates = Candidates(state, self._settings)
        self._queue = Queue(state, self._settings)
        self._scope = patiently(
            partial(working_scope, self._settings, state), "start", service.stop
        )

    def tasks(self) -> list[Task]:
        """A thread for each source, so that one that hangs or fails stops no other."""
        sources = [partial(self._discover, name) for name in self._settings.crawler.sources]
        return [*sources, self._look, self._download, self._collect, self._learn]

    def _discover(self, name: str, stop: threading.Event) -> None:
        own = self._settings.crawler.sources[name]
        while not stop.is_set():
            try:
                with connected(own, self._settings, self._state) as source:
                    discovery = Discovery(name, source, self._state, self._store)
                    _repeat(partial(self._read, name, discovery), "discover", stop)
            except VlogmineError as error:
                cause = without_key(error, own)
                log.warning("source %s: %s", name, cause, extra={"stage": "discover"})
                listings = Listings(name, self._state, self._settings.crawler)
                patiently(partial(listings.stop, cause), "discover", stop)
                stop.wait(IDLE_SECONDS if isinstance(error, OutageError) else REOPEN_SECONDS)

    def _read(self, name: str, discovery: Discovery) -> bool:
        with self._state.reading() as db:
            if tallies.has_reached_target(db, self._settings.crawler):
                return False
        if (reading := discovery.read_next()) is None:
            return False
        for cause in filter(None, [reading.error, *reading.problems]):
            log.warning("source %s: %s", name, cause, extra={"stage": "discover"})
        if reading.fresh:
            log.info("source %s: %d new", name, reading.fresh, extra={"stage": "discover"})
        while self.is_full(name) and not self._service.stop.wait(FULL_SECONDS):
            pass
        return True

    def is_full(self, source: str) -> bool:
        scope = Scope([source])
        return any(self._candidates.count(scope, at) >= most for at, most in MOST_WAITING.items())

    def _look(self, stop: threading.Event) -> None:
        sender = Sender(self._settings.kafka)

        def send_some() -> bool:
            if self._candidates.count(self._scope, Step.SCORE, leased_only=True) >= MOST_UNSCORED:
                return False
            events = self._gate.look(self._scope)
            for event in events or ():
                patiently(partial(sender.send, [letter_of(event)]), "look", stop)
                self._gate.sent(event)
            return events is not None

        patiently(self._candidates.reconsider, "look", stop)
        _repeat(send_some, "look", stop)

    def _download(self, stop: threading.Event) -> None:
        sender = Sender(self._settings.kafka)

        def download_next() -> bool:
            if not self._queue.has_work(self._scope):
                return False
            # Before the choice, so that it is made with the latest yields.
            require_short_backlog(self._service)
            with self._queue.keeping_leases():
                if (video := self._queue.take(self._scope)) is None:
                    return False
                try:
                    event = contained(partial(self._fetch, video, downloader))
                except ErasedError:
                    self._queue.forget(video.url)
                    metrics.ITEMS.labels("download", "forgotten").inc()
                    return True
                except InputError as error:
                    outcome = record_miss(video, error, self._queue, self._store)
                    metrics.ITEMS.labels("download", "failed").inc()
                    log.info("%s: %s: %s", video.url, outcome, error, extra={"stage": "download"})
                    return True
                sender.send([letter_of(event)])
                self._queue.downloaded(video.url)
            metrics.ITEMS.labels("download", "done").inc()
            log.info("done", extra={"stage": "download", "video_id": event.video.id})
            return True

        downloader = Downloader(self._store, self._settings, self._state.sqlite_file)
        with closing(downloader):
            _repeat(download_next, "download", stop)

    def _fetch(self, video: Video, downloader: Downloader) -> VideoFetched | VideoScored:
        if not is_local(video.url):
            return downloader.fetch(VideoScored(video=video))[0]
        source = admit(video, self._store)
        if source.failure:
            raise InputError(source.failure)
        return first_event(source.video, self._store, self._settings)

    def _collect(self, stop: threading.Event) -> None:
        def collect_all() -> bool:
            for video in self._queue.in_pipeline():
                try:
                    collect(video.url, self._queue, self._store)
                except InputError as error:  # a damaged object
                    self._queue.end(video.url, Outcome.FAILED, str(error))
            return False

        _repeat(collect_all, "collect", stop)

    def _learn(self, stop: threading.Event) -> None:
        def hear(totals: list[Yield]) -> None:
            is_forgotten = sieve(self._store)  # the topic keeps an uploader's total for good
            with self._state.writing() as db:
                for total in totals:
                    is_uploader = total.dimension == "uploader"
                    if not (is_uploader and is_forgotten(Video(uploader=total.name))):
                        tallies.hear_total(db, total)

        for totals in yield_feed.batches(self._service, stop):
            patiently(partial(hear, totals), "yield", stop)


def _repeat(step: Callable[[], bool], name: str, stop: threading.Event) -> None:
    """`step` says whether it found work."""
    while not stop.is_set():
        if not patiently(step, name, stop):
            stop.wait(IDLE_SECONDS)
