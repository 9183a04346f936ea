import os
import subprocess
import sys
import time

import pytest

import vlogmine
from vlogmine.mining import finished
from vlogmine.mining.inputs import find_videos
from vlogmine.workspace.locating import settings_of
from vlogmine.workspace.opening import index_of, opened
from vlogmine_catalog.funnel import Funnel
from vlogmine_catalog.inventory import take_inventory
from vlogmine_catalog.stage import record_video
from vlogmine_core.events_pb2 import ClipsLabelled, Video
from vlogmine_core.storage import keys
from vlogmine_core.storage.ledger import settle
from vlogmine_core.storage.store import FolderStore
from vlogmine_core.storage.workspace import Workspace
from vlogmine_crawler.intake.admission import admit

NAMES = ("same", "changed", "replaced", "failed", "pending", "lost")


@pytest.fixture
def videos(tmp_path):
    (tmp_path / "videos").mkdir()
    for name in NAMES:
        (tmp_path / "videos" / f"{name}.mp4").write_text(name)
    return tmp_path / "videos"


@pytest.fixture
def workspace(videos, tmp_path):
    """Each file is recorded as a video without clips."""
    folder = Workspace(tmp_path / "work")
    with opened(folder, settings_of(folder)) as place:
        for wanted in find_videos([videos], Video())[0]:
            video = admit(wanted, place.store).video
            record_video(ClipsLabelled(video=video), place.store, place.settings)
        place.publish()
    return folder


def left(videos, workspace, asked=None, **flags):
    with opened(workspace, settings_of(workspace, flags)) as place:
        todo = finished.without_done(find_videos([videos], asked or Video())[0], place)
    return {video.url.rpartition("/")[2].removesuffix(".mp4") for video in todo}


@pytest.mark.parametrize("many", [1, 100], ids=["by the index", "by the store"])
def test_all_that_needs_work_is_noticed(videos, workspace, monkeypatch, many):
    monkeypatch.setattr(finished, "MANY", many)
    assert left(videos, workspace) == set()
    assert left(videos, workspace, Video(dense=True)) == set(NAMES)
    assert left(videos, workspace, segmenter={"max_clip_seconds": 9}) == set(NAMES)
    assert left(videos, workspace, classifier={"min_interaction": 0.9}) == set(NAMES)

    def admitted(name):
        return admit(Video(url=(videos / f"{name}.mp4").as_uri()), workspace.folder).video

    (videos / "new.mp4").write_text("new")
    (videos / "changed.mp4").write_text("changed, and longer")
    (videos / "other").write_text("REPLACED")
    os.utime((videos / "other").replace(videos / "replaced.mp4"), (1, 1))
    admitted("pending")
    settle(admitted("failed"), workspace.folder, "a cause")
    settle(lost := admitted("lost"), workspace.folder)
    workspace.folder.delete(keys.manifest(lost.id))
    assert left(videos, workspace) == {"new", *NAMES} - {"same"}


def test_a_run_with_nothing_new_writes_what_was_deleted(videos, workspace, monkeypatch):
    monkeypatch.setattr(finished, "MANY", 1)
    workspace.clips_file.unlink()
    run = vlogmine.mine(videos, workspace.root)
    assert (run.mined, run.skipped, workspace.clips_file.exists()) == (0, len(NAMES), True)


def test_quick_commands_leave_out_the_slow_libraries(videos, workspace, tmp_path):
    def imported(*arguments):
        command = [sys.executable, "-X", "importtime", "-m", "vlogmine", *arguments]
        plain = {name: value for name, value in os.environ.items() if "VLOGMINE" not in name}
        log = subprocess.run(command, capture_output=True, text=True, check=True, env=plain).stderr
        return {line.rpartition("|")[2].strip() for line in log.splitlines()}

    slow, place = {"av", "httpx", "jinja2", "numpy", "pydantic_settings"}, workspace.root
    assert imported("mine", videos, "--workspace", place) & {*slow, "typer"} == {"typer"}
    assert not imported("status", "--workspace", place) & {*slow, "rich"}
    assert not imported("--help") & {*slow, "rich", "pydantic", "sqlalchemy"}


def test_status_lists_nothing_after_a_run_but_sees_the_next_change(videos, workspace, monkeypatch):
    def status():
        with index_of(workspace) as index:
            return Funnel.of(take_inventory(index)).videos

    time.sleep(0.02)  # a tick of the disk's clock
    workspace.clips_file.unlink()
    vlogmine.mine(videos, workspace.root)
    with monkeypatch.context() as patch:
        patch.setattr(FolderStore, "listing", None)
        assert status() == len(NAMES)
    workspace.folder.delete(workspace.folder.keys(keys.MANIFESTS)[0])
    assert status() == len(NAMES) - 1
