"""Label Studio's JSON export: tasks, each with its annotations."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from vlogmine_catalog.importing.answers import (
    Answer,
    Choice,
    Finding,
    Format,
    LeftOut,
    Place,
    Span,
    Surroundings,
    Unplaced,
    folded,
    guarded,
    span_between,
)
from vlogmine_catalog.importing.boxes import ROTATED, choice_of, is_hand
from vlogmine_catalog.importing.formats.plain import END, SOURCE, START, first_of
from vlogmine_catalog.importing.formats.reading import (
    NO_BOXES,
    cell_of,
    names_media,
    parse_json,
    text_of,
)
from vlogmine_core.errors import InputError
from vlogmine_core.times import to_us

SHAPE_KEYS = {"x", "points", "rle", "sequence"}


class _Frames(BaseModel):
    start: int  # from 1
    end: int  # included


class _Value(BaseModel, extra="allow"):
    choices: list[str] = []
    labels: list[str] = []
    timelinelabels: list[str] = []
    rectanglelabels: list[str] = []
    taxonomy: list[list[str]] = []
    ranges: list[_Frames] = []
    start: float | str | None = None
    end: float | str | None = None


class _Result(BaseModel):
    from_name: str = ""
    value: _Value = _Value()


class _Annotation(BaseModel):
    completed_by: Any = None
    result: list[_Result] | None = None
    was_cancelled: bool = False
    last_action: str | None = None


class _Task(BaseModel):
    data: dict[str, Any]
    annotations: list[_Annotation] = Field(
        [], validation_alias=AliasChoices("annotations", "completions")
    )


def _recognises(path: Path) -> bool:
    text = text_of(path)
    has_marks = re.search(r'"(annotations|completions)"\s*:\s*\[|"lead_time"\s*:', text)
    return bool(has_marks and re.match(r"\s*[\[{]", text))


def _read(path: Path, surroundings: Surroundings) -> Iterator[Finding]:
    tasks = parse_json(text_of(path))
    for number, task in enumerate(tasks if isinstance(tasks, list) else [tasks], 1):
        where = f"task {task.get('id', number) if isinstance(task, dict) else number}"
        yield from guarded(where, _task(where, task, surroundings.frame_rate))


def _task(where: str, given: object, frame_rate: float | None) -> Iterator[Finding]:
    try:
        task = _Task.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            f"not a task of Label Studio's full JSON export "
            f"({'.'.join(map(str, fault['loc']))}: {fault['msg']})"
        ) from error
    data = {folded(name): cell_of(value) for name, value in task.data.items()}
    if not task.annotations:
        yield LeftOut("tasks that nobody has annotated")
    for annotation in task.annotations:
        shapes = [r for r in annotation.result or () if SHAPE_KEYS & set(r.value.model_extra or ())]
        hands = [r.value for r in shapes if any(map(is_hand, r.value.rectanglelabels))]
        if len(shapes) > len(hands) and not annotation.was_cancelled:
            yield Unplaced(where, NO_BOXES)
        if annotation.was_cancelled or annotation.last_action == "rejected":
            yield LeftOut("cancelled or rejected annotations")
            continue
        if not annotation.result:
            yield LeftOut("empty annotations")
        chosen: dict[tuple[Span, str], list[str]] = defaultdict(list)
        for result in (r for r in annotation.result or () if r not in shapes):
            value = result.value
            labels = [*value.choices, *value.labels, *value.timelinelabels]
            labels += [branch[-1] for branch in value.taxonomy if branch]
            if not labels:
                yield LeftOut("results with no label, such as comments")
            else:
                for span in _spans(value, data, frame_rate):
                    chosen[span, result.from_name] += map(cell_of, labels)
        choices = [
            (span, Choice((question,) if question else (), tuple(dict.fromkeys(labels))))
            for (span, question), labels in chosen.items()
        ]
        if hands:
            choices.append((_spans(_Value(), data, None)[0], choice_of(map(_box, hands), 100, 100)))
        for span, choice in choices:
            yield Answer(
                where,
                tuple(Place(name, span) for name in _names(data)),
                choice,
                annotator=_annotator(annotation.completed_by),
                uploader=data.get("uploader", ""),
            )


def _box(value: _Value) -> tuple[list[float], str]:
    given = value.model_extra or {}
    try:
        left, top, width, height = (float(given[key]) for key in ("x", "y", "width", "height"))
    except (KeyError, TypeError, ValueError):
        raise InputError("a box needs x, y, width and height") from None
    if given.get("rotation"):
        raise InputError(ROTATED)
    return [left, top, left + width, top + height], " ".join(value.rectanglelabels)


def _spans(value: _Value, data: Mapping[str, str], frame_rate: float | None) -> list[Span]:
    frames = [(part.start - 1, part.end) for part in value.ranges]
    if frames and frame_rate:
        return [
            Span((to_us(first / frame_rate), to_us(stop / frame_rate))) for first, stop in frames
        ]
    if frames:
        return [Span(frames=numbers) for numbers in frames]
    if value.start is not None or value.end is not None:
        return [span_between(cell_of(value.start), cell_of(value.end))]
    return [span_between(first_of(data, START), first_of(data, END))]


def _names(data: Mapping[str, str]) -> list[str]:
    media = {cell for cell in data.values() if names_media(cell)}
    name = first_of(data, ("video", "video_url", "image", *SOURCE))
    if len(media) == 1 and name not in media:
        [name] = media
    if not name:
        raise InputError("its data names no single video or image")
    if served := re.search(r"/data/local-files/\?d=(.+)", name):
        name = f"/{unquote(served[1])}"
    elif name.startswith("/data/"):
        name = unquote(name)
    # An upload gets eight random digits before its name.
    uploaded = re.search(r"/data/upload/(?:\d+/)?[0-9a-f]{8}-([^/]+)$", name)
    return [
        name,
        *([unquote(uploaded[1])] if uploaded else []),
        *filter(None, [data.get("clipid")]),
    ]


def _annotator(user: object) -> str:
    """By number where there is one: exports differ in whether they tell more."""
    if isinstance(user, dict):
        user = user.get("id") or user.get("email")
    return re.sub(r"^(\d+)(\.0)?$", r"label-studio-\1", cell_of(user))


FORMAT = Format(_recognises, _read)
