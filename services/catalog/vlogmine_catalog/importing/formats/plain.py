"""The plain form: a row for each answer, as CSV or JSON Lines."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from vlogmine_catalog.importing.answers import (
    Answer,
    Choice,
    Finding,
    Format,
    Place,
    Span,
    Surroundings,
    folded,
    guarded,
    span_between,
)
from vlogmine_catalog.importing.boxes import choice_of
from vlogmine_catalog.importing.formats.reading import (
    cell_of,
    has_columns,
    parse_json,
    split_labels,
    text_of,
)
from vlogmine_core.errors import InputError
from vlogmine_core.tables import read_lines, read_table

SOURCE = ("source", "clip_id", "video_id", "video", "image", "file", "filename", "path", "url")
LABEL = ("label", "labels", "answer")
START = ("start_seconds", "start", "start_time", "seconds", "time")
END = ("end_seconds", "end", "end_time", "stop")
ANNOTATOR = ("annotator", "annotator_id", "worker", "worker_id", "labeller", "labeler")
COLUMNS = (SOURCE, LABEL)


def first_of(row: Mapping[str, str], names: tuple[str, ...]) -> str:
    """`row` has folded names."""
    return next(filter(None, (row.get(folded(name)) for name in names)), "")


def span_of(row: Mapping[str, str]) -> Span:
    start, end = first_of(row, START), first_of(row, END)
    # Or the answer would be taken for the whole video, or for an instant, in silence.
    for name, cell in row.items():
        if (
            cell
            and not end
            and re.match(r"end|stop" if start else r"start|end|stop|frame|time", name)
        ):
            raise InputError(f"{name!r} is not read; name the times start_seconds and end_seconds")
    return span_between(start, end)


def _read_csv(path: Path, _: Surroundings) -> Iterator[Finding]:
    rows = [
        (number, {folded(name): cell for name, cell in row.items()})
        for number, row in read_table(path, COLUMNS)
    ]
    has_points = any("." in first_of(row, names) for _, row in rows for names in (START, END))
    for number, row in rows:
        yield from guarded(f"line {number}", _answer(f"line {number}", row, has_points))


def _read_json(path: Path, _: Surroundings) -> Iterator[Finding]:
    if (text := text_of(path)).lstrip().startswith("["):
        for number, item in enumerate(parse_json(text), 1):
            yield from guarded(f"item {number}", _json_answer(f"item {number}", item))
        return
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            yield from guarded(f"line {number}", _json_line(f"line {number}", line))


def _json_line(where: str, line: str) -> Iterator[Answer]:
    yield from _json_answer(where, parse_json(line))


def _json_answer(where: str, item: object) -> Iterator[Answer]:
    if not isinstance(item, dict):
        raise InputError("not a JSON object")
    row = {folded(name): cell_of(cell) for name, cell in item.items()}
    if isinstance(boxes := item.get("hands_xyxy"), list):
        choice = choice_of(((box, "") for box in boxes), row.get("width"), row.get("height"))
        row |= {"task": "hands", "label": "|".join(choice.chosen)}
        row.setdefault("uploader", row.get("group", ""))
    yield from _answer(where, row, False)


def _answer(where: str, row: Mapping[str, str], has_points: bool) -> Iterator[Answer]:
    if not (source := first_of(row, SOURCE)):
        raise InputError("it has no source")
    if not (labels := split_labels(first_of(row, LABEL))):
        raise InputError("it has no label; write none if no class applies")
    for time in (first_of(row, START), first_of(row, END)):
        if has_points and re.fullmatch(r"[1-9]\d{0,2},\d{3}", time):
            raise InputError(f"{time!r} is ambiguous beside times with a point; drop its comma")
    span = span_of(row)
    # A row of clips.jsonl that has lost its times still means its clip.
    source = row.get("clipid", "") if span == Span() and row.get("clipid") else source
    task = row.get("task")
    yield Answer(
        where,
        (Place(source, span),),
        Choice((task,) if task else (), labels, complete=True),
        annotator=first_of(row, ANNOTATOR),
        uploader=row.get("uploader", ""),
        by_model=row.get("bymodel", "").lower() in ("true", "yes", "1"),
    )


def _is_json(path: Path) -> bool:
    return path.suffix.lower() == ".jsonl" or bool(re.match(r"\s*(\{|\[\s*[{\]])", text_of(path)))


CSV = Format(lambda path: has_columns(path, COLUMNS), _read_csv)
JSON_LINES = Format(_is_json, _read_json)
