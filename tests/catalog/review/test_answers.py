import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.catalog.review.desks import Person, add_video
from vlogmine_catalog.corrections import ADULT, correct
from vlogmine_catalog.forgetting import Holdings, erase
from vlogmine_catalog.review.other_objects import other_objects
from vlogmine_catalog.selection import Selection
from vlogmine_core.answers.annotations import batches_of
from vlogmine_core.answers.votes import Verdict, verdicts
from vlogmine_core.erasure_pb2 import Erasure
from vlogmine_core.events_pb2 import Clip, Segment
from vlogmine_core.storage import keys


def listed(place, fate="all"):
    return [record["clip_id"] for record in place.catalog.records(Selection(fate=fate))]


def test_an_answer_shows_at_once_and_undo_brings_back_what_was_before(place, client):
    kept, dropped = add_video(place, "v", [0.9, 0.4])
    before, ann = place.catalog.clips([kept, dropped]), Person(client, "ann")
    given = [ann.answer(kept), ann.answer(dropped, "interaction")]
    assert listed(place, "kept") == [dropped]
    changed = ann.answer(dropped)
    assert listed(place, "kept") == []
    ann.post("undo", changed)
    assert listed(place, "kept") == [dropped]
    for each in given * 2:
        ann.post("undo", each)
    assert place.catalog.clips([kept, dropped]) == before
    assert verdicts(batches_of(place.store, "v")) == []
    assert sorted(ann.ids()) == [kept, dropped]


def test_an_answer_that_is_sent_again_adds_nothing_even_after_its_undo(place, client):
    [clip], ann = add_video(place, "v", [0.9]), Person(client, "ann")
    undo = ann.answer(clip, id="a" * 32)
    ann.answer(clip, id="a" * 32)
    assert len(place.store.keys(keys.annotations("v"))) == 1
    ann.post("undo", undo)
    ann.answer(clip, id="a" * 32)
    assert listed(place, "kept") == [clip]


@pytest.mark.parametrize("task", ["interaction", "hand_states"])
def test_one_flag_hides_a_clip_however_it_is_cut_and_whoever_keeps_it(place, client, task):
    ids = add_video(place, "v", [0.9] * 6)
    for name in ("bob", "cy"):
        Person(client, name).answer(ids[1], "interaction")
    ann = Person(client, "ann", task, people=9)
    flag = ann.answer(ids[1], kind="adult")
    assert listed(place) == [ids[0], *ids[2:]] == sorted(ann.ids())
    assert "Remove the flag" in client.get("/review/progress").text
    longer = add_video(place, "v", [0.9] * 4, seconds=3)
    assert listed(place) == longer[2:]
    ann.post("undo", flag)
    assert listed(place, "kept") == longer


@pytest.mark.parametrize("flagged", ["first", "copy"])
def test_a_flag_reaches_every_copy_of_the_video(place, client, flagged):
    ids = {"first": add_video(place, "first", [0.9] * 3)}
    ids["copy"] = add_video(place, "copy", [0.9] * 3, duplicate_of="first")
    add_video(place, "trimmed", [0.9] * 2, duplicate_of="first")
    ann = Person(client, "ann")
    flag = ann.answer(ids[flagged][1], kind="adult")
    ids["later"] = add_video(place, "later", [0.9] * 3, duplicate_of="first")
    left = sorted(clip for own in ids.values() for clip in own[::2])
    assert listed(place) == left
    place.index.clear()
    place.index.sync(place.store)
    assert listed(place) == left
    ann.post("undo", flag)
    assert len(listed(place, "kept")) == 11


def test_a_later_copy_keeps_its_flag_when_the_original_is_forgotten(place, client):
    Person(client, "ann").answer(add_video(place, "first", [0.9] * 3)[1], kind="adult")
    later = add_video(place, "later", [0.9] * 3, duplicate_of="first")
    erase(Erasure(video_ids=["first"]), Holdings.of(place.index, place.store), place.store)
    place.index.sync(place.store)
    assert listed(place) == sorted(later[::2])


SPANS = st.lists(st.integers(0, 12), min_size=2, max_size=2, unique=True).map(sorted)


@given(SPANS, SPANS)
def test_a_clip_is_flagged_just_if_it_shares_a_moment_with_a_flag(span, flagged):
    clip = Clip(segment=Segment(start_us=span[0], end_us=span[1]), kept=True)
    correct(clip, None, [Verdict(ADULT, *flagged, {ADULT: 1.0}, 1, False, ())])
    assert clip.kept == set(range(*span)).isdisjoint(range(*flagged))


def test_other_objects_are_counted_by_clip(place, client):
    ids = add_video(place, "v", [0.9, 0.9, 0.9])
    ann, bob = (Person(client, name, "objects") for name in ("ann", "bob"))
    ann.answer(ids[0], other_objects=["Tea  Pot", "Cell Phone"])
    bob.answer(ids[0], "cell-phone", other_objects=["tea pot"])
    ann.answer(ids[1], other_objects=["tea pot", "whisk"])
    ann.post("undo", ann.answer(ids[2], other_objects=["slip"]))
    bob.answer(ids[2], kind="unsure")
    named = {ids[0]: {"tea pot"}, ids[1]: {"tea pot", "whisk"}}
    assert other_objects(place.catalog, place.store) == named
    objects = place.catalog.clips(ids)[0]["objects"]
    assert (objects["cell-phone"], objects["cup"]) == (1, 0)


def test_wrong_answers_are_refused_with_their_cause(place, client):
    [clip] = add_video(place, "v", [0.9])
    for task, labels, more, status, cause in [
        ("scene", ["moon"], {}, 400, "'moon' is not a class"),
        ("scene", ["kitchen", "bedroom"], {}, 400, "exactly one"),
        ("hand_states", ["no_person"], {"frame_us": 2_000_000}, 400, "frames"),
        ("verbs", [], {"other_objects": ["pan"]}, 400, "no other objects"),
        ("colour", [], {}, 422, "the tasks are"),
        ("verbs", [], {"annotator": " "}, 422, "some letters"),
        ("verbs", [], {"id": "../x"}, 422, "id"),
        ("verbs", [], {"clip_id": "w_0-1"}, 404, "no such clip"),
    ]:
        person = Person(client, "ann", task)
        person.answer(clip, *labels, expect=status, **more)
        assert cause in person.reply["detail"]
    person.post("undo", {"id": "0" * 32, "video_id": "v"}, expect=404)
    assert place.store.keys(keys.ANNOTATIONS) == []
