"""What several formats share: telling them apart, JSON, and the fields of a form."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

from vlogmine_catalog.importing.answers import Choice
from vlogmine_core.errors import InputError
from vlogmine_core.tables import NoHeaderError, read_lines, read_table
from vlogmine_core.video.suffixes import IMAGE_SUFFIXES, VIDEO_SUFFIXES

TICKS = {"true": True, "on": True, "false": False, "off": False}
NO_BOXES = "of shapes, only boxes of hands on images are read"
Field = tuple[tuple[str, ...], str]  # the names that lead to a value, and the value


def text_of(path: Path) -> str:
    return "" if path.is_dir() else "".join(read_lines(path))


def has_columns(path: Path, required: Sequence[Collection[str]]) -> bool:
    if path.is_dir():
        return False
    try:
        next(read_table(path, required), None)
    except NoHeaderError:
        return False
    return True


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}") from error


def cell_of(value: object) -> str:
    """A JSON value as it would stand in a CSV file."""
    if isinstance(value, list):
        return "|".join(map(cell_of, value)) or "none"
    return "" if value is None else str(value).encode(errors="replace").decode().strip()


def split_labels(cell: str) -> tuple[str, ...]:
    return tuple(label for part in cell.split("|") if (label := part.strip()))


def names_media(text: str) -> bool:
    ending = re.search(r"(\.\w+)(\?.*)?$", text)
    return bool(ending and ending[1].lower() in VIDEO_SUFFIXES | IMAGE_SUFFIXES)


def choices_in(fields: Iterable[Field], incidental: bool = False) -> list[Choice]:
    """A text field holds labels. Tick boxes are labels themselves, of the group that holds them."""
    chosen: dict[tuple[str, ...], list[str]] = defaultdict(list)
    denied: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for names, value in fields:
        if value.lower() in TICKS:
            *group, label = names
            (chosen if TICKS[value.lower()] else denied)[tuple(group)].append(label)
        elif labels := split_labels(value):
            chosen[names] += labels
    return [
        Choice(
            question[::-1],
            tuple(dict.fromkeys(chosen[question])),
            tuple(denied[question]),
            incidental=incidental,
        )
        for question in dict.fromkeys([*chosen, *denied])
    ]
