from vlogmine_catalog.corrections import correct, is_wanted
from vlogmine_core.answers.votes import Verdict, verdicts
from vlogmine_core.events_pb2 import Clip, Segment
from vlogmine_core.learning_pb2 import Annotation, Annotations
from vlogmine_core.stored_pb2 import HandState, Labels
from vlogmine_core.times import to_us


def said(task, start, end, **values):
    return Verdict(task, to_us(start), to_us(end), values, 1, False, ())


def clip(**fields):
    return Clip(segment=Segment(start_us=to_us(10), end_us=to_us(14)), **fields)


def labels():
    states = [HandState(time_us=to_us(t), state="no_person") for t in (10.5, 11.5, 12.5, 13.5)]
    return Labels(objects={"cup": 0.9, "bag": 0.4}, view="third_person", hand_states=states)


def test_only_the_classes_that_were_answered_change():
    shown = correct(clip(), labels(), [said("objects", 10, 14, cup=0.0)])
    assert (shown.objects["cup"], round(shown.objects["bag"], 1)) == (0, 0.4)
    assert shown.by_people == ["objects"]


def test_the_closest_range_counts_and_a_glimpse_does_not():
    answers = [
        said("view", 10.1, 14, first_person=1.0),
        said("view", 0, 60, third_person=1.0),
        said("objects", 13, 20, cup=0.0),
    ]
    shown = correct(clip(), labels(), answers)
    assert (shown.view, shown.by_people) == ("first_person", ["view"])


def test_a_hand_state_replaces_its_own_second():
    shown = correct(clip(), labels(), [said("hand_states", 11.4, 11.4, one_hand_free=1.0)])
    assert [s.state == "one_hand_free" for s in shown.hand_states] == [False, True, False, False]


def test_drawn_boxes_replace_those_of_their_frame_and_keep_their_tracks():
    found = labels()
    for track, left in enumerate((0.0, 0.5), 1):
        found.hand_states[1].hands.add(left=left, right=left + 0.2, contact=0.75, track=track)
    drawn = Annotation(task="hands", start_us=to_us(11.55), end_us=to_us(11.55))
    drawn.boxes.add(left=0.5, right=0.75, bottom=0.5)
    shown = correct(clip(), found, verdicts([Annotations(annotations=[drawn])]))
    [hand] = shown.hand_states[1].hands
    assert (hand.right, hand.score, hand.contact, hand.track) == (0.75, 1, 0.75, 2)
    assert shown.by_people == ["hands"] and not shown.hand_states[0].hands


def test_people_decide_on_interaction_but_not_on_the_camera():
    yes, no = ([said("interaction", 10, 14, interaction=value)] for value in (1.0, 0.0))
    kept, dropped, moving = (
        clip(labelled=True, kept=not reason, drop_reason=reason)
        for reason in ("", "no_interaction", "moving_camera")
    )
    for each, answer in ((kept, no), (dropped, yes), (moving, yes)):
        correct(each, labels(), answer)
    assert (kept.kept, kept.drop_reason, kept.interaction) == (False, "rejected", 0)
    assert (dropped.kept, dropped.drop_reason) == (True, "")
    assert (moving.kept, moving.drop_reason) == (False, "moving_camera")
    assert is_wanted(clip(), yes) and not is_wanted(clip(), no)
