"""The server's Prometheus metrics. `queue` is decoder, encoder or text_encoder."""

from collections.abc import Collection, Mapping

from prometheus_client import Counter, Gauge, Histogram

SECONDS = (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)

REQUESTS = Counter("vlogmine_grpc_requests", "Finished gRPC calls.", ["method", "code"])
REQUEST_SECONDS = Histogram(
    "vlogmine_grpc_request_seconds", "Time to answer a gRPC call.", ["method"], buckets=SECONDS
)
CALLS = Gauge("vlogmine_grpc_calls", "Inference calls queued or running, of grpc.max_calls.")
QUEUE_DEPTH = Gauge("vlogmine_inference_queue_depth", "Items waiting for a lane.", ["queue"])
QUEUE_SECONDS = Histogram(
    "vlogmine_inference_queue_seconds", "An item's wait for a lane.", ["queue"], buckets=SECONDS
)
COMPUTE_SECONDS = Histogram(
    "vlogmine_inference_compute_seconds", "Time to compute a batch.", ["queue"], buckets=SECONDS
)
BATCH_SIZE = Histogram(
    "vlogmine_inference_batch_size",
    "Items in a batch.",
    ["queue"],
    buckets=(1, 2, 4, 8, 16, 32, 64),
)
DEVICE = Gauge("vlogmine_inference_device_info", "Where the encoder runs.", ["device"])
MODEL = Gauge("vlogmine_inference_model_info", "The models being served.", ["model", "version"])
FAILED = Gauge("vlogmine_inference_failed_models", "Champions that do not load.")
FALLBACK = Gauge("vlogmine_inference_gpu_fallback", "1 if the CPU does what a GPU was meant to.")

_shown: dict[Gauge, set[tuple[str, ...]]] = {DEVICE: set(), MODEL: set()}


def announce(device: str, versions: Mapping[str, str], faults: Collection[str]) -> None:
    FAILED.set(len(faults))
    _show(DEVICE, {(device,)})
    _show(MODEL, set(versions.items()))


def _show(info: Gauge, current: set[tuple[str, ...]]) -> None:
    """Without clearing it first, since a scrape in between would find a gap."""
    for labels in current:
        info.labels(*labels).set(1)
    for labels in _shown[info] - current:
        info.remove(*labels)
    _shown[info] = current
