"""Keeps programs running with supervisord, which restarts them and rotates their logs."""

import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from vlogmine_core.errors import SetupError
from vlogmine_core.workers import REUSE_MEMORY

OWNER = "SUPERVISED_FOR"  # in the environment of every process that a stack starts
MOST_FAILED_STARTS = 3
START_SECONDS = 600


@dataclass(frozen=True)
class Program:
    name: str
    command: Sequence[str | Path]
    is_ready: Callable[[], bool]
    directory: Path
    is_server: bool = False  # servers stop after the services that need them
    stop_seconds: float = math.inf  # if it is to be killed sooner than the others


@dataclass(frozen=True)
class Supervisor:
    process: subprocess.Popen[bytes]
    programs: Sequence[Program]
    logs: Path

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        waiting = list(self.programs)
        while waiting := [program for program in waiting if not program.is_ready()]:
            if self.process.poll() is not None:
                raise self._fault("supervisor")
            for program in waiting:
                exits = re.findall(rf"exited: {program.name} ", self._log("supervisor"))
                if len(exits) >= MOST_FAILED_STARTS or time.monotonic() > deadline:
                    raise self._fault(program.name)
            time.sleep(0.25)

    def wait(self) -> None:
        self.process.wait()
        raise self._fault("supervisor")

    def _log(self, name: str) -> str:
        path = self.logs / f"{name}.log"
        return path.read_text(errors="replace") if path.exists() else ""

    def _fault(self, name: str) -> SetupError:
        last = self._log(name).strip().rpartition("\n")[2]
        return SetupError(f"{name} does not run; {self.logs / name}.log ends with: {last}")


@contextmanager
def supervised(
    folder: Path, programs: Sequence[Program], environment: dict[str, str], stop_seconds: float
) -> Iterator[Supervisor]:
    logs, scratch = folder / "logs", folder / "tmp"
    shutil.rmtree(scratch, ignore_errors=True)
    for path in (logs, scratch):
        path.mkdir(exist_ok=True)
    (logs / "supervisor.log").write_bytes(b"")
    (folder / "supervisord.conf").write_text(_configuration(programs, stop_seconds))
    # Paths reach supervisord through the environment, where no character of theirs is syntax.
    environment = {**REUSE_MEMORY, **os.environ, **environment}
    environment |= {OWNER: str(folder), "TMPDIR": str(scratch)}
    for number, program in enumerate(programs):
        environment[f"SUPERVISED_COMMAND_{number}"] = shlex.join(map(str, program.command))
        environment[f"SUPERVISED_DIRECTORY_{number}"] = str(program.directory)
    with (logs / "supervisor.log").open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "vlogmine.stack.supervisord", "-c", "supervisord.conf"],
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=log,
            process_group=0,  # Ctrl-C is for `up`, which then stops things in order
        )
    try:
        yield Supervisor(process, programs, logs)
    finally:
        try:
            process.communicate()
        finally:
            kill_leftovers(folder)


def kill_leftovers(folder: Path) -> None:
    """What outlived a killed supervisor would hold this workspace's ports and files."""
    leftovers = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get(OWNER) == str(folder):
                process.kill()
                leftovers.append(process)
    psutil.wait_procs(leftovers, timeout=3)


def _configuration(programs: Sequence[Program], stop_seconds: float) -> str:
    lines = ["[supervisord]", "nodaemon=true", "silent=true", "logfile=logs/supervisor.log"]
    # The default of childlogdir is TMPDIR, in which a percent sign would be read as syntax.
    lines += ["logfile_maxbytes=10MB", "logfile_backups=1", "childlogdir=logs"]
    for number, program in enumerate(programs):
        lines += [
            f"[program:{program.name}]",
            f"command=%(ENV_SUPERVISED_COMMAND_{number})s",
            f"directory=%(ENV_SUPERVISED_DIRECTORY_{number})s",
            "priority=1",
            "autorestart=true",
            "startsecs=0",
            f"stopwaitsecs={round(min(stop_seconds, program.stop_seconds))}",
            "killasgroup=true",
            "redirect_stderr=true",
            f"stdout_logfile=logs/{program.name}.log",
            "stdout_logfile_maxbytes=10MB",
            "stdout_logfile_backups=2",
        ]
    # Groups stop one after the other, the highest priority first; a group's members at once.
    for priority, group in enumerate(("servers", "services")):
        if names := [p.name for p in programs if p.is_server == (group == "servers")]:
            lines += [f"[group:{group}]", f"programs={','.join(names)}", f"priority={priority}"]
    return "\n".join(lines) + "\n"
