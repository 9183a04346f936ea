import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from tests.trainer.evaluation.cases import NAN
from vlogmine_trainer.evaluation.five_fold import five_fold, majority_vote

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
ACTIONS = np.array([[0.9, 0.0, 0.0, 0.7], [0.0, 0.0, 0.8, 0.6]])


def calls_of(truth, uploaders):
    calls = []

    def fit_predict(train, targets, test):
        calls.append((train, targets, test))
        return np.zeros((len(test), truth.shape[1]))

    return five_fold(truth, uploaders, fit_predict), calls


@given(st.lists(st.sampled_from("abcdefgh"), min_size=2, max_size=40))
def test_each_item_is_judged_once_and_unseen(uploaders):
    truth = np.random.default_rng(0).random((len(uploaders), 3))
    result, calls = calls_of(truth, uploaders)
    whole = len(set(uploaders)) >= 5
    assert result["dealt_by"] == ("uploader" if whole else "majority verb")
    assert len(calls) == 2 * result["folds"] == 2 * min(5, len(uploaders))
    assert sorted(np.concatenate([test for *_, test in calls[::2]])) == list(range(len(truth)))
    for (train, shares, test), (_, one_hot, _) in zip(calls[::2], calls[1::2], strict=True):
        assert sorted([*train, *test]) == list(range(len(truth)))
        assert not (whole and {uploaders[i] for i in train} & {uploaders[i] for i in test})
        assert np.array_equal(shares, truth[train])
        assert np.array_equal(one_hot, np.eye(3)[truth[train].argmax(axis=1)])


def test_one_uploaders_items_are_dealt_evenly_by_verb():
    action = np.random.default_rng(0).permutation([0] * 15 + [1] * 10)
    _, calls = calls_of(ACTIONS[action], ["u"] * 25)
    assert [np.bincount(action[test]).tolist() for *_, test in calls] == [[3, 2]] * 10


def test_a_learner_of_the_majority_misses_the_second_verb():
    action = np.array([0] * 15 + [1] * 5)

    def remember(train, targets, test):
        return np.array([targets[action[train] == action[row]].mean(axis=0) for row in test])

    result = five_fold(ACTIONS[action], ["u"] * 20, remember)
    assert result["equation_3"] == {"shares": 1, "majority_vote": 1, "commonest": 0.75}
    assert result["equation_7"] == {"shares": 1, "majority_vote": 0.5, "commonest": 0.875}
    assert result["by_alpha"][5]["verbs_per_video"] == approx(1.75)
    assert result["by_alpha"][7] == {"alpha": 0.8, "videos": 15, "verbs_per_video": 1} | {
        "shares": 1,
        "majority_vote": 1,
        "commonest": 1,
    }


def test_the_commonest_verbs_come_from_the_other_folds():
    result, _ = calls_of(np.eye(5), list("abcde"))
    assert result["equation_7"]["commonest"] == 0


def test_majority_vote_invents_no_answer():
    found = majority_vote(np.array([[NAN, 0.2, 0.4], [0, 0, 0]]))
    assert np.array_equal(found, [[NAN, 0, 1], [0, 0, 0]], equal_nan=True)


@pytest.mark.parametrize("truth", [np.zeros((0, 2)), np.array([[1, 0], [NAN, NAN]])])
def test_too_few_items_fit_nothing(truth):
    result, calls = calls_of(truth, ["u"] * len(truth))
    assert (calls, result["folds"], result["equation_7"]["shares"]) == ([], 0, None)


def test_predictions_of_another_shape_are_refused():
    with pytest.raises(ValueError, match=r"shape \(1, 4\)"):
        five_fold(ACTIONS, ["u", "u"], lambda *_: np.zeros(4))
