"""A hand's box as a label: `LEFT TOP RIGHT BOTTOM` in shares of the frame, and perhaps a word."""

import re
from collections.abc import Iterable

from vlogmine_catalog.importing.answers import Choice, folded
from vlogmine_core.errors import InputError
from vlogmine_core.learning_pb2 import Box
from vlogmine_core.vocabulary import HAND_SLOTS

CONTACT = {"": None, "touching": True, "free": False}
# What a tool's label says of contact. The first that fits counts, so a denial goes first.
SAYINGS = {
    r"\b((not?|non|without) ?(in )?(touch(ing)?|contact)|free)\b": "free",
    r"\b(touch(ing)?|contact)\b": "touching",
}
# Before any other word, `hand` only says what kind of towel or mixer it is.
HAND = r"\bhands?( (left|right|l|r|box|bbox|free|touch(ing)?|contact|in|not?|non|without)\b|$)"
OVERHANG = 0.05  # tools let a box be dragged a little past the edge
ROTATED = "a hand's box is rotated, and only upright ones are read"


def boxes_in(labels: Iterable[str]) -> tuple[Box, ...]:
    boxes = [_box(label) for label in labels if folded(label) != "none"]
    if len(boxes) > HAND_SLOTS:
        raise InputError(f"it has {len(boxes)} hands, and a frame takes at most {HAND_SLOTS}")
    return tuple(boxes)


def is_hand(name: str) -> bool:
    """Of a tool's label, such as `Hand`, `left hand` or `hand_touching`; not `hand soap`."""
    return bool(re.search(HAND, _spaced(name)))


def choice_of(
    boxes: Iterable[tuple[Iterable[object], str]], width: object, height: object
) -> Choice:
    """From each box's four sides, in units of which the frame has so many, and its label."""
    labels = []
    for sides, name in boxes:
        try:
            whole = [float(str(side)) for side in (width, height) * 2]
            shares = [float(str(side)) / size for side, size in zip(sides, whole, strict=True)]
        except (ValueError, TypeError, ZeroDivisionError):
            raise InputError(
                "a box needs four numbers, and its frame a width and a height"
            ) from None
        word = [word for saying, word in SAYINGS.items() if re.search(saying, _spaced(name))][:1]
        labels.append(" ".join([*(f"{share:.4f}" for share in shares), *word]))
    return Choice(("hands",), tuple(labels) or ("none",), complete=True)


def _spaced(name: str) -> str:
    return " ".join(re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)).lower()


def _box(label: str) -> Box:
    found = re.fullmatch(r"(-?\d*[.,]?\d+)[\s:]+" * 4 + r"([a-z]*)\s*", f"{label.lower()} ")
    if found and found[5] in CONTACT:
        sides = [float(side.replace(",", ".")) for side in found.groups()[:4]]
        left, top, right, bottom = (min(max(side, 0), 1) for side in sides)
        if (
            left < right
            and top < bottom
            and all(abs(side - 0.5) <= 0.5 + OVERHANG for side in sides)
        ):
            return Box(left=left, top=top, right=right, bottom=bottom, contact=CONTACT[found[5]])
    raise InputError(
        f"{label!r} is not a box; write left, top, right and bottom from 0 to 1, "
        "such as 0.2 0.5 0.35 0.7 touching"
    )
