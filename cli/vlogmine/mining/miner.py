"""The one-machine runner: worker processes take each video through all the stages."""

from functools import partial
from typing import TYPE_CHECKING

from vlogmine.mining.runs import Runner, Watcher
from vlogmine.workers import jobs
from vlogmine.workers.machine import prepare_models, share_cores
from vlogmine.workspace.opening import Opened
from vlogmine_catalog.stage import record_failure
from vlogmine_core.errors import InputError
from vlogmine_core.events_pb2 import Video
from vlogmine_core.storage.erasures import ErasedError, was_forgotten
from vlogmine_core.storage.ledger import is_finished, settle, source_at
from vlogmine_core.stored_pb2 import Manifest, Source
from vlogmine_core.workers import Workers
from vlogmine_crawler.intake.admission import admit

if TYPE_CHECKING:
    from vlogmine_crawler.discovery.candidates import Scope
    from vlogmine_crawler.state.tables import State


class Miner(Runner):
    has_services = False

    def __init__(self, place: Opened, watcher: Watcher) -> None:
        super().__init__(place, watcher)
        self._copies: dict[str, list[Video]] = {}  # by the id of a video that is in progress

    def work(self, videos: list[Video]) -> None:
        count, threads = share_cores(self.settings, len(videos))
        database = self.place.workspace.crawler_database
        job = partial(jobs.mine_video, self.settings, self.store, database, threads)
        # Lazy, so that a file is hashed just before it is decoded, while others are worked on.
        admitted = filter(None, map(self._admit, videos))
        stall_seconds = self.settings.limits.stall_seconds
        with self.place.workspace.mining(), Workers(count) as workers:
            prepare_models(self.settings, workers, self.watcher.note)
            self.watcher.begin([video.url for video in videos])
            for video, outcome in workers.run(job, admitted, stall_seconds, self._hear):
                self._end(video, outcome)

    def work_queue(self, state: "State", scope: "Scope", most: int | None) -> None:
        from vlogmine.mining.queue_miner import QueueMiner

        with self.place.workspace.mining():
            QueueMiner(self, state, scope, most).run()

    def retry_letter(self, source: Source) -> None:
        self.report_failure(source.video.url, "an event can be retried only while Kafka runs")

    def is_stuck(self, source: Source) -> bool:
        return True

    def _admit(self, wanted: Video) -> Video | None:
        try:
            source = admit(wanted, self.store)
        except ErasedError:
            self.report_forgotten(wanted.url)
            return None
        video = source.video
        if source.failure:
            self.report_failure(video.url, source.failure)
        elif video.id in self._copies:
            self._copies[video.id].append(video)
        elif is_finished(video, self.store, self.settings.recipe):
            self._skip(video)
        else:
            self._copies[video.id or video.url] = []
            return video
        return None

    def _hear(self, video: Video, news: float | str) -> None:
        if isinstance(news, str):
            self.watcher.note(news)
        else:
            self.watcher.advance(video.url, news)

    def _end(self, video: Video, outcome: Manifest | InputError) -> None:
        copies = self._copies.pop(video.id or video.url)
        if isinstance(outcome, Manifest):
            self.report_mined(video.url, outcome)
            for copy in copies:
                self._skip(copy)
            return
        if was_forgotten(video, outcome, self.store):
            for each in (video, *copies):
                self.report_forgotten(each.url)
            return
        source = source_at(video.url, self.store)  # a download has given it an id since
        for failed in (source.video if source else video, *copies):
            record_failure(failed, str(outcome), self.store, self.settings)
            self.report_failure(failed.url, str(outcome))

    def _skip(self, video: Video) -> None:
        settle(video, self.store)
        self.skipped += 1
        self.watcher.end(video.url, "skipped, this video is already mined")
