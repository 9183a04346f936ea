"""EPIC-KITCHENS, VLOG and the multi-verb release."""

import csv

import numpy as np
import pytest

from vlogmine_catalog.importing.formats.epic_words import KITCHEN_OBJECTS, object_of, verbs_of
from vlogmine_core.answers.annotations import annotated_videos
from vlogmine_core.answers.votes import verdicts
from vlogmine_core.identity import split_of
from vlogmine_core.vocabulary import OBJECTS, VERBS


def test_epic_kitchens_with_a_video_and_with_frames(desk, shared_data):
    video = desk.video("m/P01/videos/P01_11.MP4")
    for number in range(31, 111, 10):
        desk.image(f"m/P01/rgb_frames/P01_13/frame_{number:010}.png", number // 10)
    labels = shared_data / "annotations" / "epic-kitchens.csv"
    report = desk.run(labels, "--media", desk.folder / "m", expect=1)
    assert (report["format"], report["videos"]) == ("epic-kitchens", 2)
    assert desk.chosen(video) == {("objects", 0, 1.89): {"plate"}, ("verbs", 0, 1.89): {"take"}}
    verbs = desk.values(video)["verbs", 0, 1.89]
    assert verbs["open"] == 0 and not {"pick_up", "hold"} & set(verbs)
    assert desk.batches(video)[0].uploader == "P01"
    [folder] = set(annotated_videos(desk.store)) - {desk.batches(video)[0].video_id}
    assert desk.chosen(folder)["objects", 0.61, 1.76] == {"bag"}
    assert desk.frames(folder, 0.61, 1.76) == [7]
    assert any("'bin' is not a class" in unplaced["cause"] for unplaced in report["not_placed"])


def test_epic_words_are_ours():
    assert set(KITCHEN_OBJECTS) <= set(OBJECTS)
    assert set(verbs_of("smell")[1]) <= set(VERBS)
    theirs = ("pick-up", "pour-into", "put-into", "turn-off", "turn-down")
    assert [verbs_of(v)[0] for v in theirs] == [
        ("pick_up",),
        ("pour",),
        ("insert",),
        ("turn_off",),
        (),
    ]
    nouns = ("knives", "tomatoes", "glass:wine", "peeler:potato")
    assert [object_of(noun) for noun in nouns] == ["knife", "food", "cup", None]


@pytest.fixture
def release(desk):
    ids = ("aaaaaaaaXI4", "bbbbbbbbXI4", "ccccccccXI4")
    desk.write("meta/manifest.txt", "".join(f"X/I/4/v_{name}/016/\n" for name in ids))
    desk.write("meta/uploaderId.txt", "7\n8\n9\n")
    desk.write("meta/splitId.txt", "0\n3\n1\n")
    links = (f"https://www.youtube.com/watch?v={name} 10 29\n" for name in ids)
    desk.write("meta/youtube_links.txt", "".join(links))
    objects = np.full((3, 30), -1)
    objects[:, OBJECTS.index("cup")], objects[:, OBJECTS.index("bed")] = 1, 0
    np.save(desk.path("meta/hand_object/hand_object.npy"), objects)
    np.save(desk.path("meta/scene_category/scene_category_full.npy"), np.array([[1.0], [-1], [0]]))
    desk.write(
        "meta/hand_state/hand_state.txt",
        f"X/I/4/v_{ids[0]}/016/frame_000001.jpg test 3\n"
        f"X/I/4/v_{ids[0]}/016/frame_000031.jpg test 8\n"
        f"X/I/4/v_{ids[1]}/016/frame_000006.jpg val 2\n",
    )
    return desk.folder / "meta"


def test_vlog_with_a_clip_a_frame_and_a_whole_video(desk, release):
    clip = desk.video("m/X/I/4/v_aaaaaaaaXI4/016/clip.mp4")
    frame = desk.image("m/frame_cache/X/I/4/v_aaaaaaaaXI4/016/frame_000001.jpg")
    whole = desk.video("m/My morning [bbbbbbbbXI4].mp4")
    faults = desk.faults(release, "--media", desk.folder / "m")
    assert [where for where, _ in faults] == ["clip 3"]
    assert desk.chosen(clip) == {
        ("objects", 0, 5): {"cup"},
        ("scene", 0, 5): {"kitchen"},
        ("hand_states", 3, 3): {"two_hands_touching"},
    }
    assert set(desk.values(clip)["objects", 0, 5]) == set(OBJECTS) - {"bed"}
    assert desk.chosen(frame) == {("hand_states", 0, 0): {"no_person"}}
    assert desk.chosen(whole) == {("objects", 1, 3): {"cup"}, ("hand_states", 1.5, 1.5): set()}
    uploaders = [desk.batches(path)[0].uploader for path in (clip, frame, whole)]
    assert uploaders[0] == uploaders[1]
    assert list(map(split_of, uploaders)) == ["test", "test", "validation"]


def test_vlog_finds_a_video_that_was_mined_from_its_url(desk, release):
    video = desk.video("download.mp4")
    desk.mine(video, url="https://www.youtube.com/watch?v=ccccccccXI4")
    causes = [cause for where, cause in desk.faults(release) if where == "clip 3"]
    assert ["its download is no longer in the store" in cause for cause in causes] == [True]


def test_vlog_files_must_be_row_aligned(desk, release):
    desk.write("meta/uploaderId.txt", "7\n8\n")
    assert desk.faults(release) == [("the file", "uploaderId.txt has 2 rows, and manifest.txt 3")]


def test_multi_verb_shares_are_the_released_counts(desk, shared_data):
    counts = shared_data / "verbs" / "vote_counts.csv"
    videos = {
        ("GTEA", "compress_sandwich"): desk.video("m/compress_sandwich/1.mp4"),
        ("GTEA", "take_bowl+pepper"): desk.video("m/take_bowl+pepper_003.mp4"),
        ("CMU", "open_fridge"): desk.video("m/CMU-MMAC/open_fridge/1.mp4"),
        ("BEOID", "pick-up_cup"): desk.image("m/pick-up_cup/still.png"),
    }
    unclear, other = desk.video("m/close_fridge/1.mp4"), desk.video("m/open_jar_lid.mp4")
    report = desk.run(counts, "--media", desk.folder / "m", expect=1)
    assert "CMU and GTEA" in report["not_placed"][0]["cause"]
    assert len(report["not_placed"]) == 1 + 95 - len(videos)
    assert desk.batches(unclear) == desk.batches(other) == []
    rows = {(r["dataset"], r["class"]): r for r in csv.DictReader(counts.read_text().splitlines())}
    for name, video in videos.items():
        [verdict] = verdicts(desk.batches(video))
        assert verdict.values == {
            v: int(rows[name][v]) / int(rows[name]["n_annotators"]) for v in VERBS
        }
    [sandwich] = verdicts(desk.batches(videos["GTEA", "compress_sandwich"]))
    assert sandwich.values["compress"] == pytest.approx(0.467, abs=0.001)
    responses = csv.DictReader(counts.with_name("raw_votes.csv").read_text().splitlines())
    together = sum(
        row["class"] == "compress_sandwich" and row["press"] == row["compress"] == "1"
        for row in responses
    )
    assert sum({"press", "compress"} <= ballot for ballot in sandwich.ballots) == together > 0
    assert desk.run(counts.parent, "--media", desk.folder / "m", expect=1)["added"] == 0


def test_the_defective_responses_are_refused(desk, shared_data):
    [(_, cause)] = desk.faults(shared_data / "verbs" / "raw_votes.csv")
    assert "import vote_counts.csv" in cause
