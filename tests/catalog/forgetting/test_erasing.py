"""What `forget` takes SOURCE to mean and what it removes, on stores that are built directly."""

import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import vlogmine
from tests.catalog.catalogs import answer, change_video, flag, made_up
from tests.catalog.forgetting.traces import traces
from tests.command_line import clips_of
from vlogmine.commands import app
from vlogmine.forgetting import erasing
from vlogmine.forgetting.erasing import forget
from vlogmine.workspace.opening import erasing_mark
from vlogmine_catalog.forgetting import _stand_in
from vlogmine_catalog.search.shards import Shards
from vlogmine_catalog.selection import Selection
from vlogmine_core.answers.annotations import undo_review
from vlogmine_core.errors import InputError, SetupError
from vlogmine_core.events_pb2 import DeadLetter, Video
from vlogmine_core.identity import split_of
from vlogmine_core.storage import keys
from vlogmine_core.storage.erasures import is_erased
from vlogmine_core.storage.ledger import manifest_of, save_source
from vlogmine_core.storage.store import save
from vlogmine_core.stored_pb2 import Source
from vlogmine_crawler.intake.local_files import identify

IDS = [f"{number:020x}" for number in range(6)]
URLS = [f"https://example.org/{number}.mp4" for number in range(6)]
TITLE = "My secret morning"


@pytest.fixture
def place(tmp_path):
    """Six videos, two to an uploader. The third has something in every part of the store."""
    with made_up(tmp_path / "work", 6) as place:
        store, video_id = place.store, IDS[2]
        change_video(store, video_id, title=TITLE)
        first, second, *_ = place.catalog.records(Selection(video_id=video_id))
        answer(store, first, "interaction", ["interaction"], ["interaction"])
        flag(store, second)
        for key in (
            keys.video(video_id),
            keys.video(video_id, ".mp4"),
            keys.thumbnails(video_id),
            keys.example(video_id, 0, 1),
            keys.preview(first["clip_id"]),
            keys.candidate(keys.digest(URLS[2])),
            f"{keys.FINGERPRINTS}0abc/{first['clip_id']}",
        ):
            store.put(key, TITLE.encode())
        letter = DeadLetter(payload=f"junk {URLS[2]}".encode())
        save_source(Source(video=Video(url="kafka:a/0/1"), failure="junk", letter=letter), store)
        place.publish()
        yield place


