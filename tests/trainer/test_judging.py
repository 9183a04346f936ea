import numpy as np

from vlogmine_trainer.evaluation.outcomes import Outcomes
from vlogmine_trainer.training.judging import rule

TRUTH = np.array([0, 0, 0, 1] * 15)


def answering(classes, count=None):
    given = np.eye(3)[TRUTH[:count]], np.eye(3)[classes[:count]]
    uploaders = [f"u{index // 6}" for index in range(len(given[0]))]
    return Outcomes("scene", "v", "one", "abc", *given, uploaders)


ALWAYS_WRONG = np.full_like(TRUTH, 2)


def test_a_clear_gain_wins():
    assert rule(answering(TRUTH), answering(ALWAYS_WRONG)).won
    assert rule(answering(TRUTH), None).won


def test_a_tie_does_not():
    assert "no better than the champion" in rule(answering(TRUTH), answering(TRUTH)).reason


def test_knowing_the_commonest_class_does_not():
    ruling = rule(answering(0 * TRUTH), answering(ALWAYS_WRONG))
    assert not ruling.won and "chance" in ruling.reason


def test_a_lead_that_rests_on_one_uploader_does_not():
    challenger, champion = TRUTH.copy(), TRUTH.copy()
    champion[:4], challenger[[10, 20, 30]] = 2, 2
    assert "luck" in rule(answering(challenger), answering(champion)).reason


def test_a_handful_of_items_decides_nothing():
    assert not rule(answering(TRUTH, 9), answering(ALWAYS_WRONG, 9)).won
