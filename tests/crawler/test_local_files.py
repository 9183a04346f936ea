import json
import os
from pathlib import Path

import pytest

from vlogmine_core.errors import InputError
from vlogmine_core.events_pb2 import Video
from vlogmine_core.settings.servers import StoreSettings
from vlogmine_core.storage.ledger import video_file
from vlogmine_core.storage.store import FolderStore
from vlogmine_core.storage.workspace import Workspace
from vlogmine_crawler.intake.admission import admit
from vlogmine_crawler.intake.folders import list_files
from vlogmine_crawler.intake.local_files import identify


def test_a_folder_gives_its_videos_once_and_nothing_else(tmp_path):
    videos = ["A.MP4", "кухня 料理.Mov", "sub/A.MP4"]
    for name in [*videos, "notes.txt", "._A.MP4", ".trash/b.mp4"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    (tmp_path / "gone.mp4").symlink_to(tmp_path / "nowhere")
    os.mkfifo(tmp_path / "pipe.mp4")
    workspace = Workspace(tmp_path / "work")
    workspace.create(StoreSettings())
    workspace.folder.put("clips/a/preview.mp4", b"")

    listing = list_files([tmp_path, tmp_path / "A.MP4", tmp_path / "notes.txt"])
    assert listing.files == [tmp_path / name for name in [*videos, "notes.txt"]]
    assert listing.unreadable == {
        tmp_path / "gone.mp4": "cannot be read: No such file or directory",
        tmp_path / "pipe.mp4": "not a regular file",
    }


def test_linked_files_and_folders_count_once_also_from_the_working_folder(tmp_path, monkeypatch):
    for name in ["here/b.mp4", "here/mp4", "there/c.mp4", "there/deep/d.mp4"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    for link, target in {"a.mp4": "there/c.mp4", "x": "there", "y": "there/deep"}.items():
        (tmp_path / "here" / link).symlink_to(tmp_path / target)
    (tmp_path / "here/ring.mp4").symlink_to("ring.mp4")
    monkeypatch.chdir(tmp_path / "here")
    listing = list_files([Path(), Path("b.mp4")])
    assert [*map(str, listing.files)] == ["a.mp4", "b.mp4", "x/c.mp4", "x/deep/d.mp4"]
    assert (listing.ignored, list(listing.unreadable)) == (1, [Path("ring.mp4")])


def test_the_uploader_is_the_flag_else_the_sidecar_else_the_video(tmp_path):
    path = tmp_path / "My day.v2 [x].mp4"
    path.write_bytes(b"video")
    alone = identify(Video(url=path.as_uri())).video
    assert (alone.uploader, alone.licence) == (alone.id, "")

    sidecar = {"channel_id": "UC1", "uploader": "Name", "license": "CC BY", "title": "Día", "x": []}
    (tmp_path / "My day.v2 [x].info.json").write_text(json.dumps(sidecar), "utf-8-sig")
    video = identify(Video(url=path.as_uri())).video
    assert (video.id, video.uploader, video.licence, video.title) == (
        alone.id,
        "UC1",
        "CC BY",
        "Día",
    )
    video = identify(Video(url=path.as_uri(), uploader="me", licence="CC0")).video
    assert (video.uploader, video.licence) == ("me", "CC0")


def test_a_broken_sidecar_is_named(tmp_path):
    (tmp_path / "a.mp4").write_bytes(b"video")
    (tmp_path / "a.info.json").write_text('{"uploader": ')
    assert "a.info.json is not" in identify(Video(url=(tmp_path / "a.mp4").as_uri())).failure


def test_a_file_that_is_overwritten_while_it_waits_is_not_read_under_its_old_id(tmp_path):
    store, path = FolderStore(tmp_path / "store"), tmp_path / "a.mp4"
    path.write_bytes(b"one video")
    video = admit(Video(url=path.as_uri()), store).video
    os.utime(path, (1, 1))
    with video_file(video, store) as touched:
        assert touched == path
    with pytest.raises(InputError, match="changed"), video_file(video, store):
        path.write_bytes(b"another video")
    with pytest.raises(InputError, match="changed"), video_file(video, store):
        pytest.fail("it was handed out")
