"""Boxes around hands, and the columns in which the `hands` head gives them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

SLOTS = 8  # the most hands in a frame, likeliest first
FIELDS = ("left", "top", "right", "bottom", "score", "contact")
COLUMNS = tuple(f"{slot}.{field}" for slot in range(1, SLOTS + 1) for field in FIELDS)
BOX, SCORE, CONTACT = slice(0, 4), 4, 5

Boxes = NDArray[np.floating[Any]]  # a row of FIELDS for each hand


def by_slot(rows: Boxes) -> Boxes:
    """A head's answers as frames x SLOTS x FIELDS."""
    return rows.reshape(len(rows), SLOTS, len(FIELDS))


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
