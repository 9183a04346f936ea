"""The catalog as a service: it records finished and failed videos, and keeps the yield table."""

import threading
from functools import partial

from vlogmine_catalog.index import Index
from vlogmine_catalog.stage import record_dead_letter, record_video
from vlogmine_catalog.video_yields import yields_of
from vlogmine_core.events_pb2 import ClipsLabelled, DeadLetter, VideoYield
from vlogmine_core.kafka.handling import Stage, patiently
from vlogmine_core.kafka.service import Service, in_worker
from vlogmine_core.kafka.topics import topic_of
from vlogmine_core.monitoring import metrics
from vlogmine_core.outcomes import DropReason
from vlogmine_core.settings import Settings
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import Store
from vlogmine_core.stored_pb2 import Manifest
from vlogmine_core.times import to_seconds
from vlogmine_core.workers import Report


def serve(service: Service, store: Store, index: Index) -> None:
    from vlogmine_catalog.yields import keep_table  # the worker needs no Faust

    settings = service.settings
    record_apart = in_worker(partial(_record, store, settings), _load, settings)

    def record(event: ClipsLabelled) -> list[VideoYield]:
        manifest = record_apart(event)
        index.refresh(store, [keys.source(event.video.url), keys.manifest(event.video.id)])
        seconds = to_seconds(manifest.footage.segmentation.duration_us)
        metrics.VIDEO_SECONDS.labels("record").inc(seconds)
        for clip in manifest.footage.clips:
            metrics.CLIPS.labels(clip.drop_reason or "kept").inc()
        return yields_of(manifest)

    def bury(letter: DeadLetter) -> list[VideoYield]:
        index.refresh(store, [keys.source(record_dead_letter(letter, store, settings).url)])
        return []

    def count_yields(stop: threading.Event) -> None:
        ask = partial(service.cluster.partitions, topic_of(VideoYield).name)
        keep_table(settings.kafka, len(patiently(ask, "yield", stop)), stop)

    metrics.VIDEO_SECONDS.labels("record")  # so that a rate sees the first video
    for outcome in ("kept", *DropReason):
        metrics.CLIPS.labels(outcome)
    patiently(partial(index.sync, store), "start", service.stop)
    stages = [Stage("record", ClipsLabelled, record), Stage("dead_letters", DeadLetter, bury)]
    service.run(stages, [count_yields], reports_backlog=True)


def _load() -> None:
    import vlogmine_catalog.duplicates  # noqa: F401


def _record(store: Store, settings: Settings, event: ClipsLabelled, report: Report) -> Manifest:
    return record_video(event, store, settings, lambda _: report(0.0))
