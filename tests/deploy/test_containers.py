"""The Compose file's containers, used as docs/deploy.md says."""

import json
import shutil
import sys

import httpx
import pytest
from huggingface_hub import constants, hf_hub_download

from tests.command_line import parse_lines
from tests.deploy.containers import SERVERS, Containers
from tests.deploy.files import SECRETS, SERVICES, compose_services
from tests.rooms import write_answers, write_rooms
from tests.web import serving
from vlogmine_core.models import ENCODER_REPOSITORY, ENCODER_REVISION

pytestmark = [
    pytest.mark.deploy,
    pytest.mark.skipif(sys.platform != "linux", reason="Bubblewrap needs Linux"),
]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


@pytest.fixture(scope="module")
def stack(installed, files, tmp_path_factory):
    for name in ("model.safetensors", "tokenizer.json"):
        hf_hub_download(ENCODER_REPOSITORY, name, revision=ENCODER_REVISION)
    services, folder = compose_services(FILES=str(files)), tmp_path_factory.mktemp("containers")
    with Containers(services, installed, folder, constants.HF_HUB_CACHE) as stack:
        for names in (SERVERS, SERVICES):
            for name in names:
                stack.start(name)
            for name in names:
                stack.wait_until(lambda name=name: stack.is_healthy(name))
        yield stack


@pytest.fixture(scope="module")
def cli(stack):
    return lambda *words, **options: stack.run("cli", "vlogmine", *words, **options).stdout


@pytest.fixture(scope="module")
def pages(stack):
    bearer = {"Authorization": f"Bearer {SECRETS['UI_TOKEN']}"}
    url = f"http://{stack.addresses['ui']}:8080"
    with httpx.Client(base_url=url, headers=bearer, timeout=300) as client:
        yield client


@pytest.fixture(scope="module")
def kept(stack, cli, files, shared_data, tmp_path_factory):
    """The kept clips of a file and of a download."""
    assert json.loads(cli("status", "--json"))["videos"] == 0
    shutil.copy(shared_data / "clips/orionrelease__place_mug.mp4", files / "mug.mp4")
    with serving(tmp_path_factory.mktemp("site") / "web") as web:
        shutil.copy(
            shared_data / "clips/videocaption__WTf5EgVY5uU_124_128.avi", web.folder / "download.avi"
        )
        (files / "more.txt").write_text(f"{web.url}/download.avi\n")
        cli("submit", "mug.mp4", "more.txt")
        stack.wait_until(lambda: stack.log("catalog").count('"done"') >= 2)
    return parse_lines(cli("export", "--to", "-"))


def test_videos_go_all_the_way_through(kept, cli, files):
    assert {clip["source"].rpartition("/")[2] for clip in kept} == {"mug.mp4", "download.avi"}
    assert all(clip["objects"] and clip["verbs"] for clip in kept)
    cli("export", "--format", "folder", "--to", "set")
    assert len(list((files / "set").rglob("*.mp4"))) == len(kept)


def test_doctor_reaches_every_server(cli):
    checks = {check["name"]: check for check in json.loads(cli("doctor", "--json"))["checks"]}
    assert {"kafka", "s3", "database", "classifier"} <= checks.keys()


def test_the_pages_show_search_and_play_the_clips(kept, pages):
    clip = kept[0]["clip_id"]
    for path in ("/", "/status", "/review", "/stats", f"/clips/{clip}", f"/clips/{clip}/video.mp4"):
        assert pages.get(path).status_code == 200, path
    found = pages.get("/", params={"q": "a hand puts down a mug"})
    assert found.status_code == 200 and clip in found.text


def test_nothing_answers_without_its_password(kept, stack):
    assert httpx.get(f"http://{stack.addresses['ui']}:8080").status_code == 401
    assert httpx.get(f"http://{stack.addresses['s3']}:8333/vlogmine").status_code == 403


def test_the_pages_retry_a_failed_video(stack, cli, pages, files):
    (files / "broken.mp4").write_bytes(b"not a video" * 100)
    cli("submit", "broken.mp4", "--wait", expect=1)
    stack.wait_until(lambda: "broken.mp4" in pages.get("/status").text)
    assert pages.post("/status/retry").status_code < 400
    stack.wait_until(lambda: stack.log("segmenter").count("failed: not a video") == 2)


def test_imported_answers_train_a_model_that_the_classifier_takes_up(stack, cli, files):
    videos = [path.relative_to(files) for path in write_rooms(files / "rooms")]
    cli("submit", "rooms", "--label-all", "--wait")
    write_answers(files / "answers.csv", videos)
    cli("import", "answers.csv")
    stack.wait_until(lambda: "Now serving" in stack.log("classifier"))
    assert json.loads(cli("models", "--json"))["champions"]["scene"] != "shipped"
    cli("relabel")
    stack.run("learning", "vlogmine", "evaluate", "--to", "report")
    assert "<svg" in (files / "report/evaluation.html").read_text()


def test_each_service_stops_cleanly_and_has_logged_no_password(stack):
    assert {name: stack.stop(name) for name in SERVICES} == dict.fromkeys(SERVICES, 0)
    assert not any("sesame" in stack.log(name) for name in SERVICES)
