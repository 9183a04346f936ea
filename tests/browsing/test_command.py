"""`ui`, as a user starts it."""

import signal
import subprocess

import httpx

from tests.command_line import run, start
from tests.videos import shot, write_video
from tests.waiting import wait_for
from vlogmine_core.events_pb2 import Video
from vlogmine_core.ledger import save_source
from vlogmine_core.server_settings import StoreSettings
from vlogmine_core.stored_pb2 import Source
from vlogmine_core.workspace import Workspace


def test_it_refuses_what_it_cannot_serve(tmp_path):
    arguments = ("--workspace", tmp_path / "work")
    assert "not a workspace yet" in run("ui", "--port", 0, *arguments, expect=2).stderr
    open_to_all = {"VLOGMINE_UI__HOST": "0.0.0.0"}
    assert "set ui.token" in run("up", *arguments, env=open_to_all, expect=2).stderr
    assert not (tmp_path / "work").exists()


def test_the_retry_button_mines_without_up(tmp_path):
    workspace = Workspace(tmp_path / "work")
    workspace.create(StoreSettings())
    path = write_video(tmp_path / "a.mp4", (0 * picture for picture in shot(1, 75)))
    save_source(Source(video=Video(url=path.as_uri()), failure="it was empty"), workspace.folder)
    ui = start("ui", "--port", 0, "--workspace", workspace.root, stdout=subprocess.PIPE, text=True)
    try:
        with httpx.Client(base_url=ui.stdout.readline().strip(), trust_env=False) as pages:
            assert "it was empty" in pages.get("/status").text
            pages.post("/status/retry")
            wait_for(lambda: "Retrying" not in pages.get("/status").text, every=0.3)
            status = pages.get("/status").text
            assert "1 mined, 0 failed again" in status
            assert "Nothing has failed" in status
            assert "graphic: black" in pages.get("/?fate=dropped").text
    finally:
        ui.send_signal(signal.SIGTERM)
    assert ui.wait(60) == 0
