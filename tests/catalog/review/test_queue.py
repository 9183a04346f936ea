import sqlalchemy as sql

from tests.catalog.review.desks import Person, add_video, client_of
from vlogmine_catalog.review import history, queue, subjects
from vlogmine_catalog.schema import clips
from vlogmine_core.answers.annotations import add_annotations
from vlogmine_core.learning_pb2 import Annotation

YES = ("interaction",)


def test_the_doubtful_come_first_and_every_fifth_is_drawn(place, client):
    ids = add_video(place, "v", [0.99, 0.6, 0.02, 0.48, 0.55, 0.3, 0.9, 0.95])
    items = Person(client, "ann").next(5)
    assert [item["clip_id"] for item in items[:4]] == [ids[3], ids[4], ids[1], ids[5]]
    assert [item["sampled"] for item in items] == [False] * 4 + [True]
    others = sql.select(clips.c.id).where(clips.c.id.in_([ids[0], ids[6], ids[7]]))
    with place.catalog.reading() as db:
        assert items[4]["clip_id"] == db.scalar(others.order_by(clips.c.draw))


def test_each_task_ranks_by_its_own_doubt_however_few_are_rated_at_once(place, client, monkeypatch):
    ids = add_video(place, "v", [0.9, 0.7, 0.99, 0.52, 0.8, 0.1])
    monkeypatch.setattr(subjects, "RATED_AT_ONCE", 2)
    for task in ("objects", "verbs", "scene", "hand_states"):
        person = Person(client, "ann", task)
        assert sorted(person.ids()) == ids[:5]  # the dropped one is not asked about
        assert [person.ids(3) for _ in range(2)][-1] == [ids[3], ids[1], ids[4]]


def test_several_people_are_asked_on_request_but_nobody_twice(place, client):
    ids = add_video(place, "v", [0.6, 0.7, 0.4])
    assert len(Person(client, "Ann", people=2).work(lambda _: ())) == 3
    assert Person(client, " ann", people=3).ids() == []
    assert Person(client, "bob").ids() == []
    assert len(Person(client, "bob", people=2).work(lambda clip: YES * (clip == ids[1]))) == 3
    with client_of(place) as restarted:
        assert Person(restarted, "cy", people=2).ids() == []
        assert Person(restarted, "cy", people=3).ids()[0] == ids[1]  # on which they disagree
        row = Person(restarted, "cy").progress()["tasks"]["interaction"]
    assert row == {"answered": 3, "open": 0, "by_several": 3, "alike": 2, "known": 0}


def test_nobody_is_asked_twice_while_earlier_answers_are_unread(place, client, monkeypatch):
    ids = [clip for name in "abc" for clip in add_video(place, name, [0.6, 0.7])]
    Person(client, "lead").answer(ids[0], *YES, kind="known")
    for clip in ids[2:5]:
        Person(client, "ann").answer(clip, kind="unsure")  # of which the index shows nothing
    monkeypatch.setattr(history, "AT_ONCE", 1)
    monkeypatch.setattr(history.History, "read_ahead", lambda _: None)
    assert set(Person(client_of(place), "ann").ids()) - {ids[0]} == {ids[1], ids[5]}
    bob = Person(client_of(place), "bob")
    bob.answer(ids[0])
    assert place.catalog.clips(ids)[0]["kept"]  # it was a test, and so no vote
    assert bob.progress()["tasks"]["interaction"]["answered"] == 4


def test_two_at_once_get_different_items_until_one_leaves(place, client, monkeypatch):
    ids = add_video(place, "v", [0.6, 0.7, 0.8, 0.9])
    ann, bob = Person(client, "ann"), Person(client, "bob")
    held = ann.ids(2)
    assert sorted(held + bob.ids()) == ids
    monkeypatch.setattr(queue, "HOLD_SECONDS", 0)
    assert ann.ids(held=held) == []
    assert sorted(bob.ids()) == ids


def test_a_page_hears_what_was_answered_in_another_tab(place, client):
    add_video(place, "v", [0.6, 0.7])
    ann = Person(client, "ann", people=2)
    held = ann.ids()
    ann.answer(held[1], kind="unsure")
    assert ann.post("queue", {**ann.who, "held": held}) == {"items": [], "settled": held[1:]}


def test_imported_answers_count_unless_a_model_gave_them(place, client):
    ids = add_video(place, "v", [0.6, 0.7])
    ann = Person(client, "w1", "scene", people=2)
    assert ann.ids() == ids
    said = {"annotator": "W1", "task": "scene", "labels": ["kitchen"], "asked": ["kitchen"]}
    answers = [
        Annotation(end_us=1_900_000, **said),
        Annotation(start_us=2_000_000, end_us=4_000_000, by_model=True, **said),
    ]
    add_annotations(place.store, "v", "v", "a.csv", answers)
    place.index.sync(place.store)
    assert ann.ids() == ids[1:]


def test_everyone_sees_the_same_frame_and_a_video_is_asked_once(place, client):
    add_video(place, "v", [0.6, 0.7, 0.1])
    first = Person(client, "ann", "hand_states").work(lambda _: ["one_hand_free"])
    second = Person(client, "bob", "hand_states", people=2).next()
    assert [i["frame_us"] for i in first] == [i["frame_us"] for i in second] == [1.5e6, 3.5e6]
    [item] = Person(client, "ann", "thumbnails").work(lambda _: ["relevant"])
    assert [client.get(picture).status_code for picture in item["pictures"]] == [200] * 4


def test_known_answers_test_everyone_and_are_not_outvoted(place, client):
    ids = add_video(place, "v", [0.6, 0.7, 0.8, 0.9])
    lead = Person(client, "lead", "verbs", mode="known")
    undo = [lead.answer(clip, "hold", "pour", kind="known") for clip in ids[:3]]
    Person(client, "good", "verbs").work(lambda _: ["hold", "pour", "tip"])
    Person(client, "poor", "verbs").work(lambda clip: ["hold" if clip == ids[0] else "kick"])

    def scores():
        found = lead.progress()["annotators"]
        return {a["name"]: (r := a["reliability"]) and (r["right"], r["of"]) for a in found}

    assert scores() == {"lead": None, "good": (3, 3), "poor": (1, 3)}
    assert [place.catalog.clips(ids)[1]["verbs"][verb] for verb in ("pour", "kick")] == [1, 0]
    lead.post("undo", undo[2])
    assert scores()["poor"] == (1, 2)
    assert Person(client, "new", "verbs", mode="known").ids() == [ids[2]]


def test_one_item_in_ten_is_a_test_and_known_answers_can_be_imported(place, client):
    ids = add_video(place, "v", [0.99] * 4 + [0.6] * 20)
    said = {"annotator": "known-answer", "task": "interaction", "labels": YES, "asked": YES}
    known = [
        Annotation(start_us=2_000_000 * n, end_us=2_000_000 * (n + 1), **said) for n in range(4)
    ]
    add_annotations(place.store, "v", "v", "known.csv", known)
    place.index.sync(place.store)
    asked = Person(client, "ann").ids(20)
    assert [len(set(ten) & set(ids[:4])) for ten in (asked[:10], asked[10:])] == [1, 1]
