"""A running `vlogmine up`, as a user starts it."""

import signal
import subprocess
from contextlib import contextmanager, suppress

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families

from tests.command_line import is_gone, report, start
from tests.waiting import wait_for


class Up:
    def __init__(self, workspace, *flags, env=None):
        self.workspace = workspace
        # Not the usual ports, for which tests in other processes would race.
        env = {"VLOGMINE_GRPC__PORT": "0", "VLOGMINE_UI__PORT": "0"} | (env or {})
        self.process = start(
            "up", "--workspace", workspace, *flags, env=env, stdout=subprocess.PIPE
        )
        assert any(line.startswith(b"Ready") for line in self.process.stdout), "it did not start"
        self.addresses = self.status()["addresses"]

    def status(self):
        return report("status", "--workspace", self.workspace)

    def processes(self):
        return self.process.children(recursive=True)

    def find(self, word):
        """The supervised process that has this word on its command line."""

        def search():
            with suppress(psutil.Error):
                [supervisor] = self.process.children()
                return [child for child in supervisor.children() if word in child.cmdline()]

        return wait_for(search)[0]

    def metric(self, name, **labels):
        """The sum over all services."""
        pages = (httpx.get(url, timeout=60).text for url in self.addresses["metrics"])
        return sum(
            sample.value
            for page in pages
            for family in text_string_to_metric_families(page)
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )

    def stop(self):
        processes = self.processes()
        self.process.send_signal(signal.SIGINT)
        assert self.process.wait(120) == 0
        assert all(map(is_gone, processes))


@contextmanager
def running_up(workspace, *flags, env=None):
    up = Up(workspace, *flags, env=env)
    try:
        yield up
    finally:
        if up.process.poll() is None:
            up.stop()
