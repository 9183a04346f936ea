"""Fits the shipped `hands` head, to frames with boxes and to frames with hands' centres."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from vlogmine_core.boxes import in_slots, without_bars
from vlogmine_core.features import Floats
from vlogmine_trainer.defaults import examples
from vlogmine_trainer.defaults.augmentation import altered, closer
from vlogmine_trainer.defaults.examples import Example, Hand, Sampler, read_records, read_rows
from vlogmine_trainer.defaults.folds import VLOG_WEIGHT, Encoded
from vlogmine_trainer.fitting.descent import SEED, fit
from vlogmine_trainer.fitting.prompts import DATA, Prompts, blank
from vlogmine_trainer.fitting.table import Table
from vlogmine_trainer.heads.hands import Hands

EMPTY_WEIGHT, CENTRES_WEIGHT = 0.3, 0.5  # of a frame with no hand, and of one without boxes


def hand_frames(
    data: Path, checkouts: Path, sampler: Sampler, others: Sequence[Example]
) -> list[Example]:
    """`others` add the frames that nobody has boxed."""
    boxed = [
        *examples.hand_examples(data / "hands", sampler, stride=1),
        *_model_labelled(data, checkouts, sampler),
        *_gloves(checkouts, sampler),
    ]
    pictures = {example.sample.jpeg for example in boxed}
    return boxed + [e for e in others if e.hands is not None and e.sample.jpeg not in pictures]


def with_copies(frames: Sequence[Example]) -> list[Example]:
    boxed = [example for example in frames if _is_boxed(example)]
    return [*frames, *map(closer, boxed), *map(altered, boxed)]


def targets_of(example: Example) -> Floats:
    rows = (
        (*hand.box, 1, np.nan if hand.touching is None else hand.touching)
        for hand in example.hands or ()
    )
    return np.asarray(in_slots(rows), np.float32)


def fit_hands(encoded: Encoded) -> Hands:
    torch.manual_seed(SEED)
    frames = Counter(example.shot for example in encoded)
    weights = [
        frames[e.shot] ** -0.4
        * (VLOG_WEIGHT if e.source == "vlogs" else 1)
        * (1 if _is_boxed(e) else CENTRES_WEIGHT if e.hands else EMPTY_WEIGHT)
        for e in encoded
    ]
    targets = torch.from_numpy(np.stack([targets_of(example) for example in encoded]))
    return fit(Hands(Prompts(blank)), Table([*encoded.values()], targets, torch.tensor(weights)))


def _is_boxed(example: Example) -> bool:
    return any(hand.width for hand in example.hands or ())


def _model_labelled(data: Path, checkouts: Path, sampler: Sampler) -> Iterator[Example]:
    groups = {
        f"{folder}/{video['file']}": video["group"]
        for folder in ("vlogs", "clips")
        for video in read_records(data / folder / "labels.jsonl")
    }
    for row in read_rows(DATA / "boxes" / "development.csv"):
        file, sample = row["file"], sampler(data / row["file"])[int(row["sample"])]
        hands, is_vlog = _hands(row["hands"]), file.startswith("vlogs/")
        yield Example(sample, "vlogs" if is_vlog else "clips", groups[file], file, {}, hands)
    groups = {str(path): row["group"] for path, row in examples.listed_files()}
    for row in read_rows(DATA / "boxes" / "listed.csv"):
        if (path := checkouts / (file := row["file"])).exists():
            sample = sampler(path)[int(row["sample"])]
            yield Example(sample, "listed", groups[file], file, {}, _hands(row["hands"]))


def _gloves(checkouts: Path, sampler: Sampler) -> Iterator[Example]:
    """Their publishers' labels lie beside them, in YOLO's form: a box or an outline a line."""
    for row in read_rows(DATA / "boxes" / "gloves.csv"):
        if (path := checkouts / examples.checkout_path(row)).exists():
            [sample], boxes = sampler(path), []
            labels = path.parents[1] / "labels" / f"{path.stem}.txt"
            for line in labels.read_text("utf-8").splitlines():
                points = np.array(line.split()[1:], float).reshape(-1, 2)
                if len(points) == 2:
                    points = points[0] + points[1] * [[-0.5], [0.5]]
                boxes.append([*points.min(axis=0), *points.max(axis=0)])
            hands = tuple(map(Hand.within, without_bars(np.array(boxes), sample.bars)))
            yield Example(sample, "gloves", row["group"], row["group"], {}, hands)


def _hands(cell: str) -> tuple[Hand, ...]:
    """Each is left:top:right:bottom:contact, with the sides in thousandths."""
    rows = ([*map(int, hand.split(":"))] for hand in cell.split("|") if cell != "none")
    return tuple(Hand.within(np.divide(row[:4], 1000), bool(row[4])) for row in rows)
