import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlogmine_catalog.statistics.estimates import chao, draws_before_repeat, gini

amounts = st.lists(st.integers(1, 10**6), min_size=1, max_size=12)


@given(amounts)
def test_gini_is_half_the_relative_mean_difference(values):
    differences = sum(abs(a - b) for a, b in product(values, repeat=2))
    expected = differences / (2 * len(values) * sum(values))
    assert gini(np.array(values, float)) == pytest.approx(expected, abs=1e-12)


@given(amounts)
def test_draws_before_a_repeat_match_the_exact_sum(values):
    # The first k draws all differ with k! times the kth elementary symmetric polynomial.
    polynomials = np.poly(-np.array(values) / sum(values))
    exact = sum(math.factorial(k) * each for k, each in enumerate(polynomials)) - 1
    assert draws_before_repeat(np.array(values, float)) == pytest.approx(exact, rel=1e-6)


def test_draws_before_a_repeat_give_known_figures():
    """The paper has 2 for CAD-120's four people, and 3 for the seven of Watch-n-Patch."""
    assert [round(draws_before_repeat(np.ones(people))) for people in (4, 7)] == [2, 3]
    assert draws_before_repeat(np.ones(365)) + 1 == pytest.approx(24.61659)  # birthdays


def test_chao_finds_most_of_the_unseen_categories():
    draw = np.random.default_rng(0)
    samples = [draw.binomial(500, draw.uniform(0.001, 0.005, 300)) for _ in range(100)]
    found = [chao(sample[sample > 0], 500) for sample in samples]
    assert np.mean([np.count_nonzero(sample) for sample in samples]) < 230
    assert 270 < np.mean([each.estimate for each in found]) <= 300
    assert np.mean([each.low <= 300 <= each.high for each in found]) > 0.75


@given(st.lists(st.integers(1, 5)), st.integers(5, 1000))
def test_chao_is_never_below_what_was_seen(incidences, units):
    estimate, low, high = chao(incidences, units)
    assert len(incidences) <= low <= estimate <= high
