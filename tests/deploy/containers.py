"""Runs the Compose file's containers without an engine.

Bubblewrap gives each its image's user, a read-only root, its volumes and the others' names. They
share this machine's network, so each listens on a loopback address of its own.
"""

import os
import random
import re
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from deploy.tools import tool
from tests.deploy.files import DEPLOY, image_name, images
from tests.waiting import wait_for
from vlogmine.stack import programs
from vlogmine.stack.servers import JAVA_OPTIONS
from vlogmine_core.settings import ClassifierSettings

CACHE = ClassifierSettings().cache_dir
SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc", "/sys", sys.base_prefix, CACHE / "servers")
SERVERS = ("kafka", "s3", "postgres")


class Containers(ExitStack):
    def __init__(self, services, installed, folder, hub_cache):
        super().__init__()
        self.services, self._installed, self._folder = services, installed, folder
        self._hub_cache, self._running = hub_cache, {}
        network = "127.{}.{}".format(*random.SystemRandom().sample(range(1, 255), 2))
        self.addresses = {name: f"{network}.{at}" for at, name in enumerate(services, 1)}
        hosts = [f"{address} {name}\n" for name, address in self.addresses.items()]
        (folder / "hosts").write_text("".join(["127.0.0.1 localhost\n", *hosts]))
        (folder / "passwd").write_text("vlogmine:x:10001:10001::/tmp:/bin/sh\n")

    def start(self, name):
        log = self.enter_context((self._folder / f"{name}.log").open("w"))
        command = self._sandbox(name, self._command(name))
        self._running[name] = process = psutil.Popen(command, stdout=log, stderr=log)
        self.callback(_kill, process)

    def run(self, name, *arguments, expect=0):
        """As `docker compose run --rm`."""
        command = self._sandbox(name, self._command(name, arguments), once=True)
        done = subprocess.run(command, capture_output=True, text=True, timeout=900)
        assert done.returncode == expect, done.stdout + done.stderr
        return done

    def wait_until(self, condition):
        def check():
            for name, process in self._running.items():
                assert process.poll() is None and "Traceback" not in self.log(name), self.log(name)
            return condition()

        return wait_for(check, seconds=300, every=2)

    def is_healthy(self, name):
        _, *test = self.services[name]["healthcheck"]["test"]
        return subprocess.run(self._sandbox(name, test), capture_output=True).returncode == 0

    def stop(self, name):
        """The exit status after SIGTERM."""
        process = self._running.pop(name)
        [init] = process.children()
        min(init.children(), key=psutil.Process.create_time).send_signal(signal.SIGTERM)
        return process.wait(150)

    def log(self, name):
        return (self._folder / f"{name}.log").read_text()

    def _command(self, name, arguments=()):
        service = self.services[name]
        if name == "kafka":
            return self._kafka(service["environment"])
        if name == "s3":
            return [programs.conda_program(programs.SEAWEEDFS, "weed", CACHE), *service["command"]]
        if name == "postgres":
            script = """cd /tmp; echo "$POSTGRES_PASSWORD" > password
                initdb -U $POSTGRES_USER --pwfile password -A scram-sha-256 -E UTF8 --no-sync
                echo "CREATE DATABASE $POSTGRES_USER" | postgres --single postgres
                exec postgres -h 0.0.0.0 -k /tmp"""
            return ["sh", "-ec", script]
        image = images()[image_name(service["image"])]
        return [*image.entrypoint, *(arguments or service["command"] or image.command)]

    def _kafka(self, variables):
        """Its image turns KAFKA_A_B into the property a.b."""
        lines = [f"{name[6:].lower().replace('_', '.')}={variables[name]}" for name in variables]
        script = """cd /tmp; echo "$0" > properties
            "$@" kafka.tools.StorageTool format -c properties --cluster-id=vlogmine-deploy-test0A
            exec "$@" kafka.Kafka properties"""
        java = programs.conda_program(programs.JAVA, "java", CACHE)
        options = [*JAVA_OPTIONS, "-cp", programs.kafka_classpath(CACHE)]
        return ["sh", "-ec", script, "\n".join(lines), java, *options]

    def _sandbox(self, name, command, once=False):
        service = self.services[name]
        flags = ["--unshare-user", "--unshare-pid", "--uid", "10001", "--gid", "10001"]
        flags += ["--die-with-parent", "--clearenv", "--proc", "/proc", "--dev", "/dev"]
        for path in SYSTEM:
            flags += ["--ro-bind-try", path, path]
        for file in ("hosts", "passwd"):
            flags += ["--ro-bind", self._folder / file, f"/etc/{file}"]
        for volume in sorted(service["volumes"], key=lambda volume: volume["target"]):
            source = (
                volume.get("source") or f"{name}{volume['target']}{once and os.urandom(4).hex()}"
            )
            if volume["type"] == "volume":
                (source := self._folder / "volumes" / source).mkdir(parents=True, exist_ok=True)
            flags += [
                "--ro-bind" if volume.get("read_only") else "--bind",
                source,
                volume["target"],
            ]
        more, env = self._server(name) if name in SERVERS else self._image(service)
        for variable, value in (env | service["environment"]).items():
            more += ["--setenv", variable, value]
        words = map(str, [tool("bwrap"), *flags, *more, "--remount-ro", "/", *command])
        return [re.sub(r"\b(0\.0\.0\.0|127\.0\.0\.1)\b", self.addresses[name], w) for w in words]

    def _server(self, name):
        postgres = programs.conda_program("postgresql=17", "initdb", CACHE).parent
        env = {"PATH": f"{postgres}:/usr/bin:/bin", "PGDATA": "/var/lib/postgresql/data"}
        return ["--tmpfs", "/tmp"], env

    def _image(self, service):
        name = image_name(service["image"])
        image = images()[name]
        # The images are compiled as they are built, which here would take longer than the run.
        (bytecode := CACHE / "bytecode").mkdir(exist_ok=True)
        flags = [
            "--ro-bind",
            self._installed(name),
            "/opt/vlogmine",
            "--bind",
            bytecode,
            "/bytecode",
        ]
        flags += ["--ro-bind", DEPLOY / "entrypoint.py", "/opt/entrypoint.py"]
        flags += ["--chdir", service.get("working_dir", image.workdir)]
        if any(v.get("source") in ("encoder", "commands-cache") for v in service["volumes"]):
            flags += ["--bind", Path(self._hub_cache), "/cache/huggingface/hub"]
        return flags, image.env | {"PYTHONPYCACHEPREFIX": "/bytecode"}


def _kill(process):
    with suppress(psutil.NoSuchProcess):
        process.kill()
    process.wait()
