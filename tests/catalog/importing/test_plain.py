import json
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlogmine_catalog.importing.answers import time_us
from vlogmine_core.errors import InputError
from vlogmine_core.kafka import clients
from vlogmine_core.learning_pb2 import CustomClass
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import save

HEADER = "source,start_seconds,end_seconds,annotator,task,label\n"
CLEAN = f"""{HEADER}a.mp4,0.5,2.25,w1,interaction,yes
a.mp4,0.5,2.25,w1,verbs,pour|pick_up
a.mp4,0.5,2.25,w2,verbs,pour
a.mp4,1.2,1.2,w1,hand_states,no_person
a.mp4,,,w1,objects,none
"""
SPREADSHEET = """\ufeffLabels, week 2;;;;;
;;;;;
Source;Start Seconds;End Seconds;Annotator;Task;Label
A.MP4;0,5;2,25;w1;Relevance;TRUE
;;;;;
a.mp4;0:00.5;0:02.25;w1;Verbs;Pour | Pick up
a.mp4;0,5;2,25;w2;verb;pour
a.mp4;1,2;;w1;Hand State;No Person
a.mp4;;;w1;Objects;None
"""
RANGE = {"source": "a.mp4", "start_seconds": 0.5, "end_seconds": 2.25, "annotator": "w1"}
JSON_LINES = "\n".join(
    json.dumps(RANGE | row)
    for row in (
        {"task": "interaction", "label": True},
        {"task": "verbs", "label": ["pour", "pick_up"]},
        {"task": "verbs", "label": "pour", "annotator": "w2"},
        {"task": "hand_state", "label": "no_person", "start_seconds": 1.2, "end_seconds": None},
        {"task": "objects", "label": [], "start_seconds": None, "end_seconds": None},
    )
)


@pytest.mark.parametrize("text", [CLEAN, SPREADSHEET, JSON_LINES], ids=["csv", "sheet", "jsonl"])
def test_each_spelling_gives_the_same_answers(desk, text):
    video = desk.video("a.mp4")
    report = desk.run(desk.write("labels.txt", text))
    assert report["added_by_task"] == {"hand_states": 1, "interaction": 1, "objects": 1, "verbs": 2}
    assert desk.chosen(video) == {
        ("objects", 0, 5): set(),
        ("interaction", 0.5, 2.25): {"interaction"},
        ("verbs", 0.5, 2.25): {"pour", "pick_up"},
        ("hand_states", 1.2, 1.2): {"no_person"},
    }
    assert desk.values(video)["verbs", 0.5, 2.25]["pick_up"] == 0.5
    assert len(desk.values(video)["objects", 0, 5]) == 30


def test_importing_twice_changes_nothing_and_adds_no_source(desk):
    desk.video("a.mp4")
    desk.run(desk.write("labels.csv", CLEAN))
    before = desk.store.listing("")
    again = desk.run(desk.write("copy.csv", CLEAN))
    assert (again["added"], again["already_there"]) == (0, 5)
    assert desk.store.listing("") == before
    assert desk.store.keys(keys.SOURCES) == []
    assert (desk.root / "clips.jsonl").exists()


BAD_ROWS = {
    "b.mp4,0,1,w,scene,kitchen": "'b.mp4' is not mined",
    "a.mp4,0,1,w,colour,red": "'colour' is not a task",
    "a.mp4,0,1,w,objects,cupp": "is it cup?",
    "a.mp4,0,1,w,interaction,-1": "'-1' is not a class",
    "a.mp4,2,1,w,scene,kitchen": "ends before it starts",
    "a.mp4,nan,1,w,scene,kitchen": "'nan' is not a time",
    'a.mp4,0.5,"1,234",w,scene,kitchen': "ambiguous",
    "a.mp4,4,6,w,scene,kitchen": "past the video's end at 5.000 s",
    "a.mp4,0,1,w,scene,kitchen|bedroom": "rule each other out",
    "a.mp4,0,1,w,scene,": "no label",
    "broken.mp4,0,1,w,scene,kitchen": "not a video",
}


def test_each_bad_row_is_named_and_the_rest_is_taken(desk):
    video = desk.video("a.mp4")
    desk.write("broken.mp4", "text")
    labels = desk.write("l.csv", HEADER + "\n".join([*BAD_ROWS, "a.mp4,0,1,w,verbs,cut|zap"]))
    faults = desk.faults(labels)
    assert [where for where, _ in faults] == [f"line {n}" for n in range(2, len(BAD_ROWS) + 3)]
    for (_, cause), expected in zip(faults, [*BAD_ROWS.values(), "'zap'"], strict=True):
        assert expected in cause
    assert desk.chosen(video) == {("verbs", 0, 1): {"cut"}}
    assert "line 4: 'cupp' is not a class of objects" in desk.call(labels, expect=1).stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "none of these formats"),
        (HEADER, "no answers"),
        ("<annotations><image>", "not valid XML"),
        ('[{"annotations": [', "not valid JSON"),
        ("source,start_frame,task,label\na.mp4,3,scene,kitchen", "name the times"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(desk, text, cause):
    [(_, said)] = desk.faults(desk.write("labels", text))
    assert cause in said


@pytest.mark.parametrize(
    "flag", [("--task", "colour"), ("--format", "x"), ("--map", "a"), ("--map", "mug=cupp")]
)
def test_a_wrong_flag_is_a_wrong_call(desk, flag):
    assert "Error" in desk.call(desk.write("labels.csv", CLEAN), *flag, expect=2).stderr


def test_flags_fill_in_what_the_file_lacks(desk):
    image = desk.image("a.png")
    save(desk.store, f"{keys.CLASSES}pan.pb", CustomClass(head="objects", name="frying-pan"))
    labels = desk.write("l.csv", "image,label\na.png,mug|cat|Frying Pan\n")
    flags = "--task object --annotator m --uploader u --by-model --map mug=cup --map cat="
    desk.run(labels, *flags.split())
    [batch] = desk.batches(image)
    [answer] = batch.annotations
    assert (batch.uploader, answer.annotator, answer.by_model) == ("u", "m", True)
    assert desk.chosen(image) == {("objects", 0, 0): {"cup", "frying-pan"}}


def test_inconclusive_gives_no_value(desk):
    image = desk.image("a.png")
    desk.run(desk.write("l.csv", HEADER + "a.png,,,w,hand_state,inconclusive"))
    assert desk.values(image) == {("hand_states", 0, 0): {}}


def test_a_kafka_outage_loses_nothing(desk, monkeypatch):
    video = desk.video("a.mp4")
    monkeypatch.setattr(clients, "TIMEOUT_SECONDS", 0.3)
    monkeypatch.setattr(clients.log, "disabled", False)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("VLOGMINE_KAFKA__SERVERS", f"127.0.0.1:{deaf.getsockname()[1]}")
        assert "trainer was not told" in desk.call(desk.write("l.csv", CLEAN)).stderr
    assert len(desk.values(video)) == 4


@given(st.integers(0, 6 * 3600 * 10**6))
def test_a_time_survives_every_spelling(microseconds):
    seconds, rest = divmod(microseconds, 10**6)
    clock = f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}.{rest:06}"
    for text in (str(microseconds / 1e6), f"{seconds},{rest:06}", clock):
        assert time_us(text) == microseconds


@given(st.text("0123456789:.,e-+ s", max_size=14))
def test_any_text_is_a_time_or_refused(text):
    try:
        assert time_us(text) >= 0
    except InputError as error:
        assert repr(text) in str(error)
