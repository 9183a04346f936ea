"""A clip's hands over time, from the dense pass if it ran, else from the samples."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from vlogmine_core.records import Record

Span = tuple[float, float]
SAMPLE_SECONDS = 1.0


@dataclass(frozen=True)
class Followed:
    number: int
    points: list[Record]  # each with seconds, box and contact
    step: float  # the usual time between points
    seen: list[Span]
    contacts: list[Span]


def hands_of(clip: Record) -> list[Followed]:
    if clip["tracks"] is not None:
        return [_dense(track, clip) for track in clip["tracks"]]
    points: dict[int, list[Record]] = defaultdict(list)
    for sample in clip["hand_states"]:
        for place, hand in enumerate(sample["hands"], 1):
            points[hand["track"] or place].append({**hand, "seconds": sample["seconds"]})
    return [
        Followed(
            number,
            own,
            SAMPLE_SECONDS,
            _spans(own, SAMPLE_SECONDS, clip),
            _spans((point for point in own if point["contact"]), SAMPLE_SECONDS, clip),
        )
        for number, own in sorted(points.items())
    ]


def _dense(track: Record, clip: Record) -> Followed:
    points = track["points"]
    step = median([b["seconds"] - a["seconds"] for a, b in pairwise(points)] or [1 / clip["fps"]])
    contacts = [(span["start_seconds"], span["end_seconds"]) for span in track["contacts"]]
    points = [
        {**point, "contact": any(start <= point["seconds"] < end for start, end in contacts)}
        for point in points  # so that the boxes agree with the timeline
    ]
    return Followed(track["track"], points, step, _spans(points, step, clip), contacts)


def _spans(points: Iterable[Record], step: float, clip: Record) -> list[Span]:
    spans: list[Span] = []
    for point in points:
        start, end = point["seconds"] - step / 2, point["seconds"] + step / 2
        if start - clip["start_seconds"] < step / 2:  # a clip need not start on a whole second
            start = clip["start_seconds"]
        if clip["end_seconds"] - end < step / 2:
            end = clip["end_seconds"]
        if spans and start - spans[-1][1] < step / 2:  # no point is missing between them
            start = spans.pop()[0]
        spans.append((start, end))
    return spans
