import json
import os
import shutil
import signal
import subprocess

import pytest

from tests.command_line import clips_of, exported, is_gone, parse_lines, report, run, start
from tests.videos import shot, write_video
from tests.waiting import wait_for

LABELS = (
    "objects",
    "verbs",
    "scene",
    "hand_states",
    "view",
    "models",
    "interaction",
    "distance",
    "verb_spans",
    "hand_visibility",
    "hand_size",
    "hands_cut",
)


@pytest.fixture
def workspace(mined, tmp_path):
    return shutil.copytree(mined, tmp_path / "copy")


def test_records_and_funnel(mined, vlogs, shared_data):
    vocabulary = json.loads((shared_data / "vocabulary.json").read_text())
    clips = clips_of(mined)
    kept = [clip for clip in clips if clip["kept"]]
    assert 0 < len(kept) < len(clips) == len({clip["clip_id"] for clip in clips})
    assert {clip["source"] for clip in clips} == set(map(str, vlogs))
    for clip in clips:
        assert 2 <= clip["end_seconds"] - clip["start_seconds"] <= 60
        assert clip["kept"] == (clip["drop_reason"] is None)
    for clip in kept:
        assert clip["camera"] == "static"
        assert list(clip["objects"]) == vocabulary["objects"]
        assert list(clip["verbs"]) == vocabulary["verbs"]
        assert list(clip["scene"]) == vocabulary["scenes"]
        assert clip["hand_states"]
        for sample in clip["hand_states"]:
            assert clip["start_seconds"] <= sample["seconds"] < clip["end_seconds"]
            assert sample["state"] in vocabulary["hand_states"]

    funnel = report("status", "--workspace", mined)
    assert (funnel["videos"], funnel["kept"], funnel["failures"]) == (len(vlogs), len(kept), [])
    assert funnel["segments"] == funnel["kept"] + sum(funnel["dropped"].values())
    assert not (mined / "objects" / "videos").exists()  # local files are not copied


def test_a_second_run_skips_and_label_all_adds_labels_only(workspace, vlogs):
    before = clips_of(workspace)
    again = report("mine", *vlogs, "--workspace", workspace)
    assert (again["mined"], again["skipped"], clips_of(workspace)) == (0, len(vlogs), before)

    run("mine", *vlogs, "--workspace", workspace, "--label-all")
    for old, new in zip(before, clips_of(workspace), strict=True):
        assert len(new["objects"]) == 30
        changed = {name for name in old if old[name] != new[name]}
        assert changed <= (set() if old["kept"] else set(LABELS))


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_resumes(mined, vlogs, tmp_path, sent):
    with start("mine", *vlogs, "--workspace", tmp_path, stderr=subprocess.PIPE) as process:
        wait_for(lambda: list(tmp_path.glob("objects/manifests/*")))
        workers = process.children()
        process.send_signal(sent)
        assert b"Traceback" not in process.stderr.read()
    wait_for(lambda: all(map(is_gone, workers)))
    resumed = report("mine", *vlogs, "--workspace", tmp_path)
    assert resumed["mined"] and resumed["skipped"]
    assert (clips_of(tmp_path), resumed["funnel"]["unfinished"]) == (clips_of(mined), [])


def test_a_folder_as_people_have_it(tmp_path):
    folder, workspace = tmp_path / "videos", ["--workspace", tmp_path / "videos" / "work"]
    (folder / "more").mkdir(parents=True)
    first = write_video(folder / "Кухня [red] 100%.MP4", shot(1, 75))
    second = write_video(folder / "more" / first.name, shot(2, 75))
    latin = write_video(tmp_path / "a.mp4", shot(3, 75)).rename(folder / os.fsdecode(b"\xe9.mp4"))
    copy = shutil.copy(first, folder / "more" / "copy.mp4")
    (folder / "notes.txt").write_text("notes")
    for name in ("empty.mp4", "empty too.mp4"):
        (folder / name).touch()
    (folder / "cut.mp4").write_bytes(first.read_bytes()[:2000])
    originals = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    done = report("mine", folder, tmp_path / "gone.mp4", *workspace, "--uploader", "me", expect=1)
    assert {f["source"].rpartition("/")[2]: f["cause"].split()[-1] for f in done["failures"]} == {
        "gone.mp4": "directory",
        "cut.mp4": "missing",
        "empty.mp4": "empty",
        "empty too.mp4": "empty",
    }
    assert (done["mined"], done["funnel"]["duplicates"]) == (3, {str(copy): str(first)})
    clips = clips_of(workspace[1])
    assert {clip["source"] for clip in clips} == {str(first), str(second), rf"{folder}/\xe9.mp4"}
    assert {clip["uploader"] for clip in clips} == {"me"}
    assert all(path.read_bytes() == content for path, content in originals.items())
    assert "cut.mp4: truncated" in run("status", *workspace).stdout

    write_video(folder / "cut.mp4", shot(4, 75))
    (folder / "empty too.mp4").unlink()
    retried = report("retry", *workspace, expect=1)
    assert (retried["mined"], len(retried["funnel"]["failures"])) == (1, 1)
    assert {clip["uploader"] for clip in clips_of(workspace[1])} == {"me"}

    (folder / "empty.mp4").unlink()
    renamed = latin.rename(folder / "renamed.mp4")
    write_video(second, shot(5, 75))
    changed = report("mine", folder, *workspace)
    assert (changed["mined"], changed["funnel"]["replaced"]) == (1, [str(second)])
    sources = [clip["source"] for clip in clips_of(workspace[1])]
    assert sorted(sources) == sorted(map(str, [first, second, renamed, folder / "cut.mp4"]))


