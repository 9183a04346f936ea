"""The crawler as a service: it crawls the sources, downloads submitted URLs and watches folders."""

import logging
import threading
from contextlib import closing
from functools import partial
from pathlib import Path

from vlogmine_core.events_pb2 import Video, VideoFetched, VideoScored
from vlogmine_core.kafka.clients import Sender, letter_of
from vlogmine_core.kafka.handling import Stage, patiently
from vlogmine_core.kafka.service import Service
from vlogmine_core.monitoring import metrics, readings
from vlogmine_core.storage.erasures import ErasedError
from vlogmine_core.storage.store import FolderStore, Store
from vlogmine_crawler.discovery.thumbnails import Gate
from vlogmine_crawler.downloads.backlog import require_short_backlog
from vlogmine_crawler.downloads.stage import Downloader
from vlogmine_crawler.intake.admission import admit, first_event, is_done, known_source
from vlogmine_crawler.intake.watching import FolderWatch
from vlogmine_crawler.state.gauges import crawl_gauges, rest_gauges, store_gauges
from vlogmine_crawler.state.tables import State
from vlogmine_crawler.unattended import Unattended

SCAN_SECONDS = 1.0
SCAN_REST = 20  # times as long as a search, so that any number of files takes 5% of a core
log = logging.getLogger(__name__)


def serve(service: Service, store: Store, database_file: Path) -> None:
    settings = service.settings
    downloader = Downloader(store, settings, database_file)
    with closing(State(settings, database_file)) as state:
        patiently(state.mark_served, "start", service.stop)
        gate = Gate(state, store, settings)

        def fetch_or_queue(event: VideoScored) -> list[VideoFetched]:
            if event.candidate:
                gate.hear(event)
                return []
            require_short_backlog(service)
            return downloader.fetch(event)

        unattended = Unattended(service, store, state, gate)
        readings.report(partial(crawl_gauges, state, settings))
        readings.report(partial(rest_gauges, state, settings, unattended.is_full))
        readings.report(partial(store_gauges, store, settings))
        if isinstance(store, FolderStore):
            metrics.watch_disk("store", store.root)
        for outcome in ("done", "failed"):  # so that a rate sees the first
            metrics.ITEMS.labels("download", outcome)
            metrics.ITEMS.labels("watch", outcome)
        tasks = unattended.tasks()
        tasks += [partial(_watch, service, store)] if settings.crawler.watch else []
        service.run([Stage("fetch", VideoScored, fetch_or_queue)], tasks, reports_backlog=True)


def _watch(service: Service, store: Store, stop: threading.Event) -> None:
    settings = service.settings
    watch = FolderWatch(settings.crawler.watch, settings.crawler.settle_seconds)
    sender = Sender(settings.kafka)

    def hand_over(path: Path) -> None:
        # A pending file is sent again: this service may have died just before sending it.
        known = known_source(path.as_uri(), store)
        wanted = Video(url=path.as_uri(), found_by="watch")
        if (known and known.failure) or is_done(wanted, store, settings):
            return
        if settings.store.kind == "s3":  # where taking a file means copying it
            require_short_backlog(service)
        source = admit(wanted, store)
        if not source.failure:
            sender.send([letter_of(first_event(source.video, store, settings))])
        metrics.ITEMS.labels("watch", "failed" if source.failure else "done").inc()
        log.info(source.failure or "done", extra={"stage": "watch", "video_id": source.video.id})

    while not stop.wait(max(SCAN_SECONDS, SCAN_REST * watch.scan_seconds)):
        for path in watch.settled():
            try:
                patiently(partial(hand_over, path), "watch", stop)
            except ErasedError:
                metrics.ITEMS.labels("watch", "forgotten").inc()
                log.info("forgotten", extra={"stage": "watch"})
            if stop.is_set():
                return
