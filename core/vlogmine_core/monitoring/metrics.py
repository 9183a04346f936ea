"""What every service tells Prometheus, and whether it is ready."""

import math
import shutil
import threading
from collections.abc import Callable, Sequence
from functools import partial
from http.server import ThreadingHTTPServer
from pathlib import Path

from google.protobuf.message import Message
from prometheus_client import Counter, Gauge, Histogram, MetricsHandler

from vlogmine_core.errors import SetupError
from vlogmine_core.events_pb2 import ClipsFiltered, ClipsLabelled, ClipsSegmented
from vlogmine_core.monitoring.readings import Reading
from vlogmine_core.settings.servers import MetricsSettings
from vlogmine_core.times import to_seconds

ITEMS = Counter("vlogmine_items", "Events handled.", ["stage", "outcome"])
STAGE_SECONDS = Histogram(
    "vlogmine_stage_seconds",
    "Time that a stage took for one event.",
    ["stage"],
    buckets=(0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000),
)
VIDEO_SECONDS = Counter("vlogmine_video_seconds", "Seconds of video through a stage.", ["stage"])
CLIPS = Counter("vlogmine_clips", "Clips recorded, as kept or by drop reason.", ["outcome"])
LAG = Gauge("vlogmine_consumer_lag", "Events that a stage's group has not finished.", ["stage"])
PAUSED = Gauge("vlogmine_paused", "1 while a stage waits for a server or for room.", ["stage"])
# Alerts go by this and not by a scrape's job, whose name is the cluster's choice.
RUNNING = Gauge("vlogmine_running", "1 for each copy of a service.", ["component"])
DISK = Gauge("vlogmine_disk_bytes", "A disk's used and free space.", ["disk", "state"])

_joined: dict[str, bool] = {}


def watch_stage(stage: str, lag: Callable[[], float]) -> None:
    """Its series exist from the start, so that a rate sees the first event."""
    LAG.labels(stage).set_function(Reading(lag, math.nan).latest)
    STAGE_SECONDS.labels(stage)
    PAUSED.labels(stage)
    for outcome in ("done", "retried", "failed"):
        ITEMS.labels(stage, outcome)


def watch_disk(name: str, folder: Path) -> None:
    """As `df` has it: what is reserved for root is neither used nor free."""

    def size(state: str) -> float:
        try:
            return float(getattr(shutil.disk_usage(folder), state))
        except OSError:
            return math.nan

    for state in ("used", "free"):
        DISK.labels(name, state).set_function(partial(size, state))


def count_outputs(stage: str, outputs: Sequence[Message]) -> None:
    for event in outputs:
        if isinstance(event, ClipsSegmented | ClipsFiltered | ClipsLabelled):
            VIDEO_SECONDS.labels(stage).inc(to_seconds(event.footage.segmentation.duration_us))


def set_joined(stage: str, joined: bool) -> None:
    _joined[stage] = joined


class _Handler(MetricsHandler):
    def do_GET(self) -> None:
        if self.path != "/ready":
            super().do_GET()
            return
        waiting = [stage for stage, joined in list(_joined.items()) if not joined]
        self.send_response(503 if waiting else 200)
        self.end_headers()
        self.wfile.write(f"waiting for {', '.join(waiting)}\n".encode() if waiting else b"ready\n")


def serve(settings: MetricsSettings) -> str:
    """Serves /metrics and /ready for as long as the process lives; returns the first's URL."""
    try:
        server = ThreadingHTTPServer((settings.host, settings.port), _Handler)
    except OSError as error:
        raise SetupError(f"cannot serve metrics on port {settings.port}: {error}") from error
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://{settings.host}:{server.server_port}/metrics"
