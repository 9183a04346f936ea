"""What the soak found, each without its hour."""

import logging
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import psutil

from tests.waiting import wait_for
from vlogmine.stack.supervision import Program, supervised
from vlogmine_core.kafka.repeats import WINDOW_SECONDS, Repeats
from vlogmine_core.scratch import PREFIX, Scratch


def download(_, report):
    Path(tempfile.gettempdir(), "video").write_bytes(b"half of it")
    report("written")
    signal.pause()


def test_what_a_service_killed_with_its_worker_left_is_cleared(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    script = (
        f"from {__name__} import download; from vlogmine_core.workers import Workers;"
        "list(Workers(1).run(download, [1], 600, lambda *_: print(flush=True)))"
    )
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "notes").touch()
    (tmp_path / f"{PREFIX}link").symlink_to(tmp_path / "mine")
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with psutil.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, env=env) as service:
        service.stdout.readline()
        Scratch().close()
        in_use = list(tmp_path.glob("*/video"))
        service.suspend()  # or it would clear up after its worker
        service.children()[0].kill()
        service.kill()
    assert len(in_use) == 1 and in_use[0].exists()
    with closing(Scratch()) as fresh:
        left = {path.name for path in tmp_path.iterdir()}
        assert left == {"mine", f"{PREFIX}link", Path(fresh.path).name}
    assert (tmp_path / "mine" / "notes").exists()


def test_the_supervisor_outlives_logs_that_cannot_be_written(tmp_path):
    command = ["sh", "-c", "echo started; echo >> starts"]
    (tmp_path / "logs").mkdir()
    for name in ("supervisor", "chatty"):
        (tmp_path / "logs" / f"{name}.log").symlink_to("/dev/full")
    starts = tmp_path / "starts"
    starts.touch()
    with supervised(tmp_path, [Program("chatty", command, bool, tmp_path)], {}, 1) as supervisor:
        wait_for(lambda: starts.stat().st_size > 1 or supervisor.process.poll() is not None)
        assert supervisor.process.poll() is None


def test_a_clients_complaint_is_logged_once_in_a_while():
    repeats = Repeats()

    def passes(text, at, name="vlogmine.kafka", level=logging.ERROR):
        fields = {"name": name, "levelno": level, "msg": text, "created": 1000 + at}
        return repeats.filter(logging.makeLogRecord(fields))

    assert passes("refused after 0ms", 0)
    assert not passes("refused after 12ms", 1)
    assert passes("timed out", 2)
    assert all(passes("failed: not a video", 3, name="vlogmine.stage") for _ in range(2))
    assert all(passes("assigned 2 partitions", 4, level=logging.INFO) for _ in range(2))
    assert passes("refused after 0ms", WINDOW_SECONDS + 1)
