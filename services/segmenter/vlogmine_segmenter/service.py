"""The segmenter as a service."""

import os
from functools import partial

from vlogmine_core.events_pb2 import ClipsSegmented, VideoFetched
from vlogmine_core.kafka.handling import Stage
from vlogmine_core.kafka.service import Service, in_worker, unless_finished
from vlogmine_core.settings import Settings
from vlogmine_core.storage.store import Store
from vlogmine_core.workers import Report

# Where cores are shared, later stages go first. Taking turns, each would spoil the other's cache.
NICENESS = 10


def serve(service: Service, store: Store) -> None:
    settings = service.settings
    segment = in_worker(partial(_segment, store, settings), _load, settings)
    service.run([unless_finished(Stage("segment", VideoFetched, segment), store, settings)])


def _load() -> None:
    import vlogmine_segmenter.stage  # noqa: F401


def _segment(
    store: Store, settings: Settings, event: VideoFetched, report: Report
) -> list[ClipsSegmented]:
    from vlogmine_segmenter.stage import segment_clips  # the worker alone loads the decoders

    os.nice(max(0, NICENESS - os.nice(0)))
    return segment_clips(event, store, settings, report)
