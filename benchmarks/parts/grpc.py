"""Callers of `serve classifier` beside a plain gRPC server around transformers."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import cv2
import grpc
import numpy as np

from benchmarks.frames import unseen_frames
from benchmarks.rows import Bench, Row
from benchmarks.workloads import short_clip
from vlogmine_core.client import Client
from vlogmine_core.errors import OutageError, SetupError
from vlogmine_core.open_inference_pb2 import ModelInferRequest
from vlogmine_core.open_inference_pb2_grpc import GRPCInferenceServiceStub
from vlogmine_core.stored_pb2 import Sample
from vlogmine_core.video.samples import picture_of

CALLERS = 16
FRAMES = 32
ROUNDS, RACE_SECONDS = 3, 8.0  # the two servers take turns, so that drift meets both alike
ALONE_SECONDS = 4.0
PHOTO_SIZE = (4000, 3000)
TEXTS = ("pouring coffee into a mug", "folding laundry", "someone chops an onion on a board")

Call = Callable[[Client, int], object]  # with the call's number, by which it picks its input


@dataclass
class Tally:
    seconds: float = 0.0
    latencies_ms: list[float] = field(default_factory=list)

    @property
    def ms_a_call(self) -> float:
        """The inverse of the throughput."""
        return 1000 * self.seconds / len(self.latencies_ms)

    def percentile(self, rank: int) -> float:
        return float(np.percentile(self.latencies_ms, rank))

    def add(self, clients: Sequence[Client], call: Call, seconds: float) -> None:
        """Each client repeats the call in a thread. Calls under way at the end are waited for."""
        started, numbers = time.monotonic(), count()

        def repeat(client: Client) -> None:
            while (before := time.monotonic()) < started + seconds:
                call(client, next(numbers))
                self.latencies_ms.append(1000 * (time.monotonic() - before))

        with ThreadPoolExecutor(len(clients)) as threads:
            list(threads.map(repeat, clients))
        self.seconds += time.monotonic() - started


def run(bench: Bench) -> Iterator[Row]:
    out = bench.out / "grpc"
    out.mkdir(parents=True)
    frames = unseen_frames(bench, FRAMES)
    jpegs = [frame.jpeg for frame in frames]

    def embed(client: Client, number: int) -> object:
        return client.embed_images([jpegs[number % len(jpegs)]])

    port, metrics_port, peers_port = _free_ports(3)
    serve = [
        "vlogmine",
        "serve",
        "classifier",
        f"--workspace={out}",
        f"--metrics-port={metrics_port}",
    ]
    with _serving(serve, port, embed, out / "ours.log") as ours:
        device = ours[0].list_models().device
        plain = ["benchmarks.peers.siglip_server", _address(peers_port), device]
        with _serving(plain, peers_port, embed, out / "peer.log") as peers:
            yield from _race(f"gRPC EmbedImages, {device}", ours, peers, embed)
        yield _alone("EmbedImages", "a real frame", ours[:1], embed)
        yield from _other_images(ours, frames, port)
        yield _alone("EmbedTexts", "a short text", ours, _embed_text)
        [clip] = short_clip(bench).videos
        yield _alone(
            "LabelClip", short_clip(bench).title, ours[:1], lambda c, _: c.label_clip(clip)
        )


def _race(path: str, ours: Sequence[Client], peers: Sequence[Client], call: Call) -> Iterator[Row]:
    own, peer = Tally(), Tally()
    for _ in range(ROUNDS):
        own.add(ours, call, RACE_SECONDS)
        peer.add(peers, call, RACE_SECONDS)
    given = f"{CALLERS} callers, a real frame a call"
    note = f"{1000 / own.ms_a_call:.1f} images a second against {1000 / peer.ms_a_call:.1f}"
    yield Row(f"{path}, throughput", given, own.ms_a_call, "ms a call", peer.ms_a_call, 4, note)
    note = f"of {len(own.latencies_ms)} and {len(peer.latencies_ms)} calls"
    yield Row(f"{path}, p99", given, own.percentile(99), "ms", peer.percentile(99), 1, note)


def _other_images(clients: Sequence[Client], frames: Sequence[Sample], port: int) -> Iterator[Row]:
    def jpeg(number: int) -> bytes:
        return frames[number % len(frames)].jpeg

    enlarged = cv2.cvtColor(cv2.resize(picture_of(frames[0]), PHOTO_SIZE), cv2.COLOR_RGB2BGR)
    photo = cv2.imencode(".jpg", enlarged)[1].tobytes()
    given = "a frame enlarged to 12 megapixels"
    yield _alone("EmbedImages", given, clients, lambda client, _: client.embed_images([photo]))
    yield _alone("LabelImage", "a real frame", clients, lambda c, n: c.label_image(jpeg(n)))
    yield _alone(
        "ScoreThumbnails",
        "four real frames",
        clients,
        lambda client, number: client.score_thumbnails([jpeg(number + i) for i in range(4)]),
    )
    with grpc.insecure_channel(_address(port), [("grpc.enable_http_proxy", 0)]) as channel:
        stub = GRPCInferenceServiceStub(channel)

        def infer(_: Client, number: int) -> object:
            request = ModelInferRequest(model_name="labels")
            image = request.inputs.add(name="image", datatype="BYTES", shape=[1])
            image.contents.bytes_contents.append(jpeg(number))
            return stub.ModelInfer(request)

        yield _alone("Open Inference, labels", "a real frame", clients, infer)


def _embed_text(client: Client, number: int) -> object:
    return client.embed_texts([TEXTS[number % len(TEXTS)]])


def _alone(name: str, given: str, clients: Sequence[Client], call: Call) -> Row:
    call(clients[0], 0)  # loads what it needs
    tally = Tally()
    tally.add(clients, call, ALONE_SECONDS)
    callers = f"{len(clients)} callers" if len(clients) > 1 else "one caller"
    note = f"p50 {tally.percentile(50):,.0f} ms; p99 {tally.percentile(99):,.0f} ms"
    return Row(f"gRPC {name}", f"{callers}, {given}", tally.ms_a_call, "ms a call", note=note)


@contextmanager
def _serving(command: Sequence[str], port: int, call: Call, log: Path) -> Iterator[list[Client]]:
    """Runs `python -m COMMAND`, and gives the callers once each has had an answer."""
    # The user's store, Kafka or token would otherwise join in.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("VLOGMINE_") or name.startswith("VLOGMINE_CLASSIFIER__")
    }
    with ExitStack() as stack:
        server = subprocess.Popen(
            [sys.executable, "-m", *command],
            env=environment | {"VLOGMINE_GRPC__PORT": str(port)},
            stderr=stack.enter_context(log.open("wb")),
        )
        stack.enter_context(server)
        stack.callback(server.terminate)
        clients = [stack.enter_context(Client(_address(port))) for _ in range(CALLERS)]
        waiting = list(clients)
        while waiting:
            if server.poll() is not None:
                raise SetupError(f"a server did not start; see {log}")
            with suppress(OutageError):
                call(waiting[-1], 0)
                waiting.pop()
                continue
            time.sleep(0.2)
        yield clients


def _free_ports(number: int) -> list[int]:
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(number)]
        return [each.getsockname()[1] for each in held]


def _address(port: int) -> str:
    return f"127.0.0.1:{port}"
