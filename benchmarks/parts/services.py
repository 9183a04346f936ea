"""The Kafka services beside `mine` on the same cores and videos, and two segmenters beside one."""

import json
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.inputs import made, tiny
from benchmarks.meter import Cost, measure
from benchmarks.rows import Bench, Row
from vlogmine.mining.inputs import find_files
from vlogmine.stack import servers
from vlogmine.stack.addresses import LOOPBACK, choose_ports
from vlogmine.stack.launch import service_program
from vlogmine.stack.supervision import supervised
from vlogmine_core.events_pb2 import ClipsSegmented, Video, VideoFetched
from vlogmine_core.identity import video_id
from vlogmine_core.kafka.clients import Cluster, Sender, letter_of
from vlogmine_core.kafka.topics import topic_of
from vlogmine_core.settings import ClassifierSettings
from vlogmine_core.settings.servers import KafkaSettings, StoreSettings
from vlogmine_core.storage.workspace import Workspace

TARGET = 0.9
TINY_FILES = 300
SETTLE_SECONDS = 3  # for the first fetches after a start
IDLE_SECONDS = 10
UNIT = "wall s"


def run(bench: Bench) -> Iterator[Row]:
    out = bench.out / "services"
    out.mkdir(parents=True)
    given = f"{len(bench.videos)} videos"
    inputs = {given: bench.videos}
    if bench.data.is_dir():
        clips = find_files([bench.data / "clips"]).files
        inputs["one 10 s clip, 1080p"] = [made(bench, 10, 1080, "h264")]
        inputs[f"{len(clips)} short clips"] = clips
    inputs[f"{TINY_FILES} tiny files, too short for a clip"] = tiny(bench, TINY_FILES)
    yield from _beside_mine(inputs, tiny(bench, 1)[0], out)
    one, two = _segmenting_seconds(bench.videos, out)
    note = "the peer is one segmenter; only Kafka runs beside them, and no start-up counts"
    yield Row("Two segmenters", given, two, UNIT, one, note=note)


def _beside_mine(inputs: dict[str, list[Path]], warm_up: Path, out: Path) -> Iterator[Row]:
    """Each side has the machine to itself, and one workspace for all inputs."""

    def cost(workspace: str, *arguments: str | Path) -> Cost:
        arguments += ("--json", "--workspace", out / workspace)
        return measure("vlogmine", arguments, out / f"{workspace}.json")

    cost("warm-up", "mine", warm_up)  # which builds the encoder, if need be
    peers = [cost("mine", "mine", *videos) for videos in inputs.values()]
    rows = []
    with _up(out / "up") as up:
        time.sleep(SETTLE_SECONDS)
        before = _cpu_seconds(up)
        time.sleep(IDLE_SECONDS)
        idle = 100 * (_cpu_seconds(up) - before) / IDLE_SECONDS
        for (given, videos), peer in zip(inputs.items(), peers, strict=True):
            before = _cpu_seconds(up)
            ours = cost("up", "submit", "--wait", *videos)
            cpu_seconds = ours.cpu_seconds + _cpu_seconds(up) - before
            note = (
                f"the peer is `mine`; {cpu_seconds:.1f} CPU s against {peer.cpu_seconds:.1f}; "
                "the start-up of `mine` and of `submit` counts, and `up` runs already"
            )
            path = "`submit --wait` under `up`"
            target = TARGET if len(videos) > 1 else None  # one video shows no throughput
            rows.append(Row(path, given, ours.wall_seconds, UNIT, peer.wall_seconds, target, note))
    if _fates(out / "up") != _fates(out / "mine"):
        raise RuntimeError(f"the two workspaces in {out} have different clips")
    yield from rows
    yield Row("`up`, idle", "", idle, "% of a core", note="all of its processes")


def _fates(workspace: Path) -> dict[str, bool]:
    lines = Workspace(workspace).clips_file.read_bytes().splitlines()
    return {clip["clip_id"]: clip["kept"] for clip in map(json.loads, lines)}


@contextmanager
def _up(workspace: Path) -> Iterator[psutil.Process]:
    command = [sys.executable, "-m", "vlogmine", "up", "--workspace", str(workspace)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            if not any(line.startswith(b"Ready") for line in process.stdout or ()):
                raise RuntimeError("`up` did not start")
            yield psutil.Process(process.pid)
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()


def _cpu_seconds(root: psutil.Process) -> float:
    """With that of the workers that have ended."""
    return sum(sum(each.cpu_times()[:4]) for each in (root, *root.children(recursive=True)))


def _segmenting_seconds(videos: list[Path], out: Path) -> list[float]:
    """With one copy, and with two."""
    workspace = Workspace(out / "kafka")
    workspace.stack.mkdir(parents=True)
    ports = choose_ports(workspace, servers.KAFKA_PORTS)
    broker = servers.kafka(workspace.stack / "kafka", ports, ClassifierSettings().cache_dir)
    with supervised(workspace.stack, [broker], {}, stop_seconds=1) as supervisor:
        supervisor.wait_until_ready()
        address = f"{LOOPBACK}:{ports['kafka']}"
        return [_segment(videos, Workspace(out / f"copies-{n}"), address, n) for n in (1, 2)]


def _segment(videos: list[Path], workspace: Workspace, address: str, copies: int) -> float:
    kafka = KafkaSettings(servers=address, prefix=f"copies-{copies}.")
    env = {"VLOGMINE_KAFKA__SERVERS": kafka.servers, "VLOGMINE_KAFKA__PREFIX": kafka.prefix}
    events = [VideoFetched(video=Video(id=video_id(v), url=v.as_uri())) for v in videos]
    workspace.create(StoreSettings())
    workspace.stack.mkdir()
    ports = choose_ports(workspace, [f"segmenter-{number}" for number in range(copies)])
    programs = [service_program(workspace, *each) for each in ports.items()]
    with supervised(workspace.stack, programs, env, stop_seconds=10) as supervisor:
        supervisor.wait_until_ready()
        cluster, sender = Cluster(kafka), Sender(kafka)
        time.sleep(SETTLE_SECONDS)
        began = time.monotonic()
        sender.send(map(letter_of, events))
        while cluster.lag(topic_of(VideoFetched)):
            time.sleep(0.2)
        seconds = time.monotonic() - began
    if cluster.lag(topic_of(ClipsSegmented)) < len(videos):
        raise RuntimeError(f"some videos failed; see {supervisor.logs}")
    return seconds
