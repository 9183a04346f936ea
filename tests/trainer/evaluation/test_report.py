import json
import re
from html.parser import HTMLParser

import matplotlib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pytest import approx
from sklearn import metrics
from sklearn.calibration import calibration_curve

from tests.trainer.evaluation.cases import NAN, noisy, outcomes
from vlogmine_trainer.evaluation.five_fold import five_fold
from vlogmine_trainer.evaluation.report import describe, write_report

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
NAMES = [r"$\oops{$ 5", "<script>alert(1)</script>", "厨房 & co", "{{ 7 * 7 }}"]


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.source = (folder / "evaluation.html").read_text("utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.texts.append((self.lasttag, data.strip()))


def test_confusion_and_classes_agree_with_scikit_learn():
    case = noisy("one", 0.2)
    described = describe(case)
    expected = metrics.confusion_matrix(case.truth.argmax(axis=1), case.predicted.argmax(axis=1))
    assert described["confusion"] == expected.tolist()
    assert [row["ap"] for row in described["classes"]] == approx(
        metrics.average_precision_score(case.truth, case.predicted, average=None), abs=1e-6
    )


def test_confusion_of_several_classes_pairs_the_missed_with_the_wrongly_called():
    truth = [[1, 0, 1], [1, 0, 0], [1, NAN, 0], [NAN] * 3]
    described = describe(outcomes("any", truth, [[0.1, 0.9, 0.9], [0.9, 0.9, 0.1]] * 2))
    assert described["confusion"] == [[1, 1, 1], [0, 0, 0], [0, 0, 1]]
    assert described["classes"][1] == {"class": "b", "ap": None} | {
        "positives": 0,
        "negatives": 2,
        "found": 0,
        "false_alarms": 2,
    }
    assert (described["items"], described["inconclusive"]) == (3, 1)


def test_calibration_agrees_with_scikit_learn():
    case = noisy("any", 0.2)
    bins = describe(case)["calibration"]["bins"]
    observed, predicted = calibration_curve(case.truth.ravel(), case.predicted.ravel(), n_bins=10)
    assert [row["observed"] for row in bins] == approx(observed, abs=1e-6)
    assert [row["predicted"] for row in bins] == approx(predicted, abs=1e-6)


def test_calibration_of_one_answer_is_that_of_the_top_class():
    predicted = [[1, 0], [0.25, 0.75], [0.75, 0.25], [0.25, 0.75]]
    calibration = describe(outcomes("one", [[1, 0]] * 4, predicted))["calibration"]
    assert [row["count"] for row in calibration["bins"]] == [0] * 7 + [3, 0, 1]
    assert calibration["ece"] == approx(3 / 4 * (0.75 - 1 / 3))


def test_slices_show_a_head_that_fails_up_close():
    distances = [None, "social", "social", "intimate", "intimate", "public"]
    predicted = [[1, 0]] * 3 + [[0, 1]] * 3
    case = outcomes("one", [[1, 0]] * 5 + [[NAN, NAN]], predicted, slices={"distance": distances})
    assert [
        (row["value"], row["items"], row["headline"])
        for row in describe(case)["slices"]["distance"]
    ] == [("intimate", 2, 0), ("social", 2, 1), (None, 1, 1)]


def test_verb_errors_and_co_occurrence_of_a_worked_case():
    truth = [[1, 1], [1, 1], [1, 0], [1, NAN]]
    both, first = frozenset("ab"), frozenset("a")
    ballots = [[both], [both, both], [first], [first]]
    verbs = describe(outcomes("shares", truth, [[0.8, 0.6]] * 4, ballots=ballots))["verbs"]
    assert [row["error"] for row in verbs["errors"]] == approx([0.2, 1.4 / 3], abs=1e-6)
    [pair] = verbs["co_occurrence"]
    assert pair == {
        "verbs": ["a", "b"],
        "annotated": approx((2 / 3 + 1) / 2),
        "predicted": 1,
        "on_ballots": (3 / 4 + 1) / 2,
    }


@given(
    st.sampled_from(["one", "any", "shares"]),
    arrays(float, st.tuples(st.integers(0, 7), st.just(3)), elements=st.sampled_from([0, 1, NAN])),
)
def test_any_outcomes_fit_json_and_ignore_predictions_without_an_answer(answer, truth):
    predicted = np.random.default_rng(0).uniform(-0.2, 1.2, truth.shape)
    described = describe(outcomes(answer, truth, predicted))
    assert json.loads(json.dumps(described, allow_nan=False)) == described
    altered = np.where(np.isnan(truth), 1 - predicted, predicted)
    assert describe(outcomes(answer, truth, altered)) == described


def test_page_stands_alone_and_names_stay_text(tmp_path):
    named = {"head": NAMES[1], "classes": NAMES, "slices": {NAMES[1]: NAMES * 10}}
    case = noisy("shares", 0.6, 40, uploaders=NAMES * 10, by_model=7, **named)
    folds = five_fold(case.truth, case.uploaders, lambda _, __, test: case.predicted[test])
    heads = [describe(case)]
    with matplotlib.rc_context({"text.usetex": True}):
        write_report(tmp_path / "new", "test", heads, folds)

    assert json.loads((tmp_path / "new" / "evaluation.json").read_text()) == {
        "format_version": 1,
        "split": "test",
        "heads": heads,
        "five_fold": folds,
    }
    page = Page(tmp_path / "new")
    assert page.tags.count("svg") == 8
    assert "script" not in page.tags
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert not re.search(r"url\((?!#)|@import", page.source)
    assert {(tag, name) for tag in ("text", "td") for name in NAMES} <= set(page.texts)
    assert ("b", f"{heads[0]['headline']:.3f}") in page.texts
    assert "7 model-labelled" in page.source


def test_page_of_heads_with_little_or_nothing_to_measure(tmp_path):
    nothing = np.zeros((0, 2))
    cases = [
        outcomes("one", np.eye(3), np.eye(3), slices={"scene": [None, None, "kitchen"]}),
        outcomes("any", [[1], [1]], [[0.2], [0.9]], slices={"scene": ["kitchen", None]}),
        outcomes("shares", [[0.5, 0]], [[0.2, 0.1]]),
        outcomes("shares", nothing, nothing),
    ]
    write_report(tmp_path, "train", list(map(describe, cases)), five_fold(nothing, [], None))
    source = Page(tmp_path).source
    for phrase in ("3 items from 3", "No mean AP", "No verb accuracy", "No item", "at least 2"):
        assert phrase in source
    assert "overstate" in source
    assert not re.search(r">[^<]*\b(nan|None)\b", source)

    write_report(tmp_path, "test", [], None)
    assert "No head has annotations" in Page(tmp_path).source
    assert {path.name for path in tmp_path.iterdir()} == {"evaluation.html", "evaluation.json"}
