"""Times the Kafka services beside `mine`, on the same cores and videos in one run."""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import av

from vlogmine.mining.inputs import find_files
from vlogmine.stack import servers
from vlogmine.stack.addresses import LOOPBACK, choose_ports
from vlogmine.stack.supervision import supervised
from vlogmine_core.events_pb2 import Video, VideoFetched
from vlogmine_core.identity import video_id
from vlogmine_core.kafka.clients import Cluster, Sender, letter_of
from vlogmine_core.kafka.topics import topic_of
from vlogmine_core.server_settings import KafkaSettings
from vlogmine_core.settings import ClassifierSettings
from vlogmine_core.workspace import Workspace

VLOGMINE = [sys.executable, "-m", "vlogmine"]
LATENCY_VIDEOS = 3


def timed(*arguments: str | Path) -> float:
    started = time.monotonic()
    subprocess.run([*VLOGMINE, *arguments], check=True, capture_output=True)
    return time.monotonic() - started


@contextmanager
def started(*arguments: str | Path, ready: bytes, **env: str) -> Iterator[None]:
    with subprocess.Popen(
        [*VLOGMINE, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | env,
    ) as process:
        try:
            if not any(ready in line for line in process.stdout or ()):
                raise RuntimeError(f"{arguments[0]} did not start")
            yield
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()


def throughput(videos: list[Path], folder: Path) -> None:
    alone = timed("mine", *videos, "--workspace", folder / "mine")
    with started("up", "--workspace", folder / "up", ready=b"Ready"):
        served = timed("submit", "--wait", *videos, "--workspace", folder / "up")
    print(f"mine {alone:.1f} s, submit --wait {served:.1f} s: {alone / served:.0%} of mine's speed")


def latency(videos: list[Path], folder: Path) -> None:
    def seconds(path: Path) -> float:
        with av.open(str(path)) as container:
            return (container.duration or 0) / av.time_base

    nearest = sorted(videos, key=lambda path: abs(seconds(path) - 30))[:LATENCY_VIDEOS]
    with started("up", "--workspace", folder / "idle", ready=b"Ready"):
        for video in nearest:
            took = timed("submit", "--wait", video, "--workspace", folder / "idle")
            print(f"{video.name} ({seconds(video):.0f} s) was labelled {took:.1f} s after submit")


def scaling(videos: list[Path], folder: Path) -> None:
    """Only Kafka and the segmenters run."""
    workspace = Workspace(folder / "kafka")
    workspace.stack.mkdir(parents=True)
    ports = choose_ports(workspace, servers.KAFKA_PORTS)
    broker = servers.kafka(workspace.stack / "kafka", ports, ClassifierSettings().cache_dir)
    with supervised(workspace.stack, [broker], {}, stop_seconds=5) as supervisor:
        supervisor.wait_until_ready()
        one, two = (
            _segment(videos, folder / f"copies-{n}", f"{LOOPBACK}:{ports['kafka']}", n)
            for n in (1, 2)
        )
    print(f"one segmenter {one:.1f} s, two {two:.1f} s: {one / two:.2f}x")


def _segment(videos: list[Path], workspace: Path, address: str, copies: int) -> float:
    kafka = KafkaSettings(servers=address, prefix=f"copies-{copies}.")
    env = {"VLOGMINE_KAFKA__SERVERS": kafka.servers, "VLOGMINE_KAFKA__PREFIX": kafka.prefix}
    events = [VideoFetched(video=Video(id=video_id(v), url=v.absolute().as_uri())) for v in videos]
    with ExitStack() as running:
        for _ in range(copies):
            call = ("serve", "segmenter", "--workspace", str(workspace))
            running.enter_context(started(*call, ready=b"assigned", **env))
        cluster, sender = Cluster(kafka), Sender(kafka)
        began = time.monotonic()
        sender.send(map(letter_of, events))
        while cluster.lag(topic_of(VideoFetched)):
            time.sleep(0.5)
        return time.monotonic() - began


def main() -> None:
    parts: dict[str, Callable[[list[Path], Path], None]] = {
        part.__name__: part for part in (throughput, scaling, latency)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+", help="videos and folders")
    parser.add_argument("--only", choices=parts, action="append")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.only or parts:
            parts[name](find_files(options.videos).files, Path(scratch))


if __name__ == "__main__":
    main()
