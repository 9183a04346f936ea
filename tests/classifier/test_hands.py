import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from vlogmine_classifier.hands import Sighting, restate, settle
from vlogmine_classifier.labelling import label_samples
from vlogmine_classifier.tracks import figures_of, follow, tracks_of
from vlogmine_core.boxes import overlaps
from vlogmine_core.events_pb2 import Media
from vlogmine_core.records import label_fields
from vlogmine_core.stored_pb2 import Bars, Hand, HandState
from vlogmine_core.video.samples import picture_of, sample_picture, with_known_bars
from vlogmine_core.video.sampling import Sampled
from vlogmine_core.vocabulary import HAND_COUNTS, HAND_STATES

STEP_US = 200_000
SHARES = st.floats(0, 1, width=32)


def hand(x, contact=0.0):
    return Hand(left=x, right=x + 0.1, top=0.4, bottom=0.6, score=1, contact=contact)


def sightings(*frames):
    found = [
        Sighting(HandState(time_us=STEP_US // 2 + index * STEP_US, hands=hands), Bars())
        for index, hands in enumerate(frames)
    ]
    follow(found)
    return found


def hands_in(picture, models):
    labels = label_samples(Sampled([sample_picture(0, picture)]), models)
    return label_fields(labels)["hand_states"][0]["hands"]


@given(arrays(np.float32, 8, elements=SHARES), arrays(np.float32, (8, 6), elements=SHARES))
def test_a_state_always_agrees_with_its_boxes(states, guesses):
    sample = settle(0, states, guesses[np.argsort(-guesses[:, 4])])
    counts = len(sample.hands), sum(each.contact >= 0.5 for each in sample.hands)
    assert HAND_COUNTS.get(sample.state, counts) == counts
    assert all(0.5 <= each.score <= 1 for each in sample.hands)


@pytest.mark.parametrize(("state", "count"), [("one_hand_free", 1), ("two_hands_free", 2)])
def test_the_state_decides_on_a_doubtful_box(state, count):
    guesses = np.zeros((8, 6))
    guesses[:2, 4] = 0.95, 0.55
    assert len(settle(0, np.equal(HAND_STATES, state) * 1.0, guesses).hands) == count


def test_hands_keep_their_tracks_whatever_their_order():
    found = sightings([hand(0.1), hand(0.7)], [hand(0.65), hand(0.2)], [hand(0.6)], [hand(0.25)])
    assert [[h.track for h in each.sample.hands] for each in found] == [[1, 2], [2, 1], [2], [1]]


def test_a_quick_hand_is_no_third_one():
    found = sightings([hand(0.0), hand(0.15)], [hand(0.0), hand(0.9)], [*map(hand, (0, 0.5, 0.9))])
    assert [[h.track for h in each.sample.hands] for each in found] == [[1, 2], [1, 2], [1, 3, 2]]


def test_a_hand_that_was_long_gone_is_a_new_one():
    found = sightings([hand(0.1)], *[[]] * 20, [hand(0.1)])
    assert found[-1].sample.hands[0].track == 2


def test_contact_is_timed_to_a_step_and_survives_a_missed_frame():
    free, touching = [hand(0.3, 0.05)], [hand(0.3, 0.95)]
    found = sightings(free, free, touching, [], touching, touching, free, free, touching, touching)
    [track] = tracks_of(found, 0, 10 * STEP_US)
    spans = [(each.start_us / STEP_US, each.end_us / STEP_US) for each in track.contacts]
    assert spans == [(2, 6), (8, 10)] and len(track.points) == 9


def test_the_state_follows_a_contact_that_its_track_has_steadied():
    found = sightings([hand(0.3, 0.9)], [hand(0.3, 0.45)], [hand(0.3, 0.9)])
    middle = found[1].sample
    middle.state, middle.confidence = "one_hand_free", 0.9
    list(tracks_of(found, 0, 3 * STEP_US))
    restate(middle)
    assert (middle.state, middle.confidence) == ("one_hand_touching", middle.hands[0].contact)


def test_the_figures_of_a_clip():
    figures = figures_of(sightings([hand(0.0), hand(0.5)], [], [hand(0.5)], [hand(0.9)]))
    assert [figures.visible_share, figures.size, figures.cut_share] == pytest.approx(
        [0.75, 0.02, 0.5]
    )


def test_boxes_are_in_shares_of_the_whole_frame_bars_included(footage, cpu_models):
    picture = picture_of(footage["chopping"][2])
    plain = np.array([each["box"] for each in hands_in(picture, cpu_models)])
    barred = hands_in(np.pad(picture, ((0, 0), (picture.shape[1] // 2,) * 2, (0, 0))), cpu_models)
    expected = plain * [0.5, 1, 0.5, 1] + [0.25, 0, 0.25, 0]
    assert len(plain) == 2 and all(each["contact"] for each in barred)
    assert overlaps(expected, np.array([each["box"] for each in barred])).max(axis=1).min() > 0.8


def test_bars_that_were_not_noted_are_told_by_the_shape():
    sample = sample_picture(
        0, np.pad(np.full((90, 80, 3), 99, np.uint8), ((0, 0), (40, 40), (0, 0)))
    )
    assert sample.bars == Bars(across=0.25)
    sample.ClearField("bars")
    assert with_known_bars(sample, Media(width=1600, height=900)).bars == Bars(across=0.25)
