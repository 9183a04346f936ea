"""Out-of-fold figures for the hands: boxes, counts, the paper's linear probe, and forecasts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from vlogmine_core.boxes import in_slots
from vlogmine_core.features import GRID_SIDE, PATCH_STEP, PATCH_WIDTH
from vlogmine_core.records import Record
from vlogmine_core.vocabulary import HAND_COUNTS
from vlogmine_trainer.defaults.boxed import targets_of
from vlogmine_trainer.defaults.examples import Example, read_records
from vlogmine_trainer.defaults.folds import Encoded, FittedModels
from vlogmine_trainer.evaluation.boxes import average_precision
from vlogmine_trainer.fitting.descent import predict
from vlogmine_trainer.labels.stretches import Stretch
from vlogmine_trainer.training.forecasting import KINDS, Futures, forecaster

MASK_SIDE = 112
PROBE_SIZES = (10, 100, None)


def box_figures(frames: Iterable[Example], label: Callable[[Example], Record]) -> Record:
    """AP of the hands that a record lists, so with no guess below a half."""
    sets: dict[str, list[Example]] = {}
    for frame in frames:
        if frame.source == "hands":
            sets.setdefault("public", []).append(frame)
            sets.setdefault("something_else" if frame.group.isdecimal() else "egohands", []).append(
                frame
            )
        elif frame.source in ("vlogs", "gloves") and all(hand.width for hand in frame.hands or ()):
            sets.setdefault(frame.source, []).append(frame)
    found = {
        frame: in_slots(
            [*hand["box"], hand["score"], 0] for hand in label(frame)["hand_states"][0]["hands"]
        )
        for frame in {frame for own in sets.values() for frame in own}
    }

    def measured(own: Sequence[Example]) -> Record:
        truth, guesses = np.stack([*map(targets_of, own)]), np.stack([found[e] for e in own])
        [precision] = average_precision(truth, guesses, np.ones((len(own), 1)))
        return {"ap": round(precision, 3), "of": len(own)}

    return {name: measured(own) for name, own in sets.items()}


def count_figures(folder: Path, records: Iterable[Record]) -> Record:
    """Over the labelled frames of kept clips; a frame with several people has no known count."""
    videos = {video["file"]: video for video in read_records(folder / "labels.jsonl")}
    right = [
        np.equal(HAND_COUNTS[label["state"]], (len(hands), sum(hand["contact"] for hand in hands)))
        for clip in records
        if clip["kept"]
        for label in videos[clip["source"]]["hand_states"]
        if clip["start_seconds"] <= label["seconds"] < clip["end_seconds"]
        and label["state"] in HAND_COUNTS
        for hands in [
            min(clip["hand_states"], key=lambda at: abs(at["seconds"] - label["seconds"]))["hands"]
        ]
    ]
    hands, touching = np.mean(right, axis=0).round(3).tolist()
    return {"hands": hands, "touching": touching, "of": len(right)}


def probe(encoded: Encoded, folds: Mapping[str, int]) -> Record:
    """Section 7.2: the IoU of one linear layer's hand pixels, with boxes standing in for masks."""
    chance, overlaps = np.random.default_rng(0), {}
    for size in PROBE_SIZES:
        shared = either = 0
        for fold in sorted({folds[example.group] for example in encoded}):
            seen = [example for example in encoded if folds[example.group] != fold]
            seen = [seen[at] for at in chance.permutation(len(seen))[:size]]
            model = LogisticRegression(C=0.1, max_iter=50).fit(
                np.vstack([_cells(encoded, example) for example in seen]),
                np.hstack([_mask(example, GRID_SIDE).ravel() for example in seen]),
            )
            for example in (each for each in encoded if folds[each.group] == fold):
                cells = model.predict_proba(_cells(encoded, example))[:, 1].reshape(GRID_SIDE, -1)
                called, true = cv2.resize(cells, (MASK_SIDE,) * 2) > 0.5, _mask(example, MASK_SIDE)
                shared, either = shared + (called & true).sum(), either + (called | true).sum()
        overlaps[str(size or "all")] = round(shared / either, 3)
    return overlaps


def forecast_figures(
    stretches: Sequence[Stretch], folds: Mapping[str, int], held_out: Sequence[FittedModels]
) -> Record:
    """A stretch's uploader is its group. The heads for the present have not seen it either."""
    figures = {}
    for name, kind in KINDS.items():
        parts, predicted = [], []
        for fold, models in enumerate(held_out):
            seen, unseen = (
                Futures.of(
                    name, (s for s in stretches if (folds[s.uploader] == fold) == held), models
                )
                for held in (False, True)
            )
            if seen and unseen:
                head = seen.fit(forecaster(name, models.heads[kind.of.name]))
                parts.append(unseen)
                predicted.append(predict(head, unseen.frames))
        futures, answers = Futures.joined(parts), np.concatenate(predicted)
        figures[name] = futures.describe("out-of-fold", answers)
        figures[name]["wins"] = futures.rule(answers, None).won
    return figures


def _cells(encoded: Encoded, example: Example) -> np.ndarray:
    return encoded[example].patches.reshape(-1, PATCH_WIDTH) * np.float32(PATCH_STEP)


def _mask(example: Example, side: int) -> np.ndarray:
    mask = np.zeros((side, side), bool)
    for hand in example.hands or ():
        left, top, right, bottom = np.rint(np.multiply(hand.box, side)).astype(int).clip(min=0)
        mask[top:bottom, left:right] = True
    return mask