def test_other_settings_mine_again_and_leave_no_old_clip(tmp_path):
    video = write_video(tmp_path / "a.mp4", shot(1, 270))
    workspace = tmp_path / "work"
    run("mine", video, "--workspace", workspace)
    assert len(clips_of(workspace)) == 1
    run("mine", video, "--workspace", workspace, "--max-clip-seconds", 4)
    assert [clip["end_seconds"] for clip in clips_of(workspace)] == pytest.approx(
        [3, 6, 9], abs=0.1
    )
    assert len(list(workspace.glob("objects/clips/*/*.poster.jpg"))) == 3


def test_a_url_gives_the_clips_of_its_file(mined, vlogs, web, tmp_path):
    video = next(path for path in vlogs if path.suffix == ".avi")
    shutil.copy(video, web.folder / "a.avi")
    urls = [f"{web.url}/a.avi", f"{web.url}/gone.mp4"]
    done = report("mine", *urls, "--workspace", tmp_path / "w", expect=1)
    assert done["failures"] == [
        {"source": urls[1], "cause": "the server answered 404 File not found"}
    ]
    expected = [{**c, "source": urls[0]} for c in clips_of(mined) if c["source"] == str(video)]
    assert clips_of(tmp_path / "w") == expected
    assert report("mine", urls[0], "--workspace", tmp_path / "w")["skipped"] == 1
    assert web.requests.count("/a.avi") == 1


def test_export_and_reindex(workspace, tmp_path):
    clips, target = clips_of(workspace), tmp_path / "out.jsonl"
    for _ in range(2):
        run("export", "--format", "jsonl", "--to", target, "--workspace", workspace)
    assert parse_lines(target.read_text()) == [clip for clip in clips if clip["kept"]]
    target.write_text("my notes")
    refused = run("export", "--to", target, "--workspace", workspace, expect=2)
    assert "not an earlier export" in refused.stderr
    assert target.read_text() == "my notes"

    (workspace / "catalog.sqlite").unlink()
    assert exported(workspace) == clips
    (workspace / "catalog.sqlite").write_bytes(b"damaged" * 999)
    assert "reindex" in run("status", "--workspace", workspace, expect=2).stderr
    run("reindex", "--workspace", workspace)
    assert exported(workspace) == clips


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["mine", "no-such-folder"], "No such file"),
        (["mine", ""], "name is empty"),
        (["mine", "http://me:secret@127.0.0.1/a.mp4"], "password is refused"),
        (["mine", __file__, "--max-clip-seconds", "1"], "at least twice"),
        (["submit", __file__], "start `vlogmine up`"),
        (["status"], "not a workspace"),
    ],
)
def test_wrong_calls_make_no_workspace(tmp_path, arguments, message):
    assert message in run(*arguments, "--workspace", tmp_path / "w", expect=2).stderr
    assert not (tmp_path / "w").exists()


def test_doctor(mined):
    assert report("doctor", "--workspace", mined)["ok"]
    no_gpu = {"CUDA_VISIBLE_DEVICES": ""}
    checks = report("doctor", "--device", "cuda", "--workspace", mined, env=no_gpu, expect=1)
    assert [check["name"] for check in checks["checks"] if not check["ok"]] == ["models"]


def test_a_gpu_that_does_not_load_is_an_error(vlogs, tmp_path):
    call = ("mine", vlogs[0], "--device", "cuda", "--workspace", tmp_path)
    assert "cuda" in run(*call, env={"CUDA_VISIBLE_DEVICES": ""}, expect=2).stderr.lower()
