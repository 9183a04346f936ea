"""Boxes around hands, and the columns in which the `hands` head gives them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vlogmine_core.stored_pb2 import Bars
from vlogmine_core.vocabulary import BOX_FIELDS as FIELDS
from vlogmine_core.vocabulary import HAND_SLOTS as SLOTS

BOX, SCORE, CONTACT = slice(0, 4), 4, 5

Boxes = NDArray[np.floating[Any]]  # a row of FIELDS for each hand


def by_slot(rows: Boxes) -> Boxes:
    """A head's answers as frames x SLOTS x FIELDS."""
    return rows.reshape(len(rows), SLOTS, len(FIELDS))


def in_slots(hands: Iterable[Sequence[float]]) -> Boxes:
    """The columns that stand for these hands; an empty slot is all zeros."""
    slots = np.zeros((SLOTS, len(FIELDS)), np.float32)
    for slot, hand in zip(slots, hands, strict=False):
        slot[:] = hand
    return slots.ravel()


def with_bars(boxes: Boxes, bars: Bars) -> Boxes:
    """From shares of the picture that the models see to shares of the whole frame."""
    margins = np.array([bars.across, bars.down] * 2)
    return np.hstack([margins + boxes[:, BOX] * (1 - 2 * margins), boxes[:, SCORE:]])


def without_bars(boxes: Boxes, bars: Bars) -> Boxes:
    margins = np.array([bars.across, bars.down] * 2)
    return np.hstack([((boxes[:, BOX] - margins) / (1 - 2 * margins)).clip(0, 1), boxes[:, SCORE:]])


def sizes(boxes: Boxes) -> Boxes:
    return boxes[..., 2:4] - boxes[..., :2]


def centres(boxes: Boxes) -> Boxes:
    return (boxes[..., :2] + boxes[..., 2:4]) / 2


def overlaps(some: Boxes, others: Boxes) -> Boxes:
    """The intersection over the union, for each pair."""
    a, b = some[:, None], others[None]
    sides = np.minimum(a[..., 2:4], b[..., 2:4]) - np.maximum(a[..., :2], b[..., :2])
    shared = sides.clip(min=0).prod(axis=-1)
    ratio: Boxes = shared / (sizes(a).prod(axis=-1) + sizes(b).prod(axis=-1) - shared + 1e-9)
    return ratio
