"""The classifier as a service: the gRPC server, and the stages that share its models."""

import logging
import threading
from collections.abc import Callable, Sequence

from vlogmine_classifier.scoring import score_candidate
from vlogmine_classifier.serving import server
from vlogmine_classifier.stages import filter_clips, label_clips
from vlogmine_core.client import RemoteModels
from vlogmine_core.events_pb2 import ClipsFiltered, ClipsSegmented, VideoCandidate
from vlogmine_core.kafka.handling import Stage, patiently
from vlogmine_core.kafka.service import Service, Task, copies_for_half_the_work, unless_finished
from vlogmine_core.models import Models
from vlogmine_core.storage.registry import Registry
from vlogmine_core.storage.store import Store

# The store is asked, since each copy must hear of a change, also of one made while it was away.
REFRESH_SECONDS = 1.0

log = logging.getLogger(__name__)


def serve(service: Service, store: Store) -> None:
    settings, registry = service.settings, Registry(store)
    if settings.grpc.remote:
        _run(service, store, RemoteModels(settings.grpc).renewed)
        return
    # Serving the shipped heads while the store is away would mislabel in silence.
    patiently(registry.promotions, "start", service.stop)
    with server.serve(settings, registry) as serving:

        def follow(stop: threading.Event) -> None:
            while not stop.wait(REFRESH_SECONDS):
                patiently(serving.refresh, "swap", stop)

        _run(service, store, serving.models, [follow])


def _run(
    service: Service, store: Store, models: Callable[[], Models], tasks: Sequence[Task] = ()
) -> None:
    settings = service.settings
    if not settings.kafka.servers:
        log.warning("kafka.servers is not set, so only gRPC is served")
        service.run([], tasks)
        return
    stages = [
        Stage(
            "filter",
            ClipsSegmented,
            lambda e: filter_clips(e, store, models(), settings),
            # It encodes a few frames at a time, so one video cannot fill the encoder's lanes.
            copies=copies_for_half_the_work(settings),
        ),
        Stage("label", ClipsFiltered, lambda e: label_clips(e, store, models(), settings)),
    ]
    score = Stage("score", VideoCandidate, lambda e: score_candidate(e, models(), settings))
    service.run([score, *(unless_finished(stage, store, settings) for stage in stages)], tasks)
