"""Today's code opens what each release stored."""

import json

import pytest
from typer.testing import CliRunner

from tests.command_line import parse_lines
from tests.releases.archives import VERSIONS, unpack
from vlogmine.commands import app
from vlogmine.workspace.locating import settings_of
from vlogmine_core.events_pb2 import Video
from vlogmine_core.storage.workspace import Workspace
from vlogmine_crawler.intake.admission import is_done


@pytest.fixture(params=VERSIONS)
def stored(request, tmp_path):
    return unpack(request.param, tmp_path)


def printed(stored, *arguments, expect=0):
    """In this process, since starting one would be most of each command's time."""
    call = [*map(str, arguments), "--workspace", str(stored.workspace)]
    done = CliRunner().invoke(app, call, catch_exceptions=False)
    assert done.exit_code == expect, done.output
    return done.stdout


def reported(stored, *arguments, **options):
    return json.loads(printed(stored, *arguments, "--json", **options))


def exported(stored):
    return parse_lines(printed(stored, "export", "--all", "--to", "-"))


def as_then(now, then):
    """Without the fields that later releases have added."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: as_then(now[name], then[name]) for name in then if name in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_then, now, then))
    return now


def test_it_says_what_its_release_said(stored):
    assert stored.status["failures"] and stored.status["crawl"] and stored.models["versions"]
    assert any(clip["by_people"] for clip in stored.clips)
    assert as_then(reported(stored, "status"), stored.status) == stored.status
    models, versions = reported(stored, "models"), stored.models["versions"]
    assert as_then(models["versions"], versions) == versions
    assert models["champions"]["scene"] == stored.models["champions"]["scene"]
    clips = exported(stored)
    assert as_then(clips, stored.clips) == stored.clips
    printed(stored, "reindex")
    assert exported(stored) == clips


def test_its_features_can_be_searched(stored):
    def scene(clip):
        return max(clip["scene"], key=clip["scene"].get)

    kept = [clip for clip in stored.clips if clip["kept"]]
    like = next(clip for clip in kept if "scene" in clip["by_people"])
    found = parse_lines(printed(stored, "search", "--like", like["clip_id"], "--json"))
    assert {c["clip_id"] for c in [like, *found]} == {clip["clip_id"] for clip in kept}
    nearest = next(clip for clip in found if clip["clip_id"] != like["clip_id"])
    assert scene(nearest) == scene(like)  # which is told by its tint


def test_its_model_relabels_it_and_peoples_answers_stand(stored):
    assert {clip["models"]["scene"] == "1" for clip in stored.clips} == {False, True}
    assert reported(stored, "relabel")["videos"] == stored.status["videos"]
    for now, then in zip(exported(stored), stored.clips, strict=True):
        assert now["models"]["scene"] == "1"
        for field in ("clip_id", "split", "kept", "drop_reason", "by_people"):
            assert now[field] == then[field]
        assert (now["tracks"] is None) == (then.get("tracks") is None)
        if "scene" in then["by_people"]:
            assert now["scene"] == then["scene"]


def test_mine_finds_nothing_new(stored):
    """The files have moved, so they must be known by their content."""
    videos = sorted(set(stored.videos.glob("*.mp4")) - {stored.videos / "broken.mp4"})
    run = reported(stored, "mine", *videos, "--label-all")
    forgotten = sum(video.stem == "forgotten" for video in videos)
    assert (run["mined"], run["skipped"]) == (0, len(videos) - forgotten)
    assert run["forgotten"] == forgotten
    assert {c["clip_id"] for c in exported(stored)} == {c["clip_id"] for c in stored.clips}

    # Its web server is gone, so this is asked of the store and not of `mine`.
    [url] = {clip["source"] for clip in stored.clips if clip["source"].startswith("http")}
    workspace = Workspace(stored.workspace)
    assert is_done(Video(url=url), workspace.folder, settings_of(workspace))
