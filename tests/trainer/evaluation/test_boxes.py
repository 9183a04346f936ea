import numpy as np
import pytest

from vlogmine_core.boxes import in_slots
from vlogmine_trainer.evaluation.boxes import average_precision, by_frame

LEFT, RIGHT = (0.1, 0.1, 0.3, 0.3), (0.6, 0.1, 0.8, 0.3)
TRUTH = np.stack([in_slots([(*LEFT, 1, 1), (*RIGHT, 1, 0)]), in_slots([])])


def precision(*frames):
    return average_precision(TRUTH, np.stack([*map(in_slots, frames)]), np.ones((2, 1)))[0]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([(*LEFT, 0.9, 0), (*RIGHT, 0.8, 0)], [], 1),
        ([(*LEFT, 0.9, 0)], [], 1 / 2),
        ([(*LEFT, 0.9, 0), (*LEFT, 0.8, 0), (*RIGHT, 0.7, 0)], [], (1 + 2 / 3) / 2),
        ([(*LEFT, 0.8, 0), (*RIGHT, 0.7, 0)], [(*LEFT, 0.9, 0)], (1 / 2 + 2 / 3) / 2),
        ([(0.18, 0.1, 0.38, 0.3, 0.9, 0)], [], 0),
        ([], [], 0),
    ],
)
def test_average_precision(first, second, expected):
    assert precision(first, second) == pytest.approx(expected)


def test_counts_leave_out_unknown_contact():
    truth = np.vstack([TRUTH, in_slots([(*LEFT, 1, np.nan)])])
    guesses = np.stack([in_slots([(*LEFT, 0.9, 0.9), (*RIGHT, 0.4, 0.9)])] * 3)
    assert by_frame(truth, guesses) == {"right_hand_count": 1 / 3, "right_touching_count": 1 / 2}
