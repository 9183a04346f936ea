"""One-node Apache Kafka and SeaweedFS, on loopback, with their data in the workspace."""

import json
import socket
import subprocess
import uuid
from pathlib import Path

from vlogmine.stack import programs
from vlogmine.stack.addresses import LOOPBACK, S3_USER
from vlogmine.stack.supervision import Program
from vlogmine_core.errors import OutageError, SetupError
from vlogmine_core.settings.servers import StoreSettings
from vlogmine_core.storage.s3_store import S3Store

KAFKA_PORTS = ("kafka", "kafka.controller")
S3_PORTS = tuple(
    f"{part}.port{protocol}"
    for part in ("s3", "master", "volume", "filer")
    for protocol in ("", ".grpc")
)
# A small broker beside busy workers: no parallel collector, no optimising compiler.
JAVA_OPTIONS = (
    "-Xmx512m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    "-Djava.net.preferIPv4Stack=true",
    "-Djava.io.tmpdir=../tmp",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
)


def kafka(folder: Path, ports: dict[str, int], cache_dir: Path) -> Program:
    broker, controller = (f"{LOOPBACK}:{ports[name]}" for name in KAFKA_PORTS)
    properties = {
        "process.roles": "broker,controller",
        "node.id": "1",
        "listeners": f"PLAINTEXT://{broker},CONTROLLER://{controller}",
        "controller.listener.names": "CONTROLLER",
        "controller.quorum.voters": f"1@{controller}",
        "log.dirs": "data",
        # With no replica, only the disk keeps a confirmed event through a power cut.
        "log.flush.interval.messages": "1",
        "log.segment.bytes": str(64 * 2**20),
        "log.cleaner.dedupe.buffer.size": str(16 * 2**20),
        "auto.create.topics.enable": "false",
        "offsets.topic.num.partitions": "1",
        "offsets.topic.replication.factor": "1",
        "offsets.retention.minutes": str(365 * 24 * 60),  # a laptop may be off for weeks
        "group.initial.rebalance.delay.ms": "0",
        "group.min.session.timeout.ms": "3000",
        # An idle broker would write to disk twice a second, and wake many threads.
        "metadata.max.idle.interval.ms": "0",
        "num.network.threads": "1",
        "num.io.threads": "4",
        "group.coordinator.threads": "1",
        "metric.reporters": "",
    }
    folder.mkdir(exist_ok=True)
    text = "".join(f"{name}={value}\n" for name, value in properties.items())
    (folder / "server.properties").write_text(text)
    java = [programs.java(cache_dir), *JAVA_OPTIONS, "-cp", programs.kafka_classpath(cache_dir)]
    if not (folder / "data" / "meta.properties").exists():
        tool = ["kafka.tools.StorageTool", "format", "-c", "server.properties"]
        command = [*map(str, java), *tool, f"--cluster-id={uuid.uuid4().hex[:21]}A"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            raise SetupError(f"cannot prepare Kafka's storage: {done.stderr or done.stdout}")
    return Program(
        "kafka",
        [*map(str, java), "kafka.Kafka", "server.properties"],
        lambda: _accepts(ports["kafka"]),
        folder,
        is_server=True,
    )


def s3(folder: Path, ports: dict[str, int], cache_dir: Path, store: StoreSettings) -> Program:
    (folder / "data").mkdir(parents=True, exist_ok=True)
    credentials = {"accessKey": S3_USER, "secretKey": store.secret_key.get_secret_value()}
    user = {"name": S3_USER, "credentials": [credentials], "actions": ["Admin"]}
    (folder / "users.json").write_text(json.dumps({"identities": [user]}))
    options = {
        "ip": LOOPBACK,
        "ip.bind": LOOPBACK,
        "dir": "data",
        **{name: ports[name] for name in S3_PORTS},
        "disableHttp": "true",  # or the filer would serve every object without a password
        "master.peers": "none",
        "master.volumeSizeLimitMB": 1024,
        "volume.max": 0,
        "volume.minFreeSpace": "500MiB",
        "volume.preStopSeconds": 0,
        "filer.localSocket": "filer.sock",
        "s3": "true",
        "s3.config": "users.json",
        "s3.iam": "false",
        "s3.localSocket": "s3.sock",
        "s3.port.iceberg": 0,
    }

    def is_ready() -> bool:
        """It listens well before it can store."""
        try:
            S3Store(store).put("ready", b"ready")
        except OutageError:
            return False
        return True

    weed = programs.conda_program(programs.SEAWEEDFS, "weed", cache_dir)
    flags = [f"-{name}={value}" for name, value in options.items()]
    command = [str(weed), "-logtostderr", "server", *flags]
    # It closes its volumes at once, and then tries for ever to write a last log entry to them.
    return Program("s3", command, is_ready, folder, is_server=True, stop_seconds=3)


def _accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