def call(root, *words):
    done = CliRunner().invoke(app, [*words, "--workspace", str(root)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def left(place):
    return sorted({clip["video_id"] for clip in clips_of(place.workspace.root)})


def local(place, path, content, video_id):
    """Makes a mined video that of a file."""
    path.write_bytes(content)
    source = identify(Video(url=path.as_uri()))
    manifest = manifest_of(video_id, place.store)
    manifest.video.CopyFrom(source.video)
    del manifest.footage.clips[:]
    save_source(source, place.store)
    save(place.store, keys.manifest(source.video.id), manifest)
    return source.video.id


def test_nothing_of_an_uploader_is_left_and_all_of_the_others_is(place):
    root, store = place.workspace.root, place.store
    place.search().sync()
    call(root, "stats", "--uploader", "uploader-1")
    with closing(sqlite3.connect(place.workspace.database)) as db:  # as an earlier version left it
        db.executescript(
            "PRAGMA secure_delete = OFF; CREATE TABLE old (text);"
            f"INSERT INTO old VALUES ('{TITLE * 9000}'); DROP TABLE old;"
        )
    secrets = (TITLE, "uploader-1", *URLS[2:4], *IDS[2:4])
    assert {text for text, _ in traces(root, *secrets)} == set(secrets)
    others = [clip for clip in clips_of(root) if clip["uploader"] != "uploader-1"]

    told = json.loads(call(root, "forget", "uploader-1", "--json"))
    assert (told["kind"], told["videos"], told["clips"]) == ("uploader", 2, 10)
    assert traces(root, *secrets) == []
    assert clips_of(root) == others
    assert store.keys(keys.ERASURES) == []
    shards = Shards(root / "objects/.search")
    with shards.changing():
        assert len(shards.ids()) == len(others)


@pytest.mark.parametrize("name", [IDS[2], URLS[2], f"{URLS[2]}#t=1", f"{IDS[2]}_00000000-00001000"])
def test_a_video_by_any_of_its_names(place, name):
    assert forget(name, place.workspace.root).videos == 1
    assert left(place) == IDS[:2] + IDS[3:]
    assert traces(place.workspace.root, TITLE, URLS[2], IDS[2]) == []
    assert forget(name, place.workspace.root).videos == 0


def test_unknown_and_ambiguous_names_change_nothing(place):
    change_video(place.store, IDS[5], uploader=IDS[0])
    for name, cause in {
        " ": "empty",
        "Uploader-1": "did you mean uploader-1",
        "2.mp4": f"did you mean {URLS[2]}",
        "../manifests": "--uploader bars an uploader in advance",
        "https://example.org/": "no video or uploader",
        IDS[0]: "ambiguous",
    }.items():
        with pytest.raises(InputError, match=cause):
            forget(name, place.workspace.root)
    with pytest.raises(SetupError, match="not a workspace"):
        forget(IDS[0], place.workspace.root / "elsewhere")
    assert (left(place), place.store.keys("erasures/")) == (IDS, [])
    assert forget(IDS[0], place.workspace.root, uploader=True).sources == [URLS[5]]


def test_an_uploader_is_barred_in_advance(place):
    assert forget("someone", place.workspace.root, uploader=True).videos == 0
    assert is_erased(Video(url=URLS[0], uploader="someone"), place.store)
    assert left(place) == IDS


def test_a_file_stays_and_its_name_is_free_for_another(place, tmp_path):
    path = tmp_path / "clip.mp4"
    local(place, path, b"first", IDS[0])
    assert forget(path, place.workspace.root).files_left == [str(path)]
    assert path.read_bytes() == b"first"
    assert is_erased(Video(url=path.as_uri()), place.store)
    path.write_bytes(b"another")
    assert not is_erased(Video(url=path.as_uri()), place.store)


def test_a_path_means_the_video_that_is_there_and_not_one_that_has_moved(place, tmp_path):
    path, moved = tmp_path / "clip.mp4", tmp_path / "moved.mp4"
    stays = local(place, path, b"first", IDS[0])
    save_source(identify(Video(url=path.rename(moved).as_uri())), place.store)
    goes = local(place, path, b"second", IDS[0])
    assert forget(path, place.workspace.root).sources == [str(path)]
    assert manifest_of(stays, place.store) and not manifest_of(goes, place.store)


def test_re_uploads_keep_their_split_but_no_trace(place):
    root, store = place.workspace.root, place.store
    undo_review(store, IDS[2], "1")  # its flag, which the copies would inherit
    for video_id in (IDS[1], IDS[4]):
        manifest = manifest_of(video_id, store)
        manifest.duplicate_of, manifest.first_uploader = IDS[2], "uploader-1"
        save(store, keys.manifest(video_id), manifest)
    copy = next(place.catalog.records(Selection(video_id=IDS[4]))) | {"uploader": "uploader-1"}
    answer(store, copy, "scene", ["kitchen"], ["kitchen", "bedroom"])
    assert forget("uploader-1", root).re_uploads == [URLS[1], URLS[4]]
    assert traces(root, "uploader-1", IDS[2]) == []
    clips = [clip for clip in clips_of(root) if clip["video_id"] in (IDS[1], IDS[4])]
    assert {(c["video_id"], c["duplicate_of"], c["split"]) for c in clips} == {
        (IDS[1], None, split_of("uploader-1")),
        (IDS[4], IDS[1], split_of("uploader-1")),
    }
    assert sum(clip["by_people"] == ["scene"] for clip in clips) == 1


@given(st.text())
def test_a_stand_in_has_the_split_of_its_uploader(name):
    assert split_of(_stand_in(name)) == split_of(name)


@pytest.mark.parametrize(
    ("step", "command"),
    [("bar", "export --to -"), ("erase", "stats"), ("erase", "reindex"), ("remove_page", "retry")],
)
def test_the_next_command_finishes_an_interrupted_erasure(place, monkeypatch, step, command):
    def interrupt(*_):
        raise KeyboardInterrupt

    root = place.workspace.root
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(erasing, step, interrupt)
        forget(IDS[2], root)
    assert traces(root, IDS[2])
    if command == "reindex":
        place.workspace.database.write_bytes(b"damaged" * 999)
    assert IDS[2] not in call(root, *command.split())
    assert traces(root, TITLE, URLS[2], IDS[2]) == []
    assert (left(place), erasing_mark(place.workspace).exists()) == (IDS[:2] + IDS[3:], False)


def test_retry_does_not_bring_back_a_failure_that_was_forgotten(place, web):
    root, url = place.workspace.root, f"{web.url}/gone.mp4"
    save_source(Source(video=Video(url=url), failure="the server answered 503"), place.store)
    forget(IDS[2], root)  # and with it the dead letter
    assert vlogmine.forget(url, root).sources == [url]
    assert json.loads(call(root, "retry", "--json"))["funnel"]["failures"] == []
    assert (web.requests, traces(root, url), vlogmine.stats(root)["videos"]) == ([], [], 5)
