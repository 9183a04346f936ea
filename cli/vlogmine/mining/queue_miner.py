"""Takes the crawler's candidates through the gate and the queue to clips, on this machine."""

import time
from collections.abc import Iterator
from functools import partial

from vlogmine.mining.runs import Runner
from vlogmine.mining.standings import report_standing
from vlogmine.workers import jobs
from vlogmine.workers.machine import prepare_models, share_cores
from vlogmine_catalog.stage import record_failure
from vlogmine_catalog.video_yields import yields_of
from vlogmine_core.errors import InputError
from vlogmine_core.events_pb2 import Video, VideoScored
from vlogmine_core.identity import is_local
from vlogmine_core.storage.erasures import ErasedError, was_forgotten
from vlogmine_core.storage.ledger import source_at
from vlogmine_core.stored_pb2 import Manifest
from vlogmine_core.workers import Workers, notes_to
from vlogmine_crawler.budget.queue import Queue
from vlogmine_crawler.budget.results import collect, record_miss
from vlogmine_crawler.discovery.candidates import Candidates, Scope
from vlogmine_crawler.discovery.thumbnails import Gate
from vlogmine_crawler.intake.admission import admit
from vlogmine_crawler.state.outcomes import UNFETCHED, Step
from vlogmine_crawler.state.tables import State
from vlogmine_crawler.web.pacing import PATIENCE_SECONDS

POLL_SECONDS = 0.5


class QueueMiner:
    def __init__(self, runner: Runner, state: State, scope: Scope, most: int | None) -> None:
        self._runner, self._scope, self._left = runner, scope, most
        self._store, self._settings = runner.store, runner.settings
        self._candidates = Candidates(state, self._settings)
        self._gate = Gate(state, self._store, self._settings)
        self._queue = Queue(state, self._settings)
        self._database = state.sqlite_file
        self._hear = notes_to(runner.watcher.note)

    def run(self) -> None:
        """Until nothing is due soon. What must wait longer stays for the next round."""
        self._candidates.reconsider()
        for video in self._queue.in_pipeline():
            collect(video.url, self._queue, self._store, yields_of)
        if not self._has_work(PATIENCE_SECONDS):
            return
        waiting = self._candidates.count(self._scope, *UNFETCHED)
        count, threads = share_cores(self._settings, waiting)
        with Workers(count) as workers, self._queue.keeping_leases():
            prepare_models(self._settings, workers, self._runner.watcher.note)
            while self._has_work(PATIENCE_SECONDS):
                if not self._has_work(0):
                    time.sleep(POLL_SECONDS)
                    continue
                self._score(workers, threads)
                self._mine(workers, threads)

    def _has_work(self, within_seconds: float) -> bool:
        return self._candidates.has_looks(self._scope, within_seconds) or (
            self._left != 0 and self._queue.has_work(self._scope, within_seconds)
        )

    def _score(self, workers: Workers, threads: int) -> None:
        job = partial(jobs.score_thumbnails, self._settings, self._store, threads)
        events, stall_seconds = self._gate.events(self._scope), self._settings.limits.stall_seconds
        for event, scored in workers.run(job, events, stall_seconds, self._hear):
            unscored = VideoScored(video=event.video, candidate=True)
            self._gate.hear(unscored if isinstance(scored, InputError) else scored)

    def _mine(self, workers: Workers, threads: int) -> None:
        job = partial(jobs.mine_video, self._settings, self._store, self._database, threads)
        stall_seconds = self._settings.limits.stall_seconds
        for video, outcome in workers.run(job, self._taken(), stall_seconds, self._hear):
            self._end(video, outcome)

    def _taken(self) -> Iterator[Video]:
        """Lazy, so that each choice is made with the yields so far."""
        while self._left != 0 and (video := self._queue.take(self._scope)) is not None:
            self._left = self._left and self._left - 1
            try:
                source = admit(video, self._store) if is_local(video.url) else None
            except ErasedError as error:
                self._end(video, error)
                continue
            if source and source.failure:
                self._end(video, InputError(source.failure))
            else:
                yield source.video if source else video

    def _end(self, video: Video, outcome: Manifest | InputError) -> None:
        if was_forgotten(video, outcome, self._store):
            self._queue.forget(video.url)
            self._runner.report_forgotten(video.url)
            return
        if isinstance(outcome, InputError):
            source = source_at(video.url, self._store)
            if not (source and source.pending and source.video.id):  # it never arrived
                record_miss(video, outcome, self._queue, self._store)
                self._report(video)
                return
            record_failure(source.video, str(outcome), self._store, self._settings)
        self._queue.downloaded(video.url)
        collect(video.url, self._queue, self._store, yields_of)
        self._report(video)

    def _report(self, video: Video) -> None:
        standing = self._candidates.standing_of(video.url)
        if standing.step == Step.ENDED:
            report_standing(self._runner, standing)
        else:
            self._runner.watcher.note(f"{video.url}: {standing.outcome}: {standing.detail}")
