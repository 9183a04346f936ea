"""The VLOG release: a folder of files whose rows are those of manifest.txt."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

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
    guarded,
    whole_number,
)
from vlogmine_core import vocabulary
from vlogmine_core.errors import InputError
from vlogmine_core.identity import split_of
from vlogmine_core.tables import read_lines

ANNOTATOR = "vlog"  # the release holds its workers' consensus, not their answers
SPLITS = {0: "test", 1: "train", 2: "train", 3: "validation"}
# fmt: off
HAND_STATES = (
    "multiple_people", "hands_hidden", "inconclusive", "no_person", "one_hand_free",
    "one_hand_touching", "two_hands_free", "two_hands_one_touching", "two_hands_touching",
)
# fmt: on
SINGLE_CLASSES = (
    ("scene", "scene_category", "category_label.txt", vocabulary.SCENES),
    ("distance", "scene_proxemic", "proxemic_label.txt", vocabulary.DISTANCES),
)


@dataclass(frozen=True)
class _Clip:
    folder: str  # v_ID/016
    uploader: str
    link: tuple[str, int, int] | None  # the whole video's URL, and the first and last frame there
    by_people: str  # in our own exports, the tasks that are not model-labelled

    def places(self, frame: int | None = None) -> tuple[Place, ...]:
        """The released clip, else its part of the whole video, else its frames."""
        span = Span() if frame is None else Span(frames=(frame, frame))
        places = [Place(f"{self.folder}/clip", span, whole_name=True)]
        if self.link:
            url, first, last = self.link
            part = (first, last + 1) if frame is None else (first + frame, first + frame)
            video = self.folder.partition("/")[0]
            names = url, video, video.removeprefix("v_")
            places += [Place(name, Span(frames=part), whole_name=True) for name in names]
        return (*places, Place(self.folder, span, whole_name=True))

    def answer(self, where: str, choice: Choice, places: tuple[Place, ...] = ()) -> Answer:
        original = self.folder.partition("/")[0]
        by_model = bool(self.by_people) and choice.question[0] not in self.by_people.split(",")
        places = places or self.places()
        return Answer(where, places, choice, ANNOTATOR, self.uploader, original, by_model)


def _folder(path: Path) -> Path:
    if path.name == "manifest.txt":
        return path.parent
    return path / "meta" if (path / "meta" / "manifest.txt").exists() else path


def _read(path: Path, _: Surroundings) -> Iterator[Finding]:
    root = _folder(path)
    clips = _clips(root)
    if (objects := _matrix(root, "hand_object", len(clips))) is not None:
        names = _names(root, "hand_object", "hand_object_labels.txt", vocabulary.OBJECTS)
        if objects.shape[1] != len(names):
            raise InputError(f"hand_object.npy has {objects.shape[1]} columns, not {len(names)}")
        for number, (clip, row) in enumerate(zip(clips, objects.tolist(), strict=True), 1):
            chosen = tuple(name for name, value in zip(names, row, strict=True) if value > 0)
            denied = tuple(name for name, value in zip(names, row, strict=True) if value < 0)
            unsure = () if chosen or denied else ("inconclusive",)
            yield clip.answer(
                f"clip {number}", Choice(("objects",), chosen + unsure, denied, chosen)
            )
    for task, stem, names_file, classes in SINGLE_CLASSES:
        if (labels := _matrix(root, stem, len(clips))) is not None:
            names = _names(root, stem, names_file, classes)
            for number, (clip, label) in enumerate(
                zip(clips, labels[:, 0].tolist(), strict=True), 1
            ):
                if not label >= 0:
                    yield LeftOut(f"clips without a {task} label")
                    continue
                name = names[int(label)] if label < len(names) else str(label)
                yield clip.answer(f"clip {number}", Choice((task,), (name,)))
    by_folder = {clip.folder: clip for clip in clips}
    for number, line in enumerate(_lines(root, "hand_state", "hand_state.txt"), 1):
        where = f"hand_state.txt, row {number}"
        yield from guarded(where, _hand_state(where, line, by_folder))
    if _lines(root, "hand_detect", "hand_box_labels.txt"):
        yield Unplaced("hand_box_labels.txt", "VLOG's hand boxes are not read")


def _clips(root: Path) -> list[_Clip]:
    folders = [
        "/".join(line.strip("/").split("/")[-2:]) for line in _lines(root, "", "manifest.txt")
    ]
    if not folders:
        raise InputError("its manifest.txt is missing or empty")

    def column(name: str) -> list[str]:
        lines = _lines(root, "", name) or [""] * len(folders)
        if len(lines) != len(folders):
            raise InputError(f"{name} has {len(lines)} rows, and manifest.txt {len(folders)}")
        return lines

    uploaders: dict[str, str] = {"": ""}
    clips = []
    columns = map(column, ("uploaderId.txt", "splitId.txt", "youtube_links.txt", "by_people.txt"))
    for folder, uploader, split, link, by_people in zip(folders, *columns, strict=True):
        if uploader not in uploaders:
            uploaders[uploader] = _name_in_split(uploader, split)
        found = re.fullmatch(r"(\S+)\s+(\d{1,9})\s+(\d{1,9})", link)
        part = (found[1], int(found[2]), int(found[3])) if found else None
        clips.append(_Clip(folder, uploaders[uploader], part, by_people))
    return clips


def _name_in_split(uploader: str, split: str) -> str:
    """Our split is a hash of the uploader's name, so a suffix can make it the release's."""
    wanted = SPLITS.get(whole_number(split)) if split else None
    names = (f"vlog-{uploader}.{suffix}" for suffix in count())
    return next(name for name in names if wanted in (None, split_of(name)))


def _hand_state(where: str, line: str, clips: dict[str, _Clip]) -> Iterator[Answer]:
    found = re.fullmatch(r"(?:\S*/)?(([^/\s]+/[^/\s]+)/([^/\s]+))\s+\S+\s+([0-8])", line)
    if not found:
        raise InputError("not a row of an image, a phase and a state from 0 to 8")
    image, folder, name, state = found.groups()
    if folder not in clips:
        raise InputError(f"its clip {folder} is not in manifest.txt")
    places: tuple[Place, ...] = (Place(image, whole_name=True),)
    if frame := re.search(r"(\d{1,9})\.\w+$", name):  # as FFmpeg counts, from 1
        places += clips[folder].places(max(0, int(frame[1]) - 1))[:-1]
    yield clips[folder].answer(where, Choice(("hand_states",), (HAND_STATES[int(state)],)), places)


def _file(root: Path, folder: str, *names: str) -> Path | None:
    paths = (parent / name for name in names for parent in (root / folder, root))
    return next((path for path in paths if path.is_file()), None)


def _lines(root: Path, folder: str, name: str) -> list[str]:
    path = _file(root, folder, name)
    return [line.strip() for line in read_lines(path) if line.strip()] if path else []


def _names(root: Path, folder: str, name: str, usual: Sequence[str]) -> Sequence[str]:
    return _lines(root, folder, name) or usual


def _matrix(root: Path, stem: str, rows: int) -> NDArray[Any] | None:
    if not (path := _file(root, stem, f"{stem}_full.npy", f"{stem}.npy")):
        return None
    try:
        matrix = np.asarray(np.load(path, allow_pickle=False), float)
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"{path.name} is not a NumPy array of numbers") from error
    if matrix.shape[:1] != (rows,) or not matrix.size:
        raise InputError(f"{path.name} has the shape {matrix.shape}, and manifest.txt {rows} rows")
    return matrix.reshape(rows, -1)


FORMAT = Format(lambda path: (_folder(path) / "manifest.txt").exists(), _read)
