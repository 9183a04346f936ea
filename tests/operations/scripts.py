"""Runs the scripts of docs/operations.md as they stand there."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.services.conftest import CACHE
from vlogmine.stack.programs import conda_program

PAGE = Path(__file__).parents[2] / "docs" / "operations.md"
PAUSE = "-- paused"
# After each copy, the script waits for a line.
PAUSING = "".join(
    f'{name}() {{ command {name} "$@" </dev/null; echo "{PAUSE}"; read; }}\n'
    for name in ("rclone", "sqlite3", "pg_dump")
)


def back_up(variables, meanwhile=lambda: None):
    """`meanwhile` is called after each step."""
    command = ["bash", "-c", PAUSING + _script("Back up")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=_environment(variables), **pipes) as shell:
        for line in shell.stdout:
            if line.strip() == PAUSE:
                meanwhile()
                print(file=shell.stdin, flush=True)
    assert shell.returncode == 0


def restore(variables, expect=0):
    command = ["bash", "-c", _script("Restore")]
    assert subprocess.run(command, env=_environment(variables), timeout=900).returncode == expect


def _script(heading):
    return re.search(rf"### {heading}\n.*?```sh\n(.*?)```", PAGE.read_text(), re.DOTALL)[1]


def _environment(variables):
    programs = [
        Path(sys.executable),
        shutil.which("rclone") or conda_program("rclone=1.73.3", "rclone", CACHE),
        conda_program("postgresql=17", "pg_dump", CACHE)  # no older than the server
        if variables.get("DATABASE")
        else shutil.which("sqlite3") or conda_program("sqlite=3", "sqlite3", CACHE),
    ]
    path = os.pathsep.join([*(str(Path(each).parent) for each in programs), os.environ["PATH"]])
    own = {"PATH": path, "DATABASE": "", "RCLONE_CONFIG": os.devnull, **variables}
    return os.environ | {name: str(value) for name, value in own.items()}
