"""The whole stack, through the command line."""

import json

import httpx
import psutil
import pytest

from tests.command_line import clips_of, exported, report, run
from tests.services.stack import running_up
from tests.services.topics import read_all
from tests.videos import shot, write_video
from tests.waiting import wait_for
from vlogmine_core.client import Client
from vlogmine_core.events_pb2 import DeadLetter, Yield
from vlogmine_core.kafka.clients import Letter, Sender
from vlogmine_core.settings.servers import KafkaSettings


@pytest.fixture(scope="module")
def up(tmp_path_factory):
    """One stack. Each test looks only at the videos that it added."""
    folder = tmp_path_factory.mktemp("up") / "a folder; 100% ü"
    (folder / "inbox").mkdir(parents=True)
    quick = {"VLOGMINE_KAFKA__RETRY_SECONDS": "[0.5]", "VLOGMINE_CRAWLER__SETTLE_SECONDS": "1"}
    with running_up(folder / "work", "--watch", folder / "inbox", env=quick) as up:
        up.kafka = KafkaSettings(servers=up.addresses["kafka"])
        yield up
    assert up.status()["addresses"] is None


def test_submit_gives_the_clips_of_mine(up, vlogs, mined):
    done = report("submit", *vlogs, "--wait", "--workspace", up.workspace)
    assert done["mined"] == len(vlogs)
    clips = [clip for clip in exported(up.workspace) if clip["source"] in map(str, vlogs)]
    assert clips == clips_of(mined)
    assert report("mine", *vlogs, "--workspace", up.workspace)["skipped"] == len(vlogs)

    def yielded():
        latest = {y.name: y for y in read_all(up.kafka, Yield) if y.dimension == "uploader"}
        return {name: y.kept_clips for name, y in latest.items()}

    kept = {clip["uploader"]: 0 for clip in clips}
    for clip in clips:
        kept[clip["uploader"]] += clip["kept"]
    wait_for(lambda: kept.items() <= yielded().items())

    for stage in ("segment", "filter", "label", "record"):
        assert up.metric("vlogmine_items_total", stage=stage, outcome="done") >= len(vlogs)
        assert up.metric("vlogmine_video_seconds_total", stage=stage) > 30
    wait_for(lambda: up.metric("vlogmine_consumer_lag") == 0)
    log = "".join(
        path.read_text() for path in up.workspace.glob("stack/logs/segmenter*.log")
    ).splitlines()
    assert set(kept) <= {json.loads(line).get("video_id") for line in log}


def test_the_watched_folder(up, tmp_path):
    video = write_video(tmp_path / "a.mp4", shot(1, 75)).read_bytes()
    target = up.workspace.parent / "inbox" / "a.mp4"
    with target.open("wb", buffering=0) as copy:
        copy.write(video[:1000])
        other = write_video(target.with_name("b.mp4"), shot(2, 75))
        wait_for(lambda: str(other) in [clip["source"] for clip in exported(up.workspace)])
        copy.write(video[1000:])
    wait_for(lambda: str(target) in [clip["source"] for clip in exported(up.workspace)])
    assert up.metric("vlogmine_items_total", stage="watch") == 2


def test_urls_failures_and_retry(up, web):
    workspace = ("--workspace", up.workspace)
    write_video(web.folder / "a.mp4", (0 * picture for picture in shot(3, 75)))
    web.answers["/a.mp4"] = [(503, {}, b"")]
    (web.folder / "b.mp4").write_text("no video")
    Sender(up.kafka).send([Letter("clips.segmented", b"key", b"\xff junk")])
    urls = [f"{web.url}/a.mp4", f"{web.url}/b.mp4"]
    done = report("submit", *urls, "--wait", *workspace, expect=1)
    assert (done["mined"], [failure["source"] for failure in done["failures"]]) == (1, urls[1:])
    assert not list(up.workspace.glob("objects/videos/*"))  # neither gave a kept clip
    wait_for(lambda: len(up.status()["failures"]) == 2)
    assert {failure["cause"] for failure in up.status()["failures"]} == {
        "not a video, or in an unsupported format",
        "not a ClipsSegmented message",
    }

    write_video(web.folder / "b.mp4", shot(4, 75))
    assert report("retry", "--wait", *workspace)["mined"] == 1
    assert up.status()["failures"] == []  # the junk is dismissed
    assert b"\xff junk" in [letter.payload for letter in read_all(up.kafka, DeadLetter)]
    assert web.requests.count("/a.mp4") == 2


def test_the_pages_hand_failures_to_the_services(up, tmp_path):
    path = tmp_path / "mended.mp4"
    path.touch()
    report("submit", path, "--wait", "--workspace", up.workspace, expect=1)
    with httpx.Client(base_url=up.addresses["ui"], trust_env=False, timeout=60) as pages:
        wait_for(lambda: "mended.mp4" in pages.get("/status").text, every=0.3)
        write_video(path, (picture // 64 for picture in shot(5, 80)))
        pages.post("/status/retry")
        wait_for(lambda: "mended.mp4" in pages.get("/?fate=all").text, every=0.3)
        wait_for(lambda: "handed to the services" in pages.get("/status").text, every=0.3)


def test_another_program_can_call_the_models(up):
    with Client(up.addresses["grpc"]) as client:
        assert client.list_models()


def test_all_listens_on_loopback_and_runs_once(up):
    sockets = [c for process in up.processes() for c in process.net_connections()]
    assert {c.laddr.ip for c in sockets if c.status == psutil.CONN_LISTEN} <= {
        "127.0.0.1",
        "::ffff:127.0.0.1",
    }
    assert "already run" in run("up", "--workspace", up.workspace, expect=2).stderr
