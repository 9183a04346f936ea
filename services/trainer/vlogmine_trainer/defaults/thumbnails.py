"""Fits and cross-validates the thumbnail gate, on frames that stand in for thumbnails."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import fmean

from vlogmine_core.features import FrameFeatures, summarise
from vlogmine_core.models import Models
from vlogmine_core.records import Record
from vlogmine_core.stored_pb2 import Sample
from vlogmine_core.video.samples import spread
from vlogmine_trainer.defaults.examples import Example, Sampler, read_records
from vlogmine_trainer.defaults.folds import FOLDS, Encoded, fit_head
from vlogmine_trainer.fitting.descent import predict
from vlogmine_trainer.fitting.prompts import Prompts

THUMBNAILS = 4
MIN_SHOT_SECONDS = 2.0


def thumbnail_examples(
    data: Path, sampler: Sampler, unseen: Mapping[str, Models]
) -> dict[Example, FrameFeatures]:
    """A summary for each video, with scores from a clip filter that never saw its group."""
    encoded = {}
    for path, group, relevant in _videos(data):
        frames = unseen[group].encode(spread(sampler(path), THUMBNAILS))
        answers = {"thumbnails": ("relevant",) * relevant}
        example = Example(Sample(), "clips", group, str(path), answers)
        encoded[example] = summarise(frames, unseen[group].predict("interaction", frames))
    return encoded


def cross_validate(
    encoded: Encoded, folds: Mapping[str, int], prompts: Prompts, threshold: float
) -> Record:
    scores: dict[bool, list[float]] = {True: [], False: []}
    for fold in range(FOLDS):
        seen = {e: summary for e, summary in encoded.items() if folds[e.group] != fold}
        head = fit_head("thumbnails", seen, prompts)
        for example in encoded.keys() - seen.keys():
            scores[bool(example.answers["thumbnails"])] += [
                predict(head, [encoded[example]]).item()
            ]
    right = {
        "thumbnails_with_interaction_kept": [score >= threshold for score in scores[True]],
        "thumbnails_without_rejected": [score < threshold for score in scores[False]],
    }
    return {name: {"share": round(fmean(each), 3), "of": len(each)} for name, each in right.items()}


def _videos(data: Path) -> Iterator[tuple[Path, str, bool]]:
    for video in read_records(data / "vlogs/labels.jsonl"):
        relevant = any(
            shot["interaction"] and shot["end_seconds"] - shot["start_seconds"] >= MIN_SHOT_SECONDS
            for shot in video["shots"]
        )
        yield data / "vlogs" / video["file"], video["group"], relevant
    for clip in read_records(data / "clips/labels.jsonl"):
        yield data / "clips" / clip["file"], clip["group"], clip["interaction"]
