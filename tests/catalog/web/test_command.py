"""`ui`, as a user starts it."""

import json
import signal
import subprocess

import httpx

from tests.catalog.review.desks import Person
from tests.catalog.web.sites import add_video, film, served
from tests.command_line import run, start
from tests.videos import shot, write_video
from tests.waiting import wait_for
from vlogmine.learning.late_labels import labelling
from vlogmine_classifier.serving import server
from vlogmine_core.events_pb2 import Video
from vlogmine_core.settings import Settings
from vlogmine_core.settings.servers import StoreSettings
from vlogmine_core.storage.ledger import save_source
from vlogmine_core.storage.workspace import Workspace
from vlogmine_core.stored_pb2 import Source


def test_it_refuses_what_it_cannot_serve(tmp_path):
    arguments = ("--workspace", tmp_path / "work")
    assert "not a workspace yet" in run("ui", "--port", 0, *arguments, expect=2).stderr
    open_to_all = {"VLOGMINE_UI__HOST": "0.0.0.0"}
    assert "set ui.token" in run("up", *arguments, env=open_to_all, expect=2).stderr
    assert not (tmp_path / "work").exists()


def test_it_retries_failures_and_labels_what_people_keep(tmp_path):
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

            video = add_video(workspace.folder, film(tmp_path / "b.mp4"))
            wait_for(lambda: pages.get("/count").json() == 2, every=0.3)
            Person(pages, "ann").answer(video.clips[2], "interaction")
            wait_for(lambda: pages.get("/count").json() == 3, every=0.3)
    finally:
        ui.send_signal(signal.SIGTERM)
    assert ui.wait(60) == 0
    records = map(json.loads, workspace.clips_file.read_text().splitlines())
    assert [each["clip_id"] for each in records if each["kept"] and each["verbs"]] == video.clips


def test_in_a_cluster_the_classifier_labels_what_people_keep(tmp_path):
    no_models = {"cache_dir": tmp_path / "cache"}
    with (
        server.serve(Settings(grpc={"port": 0})) as remote,
        served(tmp_path / "work", grpc={"remote": remote.address}, classifier=no_models) as site,
        labelling(site.place),
    ):
        dropped = site.add(film(tmp_path / "a.mp4")).clips[2]
        Person(site.http, "ann").answer(dropped, "interaction")
        wait_for(lambda: site.http.get("/count").json() == 3, every=0.3)
        assert len(site.place.catalog.clips([dropped])[0]["hand_states"]) == 3
    assert not no_models["cache_dir"].exists()
