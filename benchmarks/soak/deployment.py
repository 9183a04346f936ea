"""What is soaked: `up`, whose programs are killed, and a second copy of four services.

Those copies, the survivors, are never killed, so that they live long enough to show a leak.
"""

import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import psutil

from benchmarks.soak.isolation import FAR, Disk, Network
from benchmarks.soak.supply import Supply
from vlogmine.stack.addresses import LOOPBACK, choose_ports, running_addresses
from vlogmine.stack.launch import is_ready
from vlogmine.stack.supervision import Program, supervised
from vlogmine.workspace.locating import settings_of, with_addresses
from vlogmine_core.errors import OutageError
from vlogmine_core.kafka.clients import Cluster
from vlogmine_core.kafka.topics import TOPICS
from vlogmine_core.settings.servers import KafkaSettings
from vlogmine_core.storage.store import Store
from vlogmine_core.storage.workspace import Workspace

VLOGMINE = [sys.executable, "-m", "vlogmine"]
SURVIVORS = ("crawler", "segmenter", "classifier", "catalog")
SERVERS = {"kafka": "kafka.Kafka", "s3": "server"}  # by a word of their command lines
PATIENCE_SECONDS = 600  # twice the longest lease that a killed crawler leaves
SETTINGS = """
store.kind = "s3"
kafka.partitions = 4
limits.stall_seconds = 500  # on crowded cores, a worker may need minutes to start
classifier.min_interaction = 0  # no generated video shows hands
[crawler]
watch = ["{inbox}"]
settle_seconds = 1
poll_minutes = 0.1
min_thumbnail_score = 0
max_uploader_share = 1
sources.site = {{ kind = "feed", location = "{feed}" }}
"""
T = TypeVar("T")


class SoakError(Exception):
    """The run cannot go on."""


@dataclass(frozen=True)
class Deployment:
    workspace: Workspace
    up: psutil.Popen
    survivors: psutil.Process  # their supervisor
    survivor_logs: Path
    scratch: list[Path]
    kafka: str
    grpc: list[str]
    metrics: list[str]

    def victim(self, name: str) -> psutil.Process | None:
        supervisors = self.up.children()
        return _child(supervisors[0], SERVERS.get(name, name)) if supervisors else None

    def survivor(self, name: str) -> psutil.Process | None:
        return _child(self.survivors, name)

    def log(self, name: str) -> Path:
        return self.workspace.stack / "logs" / f"{name}.log"

    def is_ready(self) -> bool:
        return all(map(is_ready, self.metrics))

    def store(self) -> Store:
        own, addresses = settings_of(self.workspace), running_addresses(self.workspace)
        return self.workspace.open_store(with_addresses(self.workspace, own, addresses).store)

    def servers_answer(self) -> bool:
        """Raises an OutageError where they do not."""
        self.store().put("ready", b"ready")
        return bool(Cluster(KafkaSettings(servers=self.kafka)).partitions(TOPICS[0].name))

    def command(self, *arguments: str | Path) -> str:
        call = [*VLOGMINE, *arguments, "--workspace", self.workspace.root]
        done = subprocess.run(call, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
        if done.returncode:
            raise SoakError(f"`{arguments[0]}` failed: {done.stderr.strip()}")
        return done.stdout

    def wait_for(self, what: str, condition: Callable[[], T | None], every: float = 1) -> T:
        return _wait_for(what, condition, self.up, every)


@contextmanager
def deployed(folder: Path, disk: Disk, network: Network, supply: Supply) -> Iterator[Deployment]:
    """All state and scratch space lie on the disk that fills up, and so do the logs of `up`."""
    workspace, scratch = Workspace(disk.root / "workspace"), disk.root / "scratch"
    workspace.root.mkdir()
    scratch.mkdir()
    workspace.settings_file.write_text(SETTINGS.format(inbox=supply.inbox, feed=supply.feed))
    at = ["--workspace", str(workspace.root)]
    with (folder / "up.log").open("wb") as log:
        call = [*VLOGMINE, "up", "--segmenters", "1", *at]
        up = psutil.Popen(call, stdout=log, stderr=log, process_group=0)
    try:
        _wait_for("`up` to start", lambda: running_addresses(workspace).get("ready"), up, 1)
        addresses = running_addresses(workspace)
        ports = choose_ports(workspace, [f"second.{name}" for name in (*SURVIVORS, "grpc")])
        programs, metrics = [], list(addresses["metrics"])
        for name in SURVIVORS:
            host, side = (FAR, network.far) if name == "segmenter" else (LOOPBACK, [])
            port = ports[f"second.{name}"]
            command = [*side, "env", f"TMPDIR={scratch}", f"VLOGMINE_METRICS__HOST={host}"]
            command += [*VLOGMINE, "serve", name, "--metrics-port", str(port), *at]
            metrics.append(f"http://{host}:{port}/metrics")
            programs.append(Program(name, command, partial(is_ready, metrics[-1]), Path.cwd()))
        (folder / "survivors").mkdir()
        grpc = {"VLOGMINE_GRPC__PORT": str(ports["second.grpc"])}
        with supervised(folder / "survivors", programs, grpc, stop_seconds=10) as supervisor:
            supervisor.wait_until_ready()
            yield Deployment(
                workspace,
                up,
                psutil.Process(supervisor.process.pid),
                supervisor.logs,
                [scratch, workspace.stack / "tmp", workspace.folder.scratch],
                addresses["kafka"],
                [addresses["grpc"], f"{LOOPBACK}:{ports['second.grpc']}"],
                metrics,
            )
    finally:
        with suppress(psutil.NoSuchProcess):
            up.send_signal(signal.SIGINT)
        up.wait()


def _wait_for(what: str, condition: Callable[[], T | None], up: psutil.Popen, every: float) -> T:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while up.poll() is None:
        with suppress(OutageError):
            if value := condition():
                return value
        if time.monotonic() > deadline:
            raise SoakError(f"waited {PATIENCE_SECONDS} s for {what}")
        time.sleep(every)
    raise SoakError(f"`up` ended with status {up.returncode}")


def _child(supervisor: psutil.Process, word: str) -> psutil.Process | None:
    with suppress(psutil.Error):
        return next((child for child in supervisor.children() if word in child.cmdline()), None)
    return None
