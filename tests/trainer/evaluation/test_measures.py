from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics

from tests.trainer.evaluation.cases import NAN, noisy, outcomes
from vlogmine_trainer.evaluation.measures import above, gain, headline, interval

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
ANSWERS = ("one", "any", "shares")


@pytest.mark.parametrize(
    ("answer", "truth", "predicted", "expected"),
    [
        ("one", [[1, 0], [0, 1], [NAN, NAN]], [[0.6, 0.4]] * 3, 1 / 2),
        ("one", [[1, 0, NAN]], [[0.3, 0.1, 0.6]], 1),
        ("any", [[1], [0], [1], [0]], [[0.9], [0.8], [0.7], [0.1]], (1 + 2 / 3) / 2),
        ("any", [[1], [NAN], [1], [0]], [[0.9], [0.8], [0.7], [0.1]], 1),
        ("any", [[1], [1], [0], [0]], [[0.5]] * 4, (1 / 3 + 2 / 4) / 2),
        ("any", [[1, 1, 0], [0, 1, 0]], [[0.1, 0.5, 0.5], [0.9, 0.5, 0.5]], 1 / 2),
        # The paper's example: put, place and move annotated; put, move and open predicted.
        ("shares", [[0.9, 0.8, 0.75, 0.1]], [[0.4, 0.1, 0.3, 0.2]], 2 / 3),
        ("shares", [[0.9, 0.5], [0.5, 0.5]], [[0.4, 0.1], [0.1, 0.4]], 1),
        ("shares", [[0.9, NAN, 0]], [[0.4, 0.9, 0.1]], 1),
    ],
)
def test_headline_of_a_worked_case(answer, truth, predicted, expected):
    assert headline(outcomes(answer, truth, predicted)) == approx(expected)


@given(st.integers(0, 2**32), st.floats(0, 0.5))
def test_headlines_agree_with_scikit_learn(seed, skill):
    one, several = noisy("one", skill, seed=seed), noisy("any", skill, seed=seed)
    assert headline(one) == approx(
        metrics.accuracy_score(one.truth.argmax(axis=1), one.predicted.argmax(axis=1))
    )
    known = np.random.default_rng(seed + 1).random(several.truth.shape) > 0.2
    expected = [
        metrics.average_precision_score(truth[rows], predicted[rows])
        for truth, predicted, rows in zip(
            several.truth.T, several.predicted.T, known.T, strict=True
        )
    ]
    with_gaps = replace(several, truth=np.where(known, several.truth, NAN))
    assert headline(with_gaps) == approx(np.mean(expected))


@pytest.mark.parametrize("answer", ANSWERS)
@pytest.mark.parametrize("truth", [np.zeros((0, 2)), np.full((3, 2), NAN), np.zeros((3, 2))])
def test_nothing_to_measure(answer, truth):
    case = outcomes(answer, truth, np.ones(truth.shape))
    assert np.isnan([headline(case), *interval(case)]).all()
    assert gain(case, case).low == gain(case, case).high == 0


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_share_equal_to_alpha_is_not_above_it(dtype):
    shares = (np.arange(11) / 10).astype(dtype).astype(float)
    assert [above(shares, tenth / 10).sum() for tenth in range(11)] == list(range(10, -1, -1))


def test_interval_of_independent_items_is_the_binomial_one():
    case = noisy("one", 0.2, items=1000)
    accuracy = headline(case)
    margin = 1.96 * (accuracy * (1 - accuracy) / 1000) ** 0.5
    assert interval(case) == approx((accuracy - margin, accuracy + margin), abs=0.005)


@pytest.mark.parametrize("answer", ANSWERS)
def test_an_uploaders_repeated_items_do_not_narrow_the_interval(answer):
    case = noisy(answer, 0.2)
    repeated = case.take(np.arange(200).repeat(9))
    assert interval(repeated) == approx(interval(case), abs=0.015)
    one_uploader = replace(repeated, uploaders=["u"] * 1800)
    assert np.ptp(interval(one_uploader)) == approx(np.ptp(interval(case)) / 3, rel=0.25)


@pytest.mark.parametrize("answer", ANSWERS)
def test_gain_is_paired_and_repeatable(answer):
    better, worse = noisy(answer, 0.3), noisy(answer, 0.25)
    found = gain(better, worse)
    assert (found.challenger, found.champion) == (headline(better), headline(worse))
    assert 0 < found.low < found.challenger - found.champion < found.high
    assert gain(better, worse) == found
    assert gain(worse, better).high == approx(-found.low)
    assert gain(better, better).low == gain(better, better).high == 0


@pytest.mark.parametrize("answer", ANSWERS)
def test_an_equal_challenger_seldom_wins(answer):
    pairs = ([noisy(answer, 0.2, 60, seed=seed + n) for n in (0, 100)] for seed in range(100))
    assert sum(gain(*pair).low > 0 for pair in pairs) <= 10


def test_one_lucky_positive_is_no_gain():
    truth = np.eye(40)[:, :1]
    lucky, unlucky = outcomes("any", truth, truth), outcomes("any", truth, 1 - truth)
    assert gain(lucky, unlucky).low == 0
    assert np.isnan(interval(lucky)).all()


def test_gain_refuses_other_items():
    case = noisy("any", 0.3)
    with pytest.raises(ValueError, match="same items"):
        gain(case, replace(case, truth=1 - case.truth))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"answer": "all"}, "'all'"),
        ({"classes": ["a"]}, r"truth has shape \(2, 2\)"),
        ({"predicted": np.ones(2)}, r"predicted has shape \(2,\)"),
        ({"predicted": np.full((2, 2), NAN)}, "not finite"),
        ({"truth": -np.eye(2)}, "outside 0 to 1"),
        ({"slices": {"scene": ["kitchen"]}}, "'scene' has 1 values for 2"),
        ({"ballots": [[]]}, "1 of 2 items"),
        ({"by_model": 3}, "by_model is 3"),
    ],
)
def test_outcomes_name_what_does_not_fit(change, message):
    with pytest.raises(ValueError, match=message):
        replace(outcomes("one", np.eye(2), np.eye(2)), **change)
