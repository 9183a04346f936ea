import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlogmine_catalog.importing.boxes import boxes_in, is_hand
from vlogmine_core.errors import InputError

CVAT = """<annotations><image name="a.png" width="64" height="48">
<box label="Hand (touching)" xtl="16" ytl="24" xbr="32" ybr="36"/></image></annotations>"""
RECTANGLE = {"x": 25, "y": 50, "width": 25, "height": 25, "rectanglelabels": ["hand_touching"]}
FILES = {
    "plain.csv": "source,task,label\na.png,hands,0.25 0.5 0.5 0.75 touching\n",
    "commas.csv": "source;task;label\na.png;Hands;0,25 0,5 0,5 0,75 Touching\n",
    "cvat.xml": CVAT,
    "studio.json": [
        {"data": {"image": "a.png"}, "annotations": [{"result": [{"value": RECTANGLE}]}]}
    ],
    "pixels.jsonl": {"file": "a.png", "width": 64, "height": 48, "hands_xyxy": [[16, 24, 32, 36]]},
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_same_box(desk, name):
    image = desk.image("a.png")
    assert desk.run(desk.write(name, FILES[name]))["added_by_task"] == {"hands": 1}
    values = desk.values(image)["hands", 0, 0]
    assert [values[f"1.{side}"] for side in ("left", "top", "right", "bottom")] == [
        0.25,
        0.5,
        0.5,
        0.75,
    ]
    assert values.get("1.contact") == (None if name == "pixels.jsonl" else 1)
    assert (values["1.score"], values["2.score"]) == (1, 0)


def test_a_later_answer_replaces_the_boxes_and_bad_rows_are_named(desk):
    video, header = desk.video("a.mp4"), "source,start_seconds,end_seconds,task,label\n"
    desk.run(desk.write("first.csv", header + "a.mp4,1,,hands,0 0 .5 .5|.5 .5 1 1 free"))
    assert desk.values(video)["hands", 1, 1]["2.score"] == 1
    rows = "a.mp4,1,,hands,none\na.mp4,1,2,hands,0 0 1 1\na.mp4,2,,hands,10 20 30 40"
    (_, ranged), (_, pixels) = desk.faults(desk.write("second.csv", header + rows))
    assert "one frame" in ranged and "from 0 to 1" in pixels
    assert desk.values(video)["hands", 1, 1]["1.score"] == 0


def test_editing_a_file_back_brings_its_old_boxes_back(desk):
    image = desk.image("a.png")
    for right in (0.5, 0.75, 0.5):
        desk.run(desk.write("a.csv", f"source,task,label\na.png,hands,0 0 {right} 1"))
        assert desk.values(image)["hands", 0, 0]["1.right"] == right


@given(st.lists(st.sampled_from(["0", ".5", "0,75", "1.02", "-3", "nan", "free", "x"]), max_size=6))
def test_a_label_is_a_box_within_the_frame_or_is_refused(words):
    try:
        [box] = boxes_in([" ".join(words)])
    except InputError as error:
        assert "is not a box" in str(error)
    else:
        assert 0 <= box.left < box.right <= 1 and 0 <= box.top < box.bottom <= 1


def test_a_handle_is_no_hand():
    assert all(map(is_hand, ("Left Hand", "hands", "HAND_2", "hand_left", "RightHand")))
    assert not any(map(is_hand, ("handle", "handbag", "hand towel", "Hand_Soap")))


@pytest.mark.parametrize("label", ["hand_not_touching", "Hand (no contact)", "non-touching hand"])
def test_a_denial_is_no_contact(desk, label):
    image = desk.image("a.png")
    desk.run(desk.write("cvat.xml", CVAT.replace("Hand (touching)", label)))
    assert desk.values(image)["hands", 0, 0]["1.contact"] == 0


def test_a_rotated_box_is_not_taken_for_an_upright_one(desk):
    desk.image("a.png")
    [(_, fault)] = desk.faults(desk.write("cvat.xml", CVAT.replace("xtl", 'rotation="30.00" xtl')))
    assert "rotated" in fault


def test_a_row_for_each_hand_is_not_taken_for_a_frame_with_one(desk):
    image = desk.image("a.png")
    rows = "source,task,label\na.png,hands,0 0 .5 .5\na.png,hands,.5 .5 1 1\n"
    faults = desk.faults(desk.write("rows.csv", rows))
    assert len(faults) == 2 and "one row" in faults[0][1] and not desk.values(image)
