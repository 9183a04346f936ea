"""Hands through the commands: the dense pass, anticipation, and learning from boxes."""

import json
import shutil
from pathlib import Path

import cv2

from tests.command_line import clips_of, report, run
from vlogmine_core.identity import split_of


def test_the_dense_pass_is_added_to_a_mined_video_and_outlasts_relabelling(mined, vlogs, tmp_path):
    at = ("--workspace", shutil.copytree(mined, tmp_path / "work"))
    before = next(clip for clip in clips_of(mined) if clip["kept"])
    assert before["tracks"] is None and before["hand_visibility"] > 0.5
    assert not any("future" in sample for sample in before["hand_states"])
    assert report("mine", before["source"], "--dense", "--anticipate", *at)["mined"] == 1
    assert report("mine", before["source"], "--dense", *at)["skipped"] == 1

    [clip] = [each for each in clips_of(at[1]) if each["clip_id"] == before["clip_id"]]
    contacts = [contact for track in clip["tracks"] for contact in track["contacts"]]
    assert contacts and clip["objects"] == before["objects"]
    for contact in contacts:
        assert (
            clip["start_seconds"]
            <= contact["start_seconds"]
            < contact["end_seconds"]
            <= clip["end_seconds"]
        )
    numbers = {hand["track"] for sample in clip["hand_states"] for hand in sample["hands"]}
    assert numbers and numbers <= {track["track"] for track in clip["tracks"]}
    assert all("future" in sample for sample in clip["hand_states"])
    run("relabel", *at)
    assert clip in clips_of(at[1])


def test_label_draws_the_hands_and_where_they_go(shared_data, tmp_path):
    image = shared_data / "hands/egohands/CARDS_LIVINGROOM_B_T_frame_0032.jpg"
    record = report("label", image, "--anticipate", "--draw", tmp_path, "--workspace", tmp_path)
    [sample], [picture] = record["hand_states"], record["pictures"]
    assert len(sample["hands"]) == 2 and Path(picture).parent == tmp_path
    assert cv2.imread(picture).shape == (252, 4 * 448, 3)
    soonest = sample["future"]["hands"][0]
    for hand in sample["hands"]:
        left, top, right, bottom = hand["box"]
        assert soonest["map"][int(7 * (top + bottom))][int(7 * (left + right))] > 0.5
    assert soonest["map"][0][0] < 0.1


def test_boxes_are_imported_learnt_from_and_evaluated(shared_data, mined, tmp_path):
    at = ("--workspace", shutil.copytree(mined, tmp_path / "work"))
    frames = [*map(json.loads, (shared_data / "hands/labels.jsonl").read_text().splitlines())][::25]
    names = {split_of(f"u{number}"): f"u{number}" for number in range(20)}
    with (tmp_path / "boxes.jsonl").open("w") as file:
        for index, frame in enumerate(frames):
            uploader = names[("train", "validation")[index % 2]]
            path = str(shared_data / "hands" / frame["file"])
            print(json.dumps(frame | {"file": path, "uploader": uploader}), file=file)
    run("import", tmp_path / "boxes.jsonl", *at)
    trained = report("train", *at)
    [version] = trained["versions"]
    assert version["model"] == "hands" and version["metrics"]["score"] > 0.7
    assert "--dense" in trained["skipped"]["future_hands"]
    [head] = report("evaluate", "--split", "validation", "--version", version["number"], *at)[
        "heads"
    ]
    assert (head["measure"], head["items"]) == ("box AP", len(frames) // 2)
    assert "Right number of hands" in (at[1] / "evaluation/evaluation.html").read_text()
