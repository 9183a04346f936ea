"""The ways by which a forgotten video could come back, with real videos."""

import json
import shutil

import pytest

from tests.catalog.forgetting.traces import traces
from tests.command_line import report
from tests.crawler.site import item, publish
from tests.videos import shot, write_video
from vlogmine.api import mine
from vlogmine.forgetting.erasing import forget
from vlogmine.mining.discovery import crawl
from vlogmine.mining.miner import Miner
from vlogmine.mining.runs import Watcher
from vlogmine.workspace.locating import settings_of
from vlogmine.workspace.opening import opened
from vlogmine_catalog.stage import record_failure, record_video
from vlogmine_core.events_pb2 import ClipsLabelled, Video, VideoFetched, VideoScored
from vlogmine_core.identity import video_id
from vlogmine_core.outcomes import DropReason
from vlogmine_core.storage.erasures import ErasedError, unless_erased
from vlogmine_core.storage.workspace import Workspace
from vlogmine_crawler.downloads.stage import fetch_video
from vlogmine_crawler.intake.admission import admit
from vlogmine_segmenter.stage import segment_clips

TITLE, UPLOADER = "My secret morning", "ada-lovelace"
RULES = {"requests_per_second": 1000, "audit_share": 0}


@pytest.fixture
def video(tmp_path):
    path = tmp_path / "private.mp4"
    write_video(path, shot(1, 25), 10)
    path.with_suffix(".info.json").write_text(json.dumps({"title": TITLE, "uploader": UPLOADER}))
    return path


@pytest.fixture
def place(tmp_path):
    workspace = Workspace(tmp_path / "work")
    with opened(workspace, settings_of(workspace, {"crawler": RULES})) as place:
        yield place


def secrets(video):
    return TITLE, UPLOADER, video.name, video_id(video)


def recorded(video, place, on_segmenting=lambda _: None, on_recording=lambda _: None):
    """Through the stages that need no model, guarded as the runners guard them."""
    event = VideoFetched(video=admit(Video(url=video.as_uri()), place.store).video)
    with unless_erased(event.video, place.store):
        [done] = segment_clips(event, place.store, place.settings, on_segmenting)
    for clip in done.footage.clips:
        clip.drop_reason = DropReason.NO_INTERACTION
    labelled = ClipsLabelled(video=done.video, footage=done.footage)
    record_video(labelled, place.store, place.settings, on_recording)
    return labelled


def test_mine_import_and_replays_skip_it_and_its_copies(video, place, tmp_path):
    root, event = place.workspace.root, recorded(video, place)
    copy = shutil.copy(video, tmp_path / "renamed.mp4")
    assert forget(copy, root).sources == [str(video)]

    done = mine([video, shutil.copy(video, tmp_path / "again.mp4")], root)
    assert (done.forgotten, done.mined, done.skipped, done.failures) == (2, 0, 0, [])
    with pytest.raises(ErasedError):
        record_video(event, place.store, place.settings)
    record_failure(event.video, "a dead letter", place.store, place.settings)

    names = [video, shutil.copy(video, tmp_path / "third.mp4"), event.footage.clips[0].id]
    rows = "".join(f"{name},0,1,w1,interaction,yes\n" for name in names)
    answers = tmp_path / "answers.csv"
    answers.write_text(f"source,start_seconds,end_seconds,annotator,task,label\n{rows}")
    imported = json.dumps(report("import", answers, "--workspace", root))
    assert '"about a video or an uploader that was forgotten": 3' in imported
    assert traces(root, *secrets(video), "renamed.mp4", "again.mp4") == []


@pytest.mark.parametrize("stage", ["on_segmenting", "on_recording"])
def test_a_job_that_was_running_removes_what_it_wrote(video, place, stage):
    erased = []

    def meanwhile(_):
        erased[:] = erased or [forget(UPLOADER, place.workspace.root)]

    with pytest.raises(ErasedError):
        recorded(video, place, **{stage: meanwhile})
    assert erased[0].videos == 1
    assert traces(place.workspace.root, *secrets(video)) == []


def test_a_barred_uploader_takes_no_video_of_another_along(video, place):
    recorded(video, place)
    forget("barred", place.workspace.root, uploader=True)
    done = mine(video, place.workspace.root, uploader="barred")
    assert (done.forgotten, done.funnel.videos) == (1, 1)


def test_a_download_that_was_running_is_not_stored(video, place, web):
    shutil.copy(video, web.folder)
    wanted, erased = admit(Video(url=f"{web.url}/{video.name}"), place.store).video, []

    def meanwhile(_):
        erased[:] = erased or [forget(wanted.url, place.workspace.root)]

    database = place.workspace.crawler_database
    with pytest.raises(ErasedError):
        fetch_video(VideoScored(video=wanted), place.store, place.settings, database, meanwhile)
    assert traces(place.workspace.root, *secrets(video)) == []


def test_a_crawl_neither_lists_nor_fetches_it_again(video, web, tmp_path):
    for name in (video.name, "mirror.mp4"):
        shutil.copy(video, web.folder / name)
    entries = [item(web, video.name, uploader=UPLOADER, title=TITLE)]
    workspace = Workspace(tmp_path / "work")
    sources = {"feed": {"kind": "feed", "location": publish(web, *entries)}}
    flags = {"workers": 1, "crawler": RULES | {"sources": sources}}

    def crawled(*more):
        publish(web, *entries, *more)
        with opened(workspace, settings_of(workspace, flags)) as place:
            return crawl(Miner(place, Watcher()))

    assert crawled().mined == 1
    assert (UPLOADER, "crawler.sqlite") in traces(workspace.root, UPLOADER)
    forget(f"127.0.0.1/{UPLOADER}", workspace.root)
    more = item(web, "next.mp4", uploader=UPLOADER), item(web, "mirror.mp4", uploader="thief")
    done = crawled(*more)
    assert (done.forgotten, done.mined, done.failures) == (1, 0, [])
    assert crawled(*more).forgotten == 0
    assert mine(f"{web.url}/feed.xml", workspace.root, **flags).forgotten == 3
    fetched = [path for path in web.requests if path.endswith(".mp4")]
    assert fetched == [f"/{video.name}", "/mirror.mp4"]
    assert traces(workspace.root, *secrets(video), "next.mp4", "mirror.mp4") == []
