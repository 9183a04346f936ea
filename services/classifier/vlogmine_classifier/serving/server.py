"""Starts and stops the gRPC server."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from vlogmine_classifier.champions import Champions
from vlogmine_classifier.devices import cuda_fault, has_fallen_back
from vlogmine_classifier.loading import load_models, prepare
from vlogmine_classifier.serving import metrics
from vlogmine_classifier.serving.engine import Engine
from vlogmine_classifier.serving.gate import Gate
from vlogmine_classifier.serving.listener import Listener
from vlogmine_classifier.serving.open_inference import OpenInference
from vlogmine_classifier.serving.typed_api import TypedApi
from vlogmine_core import wire
from vlogmine_core.inference_pb2_grpc import add_InferenceServicer_to_server
from vlogmine_core.models import Models
from vlogmine_core.open_inference_pb2_grpc import add_GRPCInferenceServiceServicer_to_server
from vlogmine_core.settings import GrpcSettings, Settings
from vlogmine_core.storage.registry import Registry

log = logging.getLogger(__name__)

SERVICES = ("vlogmine.v1.Inference", "inference.GRPCInferenceService")
GRACE_SECONDS = 10.0
SPARE_THREADS = 16  # for refusals, probes and reflection while the queue is full
# gRPC drops a message past its own limit with no useful cause, so ours lies well below that.
TRANSPORT_MARGIN = 4


@dataclass(frozen=True)
class Serving:
    address: str
    # For one job in this process, which takes turns with the gRPC callers and is never refused.
    models: Callable[[], Models]
    refresh: Callable[[], None]  # takes up the registry's champions


@contextmanager
def serve(settings: Settings, registry: Registry | None = None) -> Iterator[Serving]:
    listener = Listener(settings.grpc)
    prepare(settings.classifier, log.info)
    models = load_models(settings.classifier, threads=1)  # lanes, not threads, fill the cores
    champions = Champions(settings.classifier, 1, models)
    if has_fallen_back(settings.classifier.device, models.device):
        metrics.FALLBACK.set(1)
        log.warning("Running on the CPU, since %s", cuda_fault())

    def refresh() -> None:
        before = champions.current
        if registry and champions.refresh(registry, log.error) is not before:
            log.info("Now serving %s", champions.current.versions)
        metrics.announce(models.device, engine.caller().versions_of(), champions.faults)

    with (
        ThreadPoolExecutor(settings.grpc.max_calls + SPARE_THREADS, "grpc") as threads,
        closing(Engine(lambda: champions.current, settings)) as engine,
    ):
        server = _new_server(settings.grpc, threads)
        probe = _add_services(server, engine)
        address = listener.attach(server)
        refresh()
        server.start()
        log.info("Serving %s on %s at %s", models.encoder_variant, models.device, address)
        try:
            yield Serving(address, engine.caller, refresh)
        finally:
            probe.enter_graceful_shutdown()
            server.stop(GRACE_SECONDS).wait()


def _new_server(settings: GrpcSettings, threads: ThreadPoolExecutor) -> grpc.Server:
    max_bytes = round(TRANSPORT_MARGIN * settings.max_request_megabytes * 1e6)
    return grpc.server(
        threads,
        interceptors=[Gate(settings)],
        options=[
            ("grpc.so_reuseport", 0),  # or a second server would take half the calls in silence
            ("grpc.max_receive_message_length", max_bytes),
            ("grpc.keepalive_time_ms", wire.KEEPALIVE_MS),
            ("grpc.http2.min_ping_interval_without_data_ms", wire.KEEPALIVE_MS // 3),
        ],
        # Calls that wait for a thread would otherwise form a second queue, with no bound.
        maximum_concurrent_rpcs=4 * (settings.max_calls + SPARE_THREADS),
    )


def _add_services(server: grpc.Server, engine: Engine) -> health.HealthServicer:
    add_InferenceServicer_to_server(TypedApi(engine), server)
    add_GRPCInferenceServiceServicer_to_server(OpenInference(engine), server)
    probe = health.HealthServicer()
    for service in SERVICES:
        probe.set(service, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(probe, server)
    reflection.enable_server_reflection(
        [*SERVICES, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    return probe
