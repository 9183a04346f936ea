"""The trainer as a service: it runs a round whenever annotations arrive."""

import logging
import time
from contextlib import closing
from functools import partial

from prometheus_client import Counter

from vlogmine_core.answers.tasks import HEADS, TASKS
from vlogmine_core.client import RemoteModels
from vlogmine_core.kafka.handling import Stage
from vlogmine_core.kafka.service import Service
from vlogmine_core.learning_pb2 import AnnotationsAdded, ModelPublished, ModelVersion
from vlogmine_core.settings import GrpcSettings, Settings
from vlogmine_core.storage.registry import ENCODER, Registry
from vlogmine_core.storage.store import Store
from vlogmine_core.workers import Report, Workers

STALL_SECONDS = 1800.0  # a head reports only when it is done
SWAP_SECONDS = 5.0

VERSIONS = Counter("vlogmine_model_versions", "Versions published.", ["model", "outcome"])
log = logging.getLogger(__name__)


def serve(service: Service, store: Store) -> None:
    job, registry = partial(_train, store, service.settings), Registry(store)
    is_first_round = True

    def train(event: AnnotationsAdded) -> list[ModelPublished]:
        nonlocal is_first_round
        with Workers(1) as worker:  # ended with the round, so that PyTorch's memory is given back
            [(_, outcome)] = worker.run(job, [event], STALL_SECONDS)
        if isinstance(outcome, Exception):
            raise outcome
        published, promoted = outcome
        for version in published:
            fate = "promoted" if version in promoted else "kept_back"
            VERSIONS.labels(version.model, fate).inc()
            log.info("%s %d %s: %s", version.model, version.number, fate, version.verdict)
        if is_first_round:  # the last process may have died between promoting and saying so
            promoted = [*map(registry.version, registry.champions().values())]
        is_first_round = False
        return [ModelPublished(version=version) for version in promoted]

    for model in HEADS:  # so that a rate sees the first version
        for fate in ("promoted", "kept_back"):
            VERSIONS.labels(model, fate)
    service.run([Stage("train", AnnotationsAdded, train)])


def _train(
    store: Store, settings: Settings, _: AnnotationsAdded, report: Report
) -> tuple[list[ModelVersion], list[ModelVersion]]:
    from vlogmine_trainer.training.rounds import Trainer

    rivals = Registry(store).champions()
    expected = {(model, str(number)) for model, number in rivals.items() if model != ENCODER}
    with closing(RemoteModels(_classifier(settings.grpc))) as models:
        # The last round's winners may not serve yet. One that never loads is not waited for.
        deadline = time.monotonic() + SWAP_SECONDS
        while not expected <= models.renewed().versions.items() and time.monotonic() < deadline:
            time.sleep(0.25)
        done = Trainer(store, models, rivals, report).run(TASKS)
    return done.published, done.promoted


def _classifier(grpc: GrpcSettings) -> GrpcSettings:
    """Unless another is named, the one that these same settings start."""
    own = {
        "remote": f"{grpc.host}:{grpc.port}",
        "remote_ca": grpc.remote_ca or grpc.tls_certificate,
    }
    return grpc if grpc.remote else grpc.model_copy(update=own)
