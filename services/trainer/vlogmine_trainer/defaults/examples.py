"""Labelled frames, read from the development data and from the lists in data/frames."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from operator import truediv
from pathlib import Path
from typing import Literal, NamedTuple, Self

from vlogmine_core.records import Record
from vlogmine_core.stored_pb2 import Sample
from vlogmine_core.times import to_seconds
from vlogmine_core.video.samples import spread
from vlogmine_trainer.fitting.prompts import DATA

Sampler = Callable[[Path], list[Sample]]

LABEL_REACH_SECONDS = 0.2  # between a frame with a hand state and the sample that takes it
FRAMES_A_CLIP = 4
HANDS_STRIDE = 2  # neighbouring frames of that set are near-duplicates
VIEWS = {"ego": "first_person", "third": "third_person"}
ANSWERS = {"yes": True, "no": False, "": None}
NO_HANDS = ("no_person", "hands_hidden")


class Hand(NamedTuple):
    x: float  # of its centre, from 0 to 1
    y: float
    touching: bool | None
    width: float = 0.0  # where only its centre is known
    height: float = 0.0

    @classmethod
    def within(cls, box: Iterable[float], touching: bool | None = None) -> Self:
        left, top, right, bottom = box
        return cls((left + right) / 2, (top + bottom) / 2, touching, right - left, bottom - top)

    @property
    def box(self) -> tuple[float, float, float, float]:
        across, down = self.width / 2, self.height / 2
        return self.x - across, self.y - down, self.x + across, self.y + down


@dataclass(frozen=True, eq=False)
class Example:
    """One frame and what is known of it."""

    sample: Sample
    source: Literal["vlogs", "clips", "hands", "listed", "gloves"]
    group: str  # frames that look alike; a group is never on both sides of a split
    shot: str
    answers: Mapping[str, tuple[str, ...]]  # the true classes, for each task that has an answer
    hands: tuple[Hand, ...] | None = None


def read_records(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


def vlog_examples(folder: Path, sampler: Sampler) -> Iterator[Example]:
    places = {(r["file"], int(r["sample"])): r["hands"] for r in read_rows(DATA / "vlog_hands.csv")}
    for video in read_records(folder / "labels.jsonl"):
        for index, sample in enumerate(sampler(folder / video["file"])):
            seconds = to_seconds(sample.time_us)
            shot = [shot for shot in video["shots"] if shot["start_seconds"] <= seconds][-1]
            near = (
                label["state"]
                for label in video["hand_states"]
                if abs(label["seconds"] - seconds) < LABEL_REACH_SECONDS
            )
            state = next(near, None)
            answers = _answers(
                _frame_interaction(shot["interaction"], state),
                objects="|".join(shot["objects"]) or "none",
                verbs="|".join(shot["verbs"] or ()),
                hand_states=state,
                scene=shot["scene"],
                view="third_person" if shot["camera"] == "static" else None,  # not worn or held
            )
            hands = _hands("none" if state in NO_HANDS else places.get((video["file"], index), ""))
            name = f"{video['file']}@{shot['start_seconds']}"
            yield Example(sample, "vlogs", video["group"], name, answers, hands)


def clip_examples(folder: Path, sampler: Sampler) -> Iterator[Example]:
    for clip in read_records(folder / "labels.jsonl"):
        answers = _answers(clip["interaction"], view=VIEWS[clip["view"]])
        for sample in spread(sampler(folder / clip["file"]), FRAMES_A_CLIP):
            yield Example(sample, "clips", clip["group"], clip["file"], answers)


def hand_examples(folder: Path, sampler: Sampler, stride: int = HANDS_STRIDE) -> Iterator[Example]:
    """EgoHands is filmed from the head. In Something-Else people film their own hand at work."""
    for frame in read_records(folder / "labels.jsonl")[::stride]:
        [sample] = sampler(folder / frame["file"])
        sides = [frame["width"], frame["height"]] * 2
        hands = tuple(Hand.within(map(truediv, box, sides)) for box in frame["hands_xyxy"])
        at_work = bool(hands) and not frame["file"].startswith("egohands/")
        answers = _answers(at_work or None, view="first_person" if hands else None)
        yield Example(sample, "hands", frame["group"], frame["group"], answers, hands)


def listed_files() -> list[tuple[Path, dict[str, str]]]:
    """Each listed frame's row, with its file's place in a folder of checkouts."""
    rows = (row for path in sorted(DATA.glob("frames/*.csv")) for row in read_rows(path))
    return [(checkout_path(row), row) for row in rows]


def checkout_path(row: Mapping[str, str]) -> Path:
    return Path(row["repo"].replace("/", "+"), row["path"])


def listed_examples(folder: Path, sampler: Sampler) -> Iterator[Example]:
    """Those whose files are there."""
    for path, row in listed_files():
        if (folder / path).exists():
            sample = sampler(folder / path)[int(row["sample"])]
            tasks = {task: row[task] for task in ("objects", "verbs", "scene", "view", "distance")}
            answers = _answers(ANSWERS[row["interaction"]], hand_states=row["hand_state"], **tasks)
            yield Example(sample, "listed", row["group"], str(path), answers, _hands(row["hands"]))


def read_rows(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        yield from csv.DictReader(file)


def _answers(interaction: bool | None, **cells: str | None) -> dict[str, tuple[str, ...]]:
    """A cell joins its classes by |. It is empty where they are unknown, and `none` for none."""
    answers = {
        task: () if cell == "none" else tuple(cell.split("|"))
        for task, cell in cells.items()
        if cell and (interaction or task not in ("objects", "verbs"))
    }
    if interaction is not None:
        answers["interaction"] = ("interaction",) * interaction
    return answers


def _hands(cell: str) -> tuple[Hand, ...] | None:
    if cell in ("", "none"):
        return () if cell else None
    places = (map(int, hand.split(":")) for hand in cell.split("|"))
    return tuple(Hand(x / 100, y / 100, bool(touching)) for x, y, touching in places)


def _frame_interaction(in_shot: bool | None, hand_state: str | None) -> bool | None:
    """A shot with an interaction does not show it in every frame."""
    if in_shot and hand_state == "no_person":
        return False
    if in_shot and hand_state in ("hands_hidden", "one_hand_free", "two_hands_free"):
        return None
    return in_shot
