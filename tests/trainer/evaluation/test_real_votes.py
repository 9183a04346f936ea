"""The verbs paper's statistics, from the votes that its authors released."""

import csv

import numpy as np
import pytest
from pytest import approx

from tests.trainer.evaluation.cases import outcomes
from vlogmine_core.answers.co_occurrence import symmetric
from vlogmine_trainer.evaluation import verbs
from vlogmine_trainer.evaluation.report import describe


@pytest.fixture(scope="module")
def released(shared_data):
    def read(name):
        with (shared_data / "verbs" / name).open(newline="") as file:
            return list(csv.reader(file))

    (header, *counts), (_, *ballots) = read("vote_counts.csv"), read("raw_votes.csv")
    names = header[3:]

    def chosen(row):
        return frozenset(name for name, tick in zip(names, row[3:], strict=True) if tick == "1")

    def data_set(name, only=None):
        rows = [row for row in counts if row[0] == name and only in (None, row[1])]
        shares = [np.array(row[3:], float) / int(row[2]) for row in rows]
        cast = [[chosen(ballot) for ballot in ballots if ballot[:2] == row[:2]] for row in rows]
        return outcomes("shares", shares, shares, classes=names, ballots=cast)

    return data_set


def test_share_of_compress_for_compress_sandwich(released):
    errors = verbs.verb_errors(released("GTEA", "compress_sandwich"))
    [compress] = [row for row in errors if row["verb"] == "compress"]
    assert compress["mean_share"] == approx(0.467, abs=0.0005)


@pytest.mark.parametrize(("name", "classes", "expected"), [("CMU", 29, 3.45), ("GTEA", 32, 3.19)])
def test_verbs_of_a_class_at_one_half(released, name, classes, expected):
    assert describe(released(name))["verbs"]["by_alpha"][4] == {
        "alpha": 0.5,
        "videos": classes,
        "verbs_per_video": approx(expected, abs=0.005),
        "accuracy": 1,
    }


def test_printed_co_occurrence_is_far_below_the_papers_scale(released):
    summed = 0
    for case in map(released, ("CMU", "GTEA")):
        ticks = verbs.ticks([ballot for item in case.ballots for ballot in item], case.classes)
        counts = verbs.together(ticks, ticks)
        summed += symmetric(counts, counts.sum(axis=1, keepdims=True))
    assert np.triu(summed, 1).max() == approx(0.19, abs=0.005)


def test_put_and_place_lead_on_the_papers_scale(released):
    cmu, gtea = (
        {tuple(row["verbs"]): row["on_ballots"] for row in verbs.co_occurrence(released(name))}
        for name in ("CMU", "GTEA")
    )
    summed = {pair: cmu[pair] + gtea[pair] for pair in cmu.keys() & gtea.keys()}
    assert max(summed, key=summed.get) == ("put", "place")
    assert summed["put", "place"] == approx(1.38, abs=0.005)
