"""Mechanical Turk, Label Studio and CVAT."""

import csv
import json

import pytest

URL = "https://example.org/clips/a.mp4?signature=1"


def batch(desk, *assignments):
    shared = {"HITId": "h", "AssignmentStatus": "Approved", "Input.video_url": URL}
    rows = [shared | {"WorkerId": f"w{n}"} | row for n, row in enumerate(assignments)]
    with desk.path("batch.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list({name: 0 for row in rows for name in row}))
        writer.writeheader()
        writer.writerows(rows)
    return desk.path("batch.csv")


@pytest.mark.parametrize(
    ("both", "one"),
    [
        ({"Answer.verbs": "pour|hold", "Answer.comment": "fun"}, {"Answer.verbs": "pour"}),
        ({"Answer.verb1": "pour", "Answer.verb2": "hold"}, {"Answer.verb1": "pour"}),
        ({"Answer.pour": "on", "Answer.hold": "on"}, {"Answer.pour": "on"}),
        (
            {"Answer.verbs.pour": "true", "Answer.verbs.hold": "true"},
            {"Answer.verbs.pour": "true", "Answer.verbs.hold": "false"},
        ),
        (
            {"Answer.taskAnswers": json.dumps([{"category": {"labels": ["Pour", "Hold"]}}])},
            {"Answer.taskAnswers": json.dumps([{"category": {"labels": ["Pour"]}}])},
        ),
        (
            {"Answer.taskAnswers": json.dumps([{"pour": {"on": True}, "hold": {"on": True}}])},
            {"Answer.taskAnswers": json.dumps([{"pour": {"on": True}, "hold": {"on": False}}])},
        ),
    ],
)
def test_mturk_forms_give_shares_without_the_rejected(desk, both, one):
    video = desk.video("a.mp4")
    report = desk.run(batch(desk, both, one, one | {"AssignmentStatus": "Rejected"}))
    assert (report["format"], report["left_out"]) == ("mturk", {"rejected assignments": 1})
    values = desk.values(video)["verbs", 0, 5]
    assert {name: value for name, value in values.items() if value} == {"pour": 1, "hold": 0.5}


def test_mturk_headers_written_as_words(desk):
    video = desk.video("a.mp4")
    header = "HIT Id;Worker Id;Assignment Status;Input Video;Answer Scene\n"
    desk.run(desk.write("b.csv", f"{header}h;1;approved;a.mp4;kitchen\nh;2;REJECTED;a.mp4;bedroom"))
    assert desk.chosen(video) == {("scene", 0, 5): {"kitchen"}}


def test_mturk_asks_about_one_object_at_a_time(desk):
    video = desk.video("a.mp4")
    hit = {"WorkerId": "w", "Input.start_seconds": "1", "Input.end_seconds": "2"}
    said = {"cup": "yes", "bowl": "no", "fork": "unsure"}
    desk.run(batch(desk, *(hit | {"Input.object": o, "Answer.touch": a} for o, a in said.items())))
    assert desk.values(video) == {("objects", 1, 2): {"cup": 1, "bowl": 0}}


def test_fields_that_disagree_are_not_guessed_between(desk):
    desk.video("a.mp4")
    path = batch(desk, {"Answer.hands": "no", "Answer.agree": "yes"})
    assert "--task" in desk.faults(path)[0][1]
    assert "disagree" in desk.faults(path, "--task", "interaction")[0][1]
    assert desk.run(path, "--task", "interaction", "--map", "agree=")["added"] == 1


def result(name, **value):
    return {"from_name": name, "to_name": "video", "value": value}


def test_label_studio_choices_and_ranges(desk):
    video = desk.video("my video.mp4")
    frames = [{"start": 11, "end": 20}]
    results = [
        result("room", choices=["Kitchen"]),
        result("action", ranges=frames, timelinelabels=["pour"]),
        result("action", ranges=frames, timelinelabels=["spoon"]),
        result("objects", start=2.0, end=4.0, choices=["cup"]),
        result("objects", start=0.0, end=1.0, labels=["bowl"]),
    ]
    annotations = [
        {"completed_by": 1, "result": results},
        {"completed_by": 2, "result": [result("room", choices=["Bedroom"])], "was_cancelled": True},
    ]
    data = {"video": "/data/upload/3/0a1b2c3d-my_video.mp4"}
    export = desk.write("export.json", [{"id": 1, "data": data, "annotations": annotations}])
    assert desk.run(export)["left_out"] == {"cancelled or rejected annotations": 1}
    assert desk.chosen(video) == {
        ("scene", 0, 5): {"kitchen"},
        ("verbs", 1, 2): {"pour", "spoon"},
        ("objects", 2, 4): {"cup"},
        ("objects", 0, 1): {"bowl"},
    }
    # The project may not have offered the other objects.
    assert desk.values(video)["objects", 2, 4] == {"cup": 1, "bowl": 0}
    desk.run(export, "--frame-rate", "20")
    assert ("verbs", 0.5, 1) in desk.values(video)


def cvat(desk, body, source=""):
    names = ("cup", "bowl", "kitchen", "interaction")
    labels = "".join(f"<label><name>{name}</name><type>tag</type></label>" for name in names)
    task = f"<task><labels>{labels}</labels><owner><username>o</username></owner></task>"
    meta = f"<meta>{task}<source>{source}</source></meta>"
    return desk.write("annotations.xml", f"<annotations>{meta}{body}</annotations>")


def test_cvat_tags_and_attributes_of_images(desk):
    first, second = desk.image("images/a.png", 1), desk.image("images/b.png", 2)
    body = """
        <image name="a.png">
          <tag label="cup"/><tag label="kitchen"/><tag label="interaction"/>
        </image>
        <image name="b.png">
          <tag label="hand state"><attribute name="value">no_person</attribute></tag>
          <tag label="bowl"><attribute name="colour">red</attribute></tag>
        </image>
        <image name="c.png"/>"""
    assert desk.run(cvat(desk, body))["left_out"] == {"images that nobody has annotated": 1}
    assert desk.values(first)["objects", 0, 0] == {"cup": 1, "bowl": 0}
    assert desk.chosen(first)["scene", 0, 0] == {"kitchen"}
    assert desk.chosen(first)["interaction", 0, 0] == {"interaction"}
    assert desk.chosen(second) == {
        ("hand_states", 0, 0): {"no_person"},
        ("interaction", 0, 0): set(),
        ("objects", 0, 0): {"bowl"},
    }


def test_cvat_frames_of_a_video(desk):
    video = desk.video("a.mp4")
    states = ["hands_hidden"] * 2 + ["one_hand_free"] * 2
    boxes = "".join(
        f'<box frame="{frame}" outside="{int(frame == 40)}">'
        f'<attribute name="hand_state">{state}</attribute></box>'
        for frame, state in zip((10, 20, 30, 40), states, strict=True)
    )
    body = f"""<image name="frame_000007"><tag label="kitchen"/></image>
        <track id="0" label="person">{boxes}</track>"""
    [(where, cause)] = desk.faults(cvat(desk, body, "a.mp4"))
    assert (where, cause) == (
        "track 0",
        "of shapes, only boxes of hands on images are read: 'person'",
    )
    chosen = desk.chosen(video)
    assert chosen["hand_states", 1, 3] == {"hands_hidden"}
    assert chosen["hand_states", 3, 4] == {"one_hand_free"}
    assert chosen["scene", 0.7, 0.7] == {"kitchen"}
    assert desk.frames(video, 0.7, 0.7) == [7]


def test_cvat_frames_without_their_video_share_an_uploader(desk):
    images = [desk.image(f"images/frame_00000{n}.PNG", n) for n in (1, 2)]
    body = "".join(f'<image name="{i.stem}"><tag label="kitchen"/></image>' for i in images)
    desk.run(cvat(desk, body, "gone.mp4"))
    assert [desk.batches(image)[0].uploader for image in images] == ["gone.mp4"] * 2


@pytest.mark.parametrize(
    ("name", "recognised", "cause"),
    [
        ("mturk-batch.csv", "mturk", "no single Input column names a video"),
        ("label-studio-choices.json", "label-studio", "names no single video"),
        ("label-studio-boxes.json", "label-studio", "boxes"),
        ("cvat-images.xml", "cvat", "boxes"),
        ("cvat-video.xml", "cvat", "boxes"),
    ],
)
def test_real_exports_of_other_tasks_are_recognised_and_explained(
    desk, shared_data, name, recognised, cause
):
    report = desk.run(shared_data / "annotations" / name, expect=1)
    assert (report["format"], report["added"]) == (recognised, 0)
    assert all(cause in unplaced["cause"] for unplaced in report["not_placed"])
