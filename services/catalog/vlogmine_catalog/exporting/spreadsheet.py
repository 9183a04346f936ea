"""clips.csv: the gist of each record, for people."""

import codecs
import csv
from collections.abc import Mapping
from typing import BinaryIO

from vlogmine_catalog.rows import APPLIES
from vlogmine_core.records import Record

COPIED = (
    *("clip_id", "file_name", "source", "title", "uploader", "licence", "split"),
    *("start_seconds", "end_seconds", "kept", "drop_reason", "interaction", "view"),
)
FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # also in their full-width forms


class Spreadsheet:
    def __init__(self, file: BinaryIO) -> None:
        # Without its mark, Excel does not read UTF-8 as such.
        self._rows = csv.writer(codecs.getwriter("utf-8-sig")(file), quoting=csv.QUOTE_NONNUMERIC)
        self._rows.writerow([*COPIED, "objects", "verbs", "scene", "by_people"])

    def add(self, record: Record) -> None:
        scenes = record["scene"]
        cells = [
            *map(record.get, COPIED),
            _applying(record["objects"]),
            _applying(record["verbs"]),
            max(scenes, key=scenes.get, default=None),
            "|".join(record["by_people"]),
        ]
        self._rows.writerow([as_text(cell) if isinstance(cell, str) else cell for cell in cells])


def as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running it as a formula."""
    cell = cell.replace("\0", "")
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_STARTS) else cell


def _applying(scores: Mapping[str, float]) -> str:
    return "|".join([name for name, score in scores.items() if score >= APPLIES])
