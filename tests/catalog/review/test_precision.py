import random
from statistics import mean

import pytest
import sqlalchemy as sql
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from tests.catalog.review.desks import Person, add_video
from vlogmine_catalog.review.precision import precision_of, sample_among, share_of
from vlogmine_catalog.review.tallies import Indexed, Tally
from vlogmine_catalog.schema import clips

YES = ("interaction",)


@given(st.lists(st.booleans(), min_size=1, max_size=200))
def test_the_interval_is_wilsons(outcomes):
    share = share_of(outcomes)
    expected = binomtest(sum(outcomes), len(outcomes)).proportion_ci(method="wilson")
    assert (share.low, share.high) == pytest.approx(tuple(expected), abs=1e-9)


def test_the_estimate_is_unbiased_though_the_wrong_clips_are_reviewed_first():
    """Of 400 clips 120 are wrong. The informative queue takes 160, and those first."""
    rng, estimates = random.Random(0), []
    for _ in range(200):
        left = {n: Indexed(str(n), rng.random(), "train", None) for n in range(400)}
        drawn, tallies = iter(sorted(left, key=lambda n: left[n].draw)), []
        for time in range(1, 201):
            sampled = time % 5 == 0
            n = next(each for each in (drawn if sampled else left) if each in left)
            tally = Tally(left.pop(n), 0, time, True, sampled_us=time * sampled, passes=n >= 120)
            tallies.append(tally)
        estimates.append(precision_of(sample_among(tallies)))
    assert mean(each.value for each in estimates) == pytest.approx(0.7, abs=0.015)
    assert mean(each.low <= 0.7 <= each.high for each in estimates) >= 0.93


def test_it_goes_by_the_pipelines_decision_and_by_the_sample_alone(place, client):
    dropped, *_ = add_video(place, "v", [0.4] + [0.9] * 8)
    with place.catalog.reading() as db:
        drawn = db.scalars(sql.select(clips.c.id).where(clips.c.kept).order_by(clips.c.draw)).all()
    ann = Person(client, "ann", mode="sample")
    ann.answer(dropped, *YES)
    ann.answer(drawn[0])
    ann.answer(drawn[7])
    assert ann.progress()["precision"] is None

    def counted():
        progress = ann.progress()
        share = progress["precision"]
        return share["right"], share["of"], progress["undecided"], progress["waiting"]

    items = ann.next(4)
    assert [item["clip_id"] for item in items] == drawn[1:5]
    ann.answer(items[1], *YES)
    assert counted() == (1, 2, 0, 1)  # with the first, which the sample passed
    ann.answer(items[0], kind="adult")
    ann.answer(items[2], kind="unsure")
    last = ann.answer(items[3], *YES)
    assert counted() == (2, 4, 1, 0)
    ann.post("undo", last)
    assert counted() == (1, 3, 1, 0)
    ann.work(lambda _: YES)
    assert counted() == (4, 7, 1, 0)  # all that the pipeline kept

    later = add_video(place, "w", [0.6] * 12)
    for clip in later[:11]:
        ann.answer(clip)
    assert counted()[:2] == (4, 6)  # nothing of the new video has been drawn yet


def test_the_clear_cases_that_become_known_answers_are_no_sample(place, client):
    add_video(place, "v", [0.9] * 4)
    lead = Person(client, "lead", mode="known")
    hard = lead.ids(2)
    for item in lead.next(skipped=hard):
        lead.answer(item, *YES, kind="known")
    assert lead.progress()["precision"] is None
    Person(client, "lead", mode="sample").work(lambda _: ())
    assert lead.progress()["precision"]["value"] == 0.5
