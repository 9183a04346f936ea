"""CVAT's XML 1.1, for images and for video: tags, attributes, and boxes of hands."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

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
    whole_number,
)
from vlogmine_catalog.importing.boxes import ROTATED, choice_of, is_hand
from vlogmine_catalog.importing.formats.reading import (
    NO_BOXES,
    TICKS,
    Field,
    choices_in,
    text_of,
)
from vlogmine_catalog.importing.labels import task_named
from vlogmine_core.answers.tasks import TASKS
from vlogmine_core.errors import InputError

CLASSES = {folded(name) for task in TASKS.values() for name in task.classes}


@dataclass(frozen=True)
class _Job:
    video: str
    annotator: str
    tags: tuple[str, ...]  # the labels that could be set as tags

    def at(self, first: int, stop: int) -> Place:
        if not self.video:
            raise InputError("the export does not name its video; export each task by itself")
        return Place(self.video, Span(frames=(first, stop)))


def _read(path: Path, _: Surroundings) -> Iterator[Finding]:
    try:
        root = fromstring(text_of(path).lstrip())
    except (ParseError, DefusedXmlException) as error:
        raise InputError(f"not valid XML: {error}") from error
    job = _job(root)
    for image in root.findall("image"):
        where = f"image {image.get('name')}"
        yield from guarded(where, _image(where, image, job))
    tags: dict[str, list[Element]] = defaultdict(list)
    for tag in root.findall("tag"):
        tags[tag.get("frame", "")].append(tag)
    for frame, elements in tags.items():
        yield from guarded(f"frame {frame}", _frame(frame, elements, job))
    for track in root.findall("track"):
        where = f"track {track.get('id')}"
        yield Unplaced(where, f"{NO_BOXES}: {track.get('label')!r}")
        yield from guarded(where, _track(where, track, job))


def _job(root: Element) -> _Job:
    def meta(*paths: str) -> str:
        return next(filter(None, (root.findtext(f"meta/{p}", "").strip() for p in paths)), "")

    return _Job(
        video=meta("source", "task/source"),
        annotator=meta("*/assignee/username", "*/assignee", "*/owner/username"),
        tags=tuple(
            label.findtext("name", "")
            for label in root.findall("meta/*/labels/label")
            if label.findtext("type", "any") in ("tag", "any")
        ),
    )


def _image(where: str, image: Element, job: _Job) -> Iterator[Finding]:
    name = image.get("name", "")
    places = [Place(name)]
    if job.video and (frame := re.fullmatch(r"frame_(\d+)(\.\w+)?", name)):
        places.insert(0, job.at(whole_number(frame[1]), whole_number(frame[1])))
    shapes = [element for element in image if element.tag != "tag"]
    if not len(image):
        yield LeftOut("images that nobody has annotated")
    hands = [each for each in shapes if each.tag == "box" and is_hand(each.get("label", ""))]
    for shape in (shape for shape in shapes if shape not in hands):
        yield Unplaced(where, f"{NO_BOXES}: {shape.get('label')!r}")
    if any(hand.get("rotation", "").strip("0.") for hand in hands):
        yield Unplaced(where, ROTATED)
    elif hands:
        boxes = (
            (map(hand.get, ("xtl", "ytl", "xbr", "ybr")), hand.get("label", "")) for hand in hands
        )
        choice = choice_of(boxes, image.get("width"), image.get("height"))
        yield Answer(where, tuple(places), choice, job.annotator, original=job.video)
    of_shapes = choices_in((field for s in shapes for field in _attributes(s)), incidental=True)
    for choice in (*of_shapes, *_tagged(image.findall("tag"), job)):
        yield Answer(where, tuple(places), choice, job.annotator, original=job.video)


def _frame(frame: str, tags: Iterable[Element], job: _Job) -> Iterator[Finding]:
    place = job.at(whole_number(frame), whole_number(frame))
    for choice in _tagged(tags, job):
        yield Answer(f"frame {frame}", (place,), choice, job.annotator)


def _tagged(tags: Iterable[Element], job: _Job) -> Iterator[Choice]:
    """A tag is a label, or with attributes a question that they answer."""
    labels, fields = [], []
    for tag in tags:
        label = tag.get("label", "")
        attributes = [((label, *names), value) for names, value in _attributes(tag)]
        if not attributes or (folded(label) in CLASSES and not task_named(label)):
            labels.append(label)
            yield from choices_in(attributes, incidental=True)
        else:
            fields += attributes
    if labels:
        yield Choice((), tuple(dict.fromkeys(labels)), offered=job.tags)
    yield from choices_in(fields)


def _track(where: str, track: Element, job: _Job) -> Iterator[Finding]:
    """An attribute that names a task answers it for as long as it keeps its value."""
    shapes = [shape for shape in track if shape.get("frame")]
    frames = [whole_number(shape.get("frame", "")) for shape in shapes]
    shown = [
        (frame, stop, {} if shape.get("outside") == "1" else dict(_attributes(shape)))
        for shape, frame, stop in zip(shapes, frames, [*frames[1:], None], strict=False)
    ]
    for names in dict.fromkeys(names for *_, values in shown for names in values):
        for value, group in groupby(shown, key=lambda row: row[2].get(names, "")):
            run = list(group)
            stop = run[-1][1] or run[-1][0] + 1
            for choice in choices_in([(names, value)], incidental=True):
                yield Answer(where, (job.at(run[0][0], stop),), choice, job.annotator)


def _attributes(element: Element) -> list[Field]:
    fields: list[Field] = []
    for attribute in element.findall("attribute"):
        name, value = attribute.get("name", ""), (attribute.text or "").strip()
        if value and value != "__undefined__":
            # A shape's tick box is a question of its own, such as `interaction`.
            is_own = element.tag != "tag" and value.lower() in TICKS
            fields.append(((name,), ("no", "yes")[TICKS[value.lower()]] if is_own else value))
    return fields


FORMAT = Format(lambda path: bool(re.match(r"\s*<(\?xml|annotations)", text_of(path))), _read)
