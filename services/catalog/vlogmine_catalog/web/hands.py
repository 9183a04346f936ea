"""A clip's hands over time, from the dense pass if it ran, else from the samples."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from statistics import median

from vlogmine_core.records import Record

Span = tuple[float, float]
SAMPLE_SECONDS = 1.0
DENSE_SECONDS = 0.2


@dataclass(frozen=True)
class Followed:
    number: int
    points: list[Record]  # each with seconds, box and contact
    step: float  # the usual time between points
    seen: list[Span]
    contacts: list[Span]


def hands_of(clip: Record) -> list[Followed]:
    # People's boxes stand in the samples only.
    if clip["tracks"] is not None and "hands" not in clip["by_people"]:
        return _tracked(clip)
    samples = clip["hand_states"]
    last_track = max((hand["track"] for each in samples for hand in each["hands"]), default=0)
    points: dict[int, list[Record]] = defaultdict(list)
    for sample in samples:
        spare = count(last_track + 1)  # a drawn box that no model found has no track
        for hand in sample["hands"]:
            points[hand["track"] or next(spare)].append({**hand, "seconds": sample["seconds"]})
    cells = _cells([sample["seconds"] for sample in samples], SAMPLE_SECONDS, clip)
    return [
        Followed(
            number,
            own,
            SAMPLE_SECONDS,
            _spans(own, cells),
            _spans((point for point in own if point["contact"]), cells),
        )
        for number, own in sorted(points.items())
    ]


def _tracked(clip: Record) -> list[Followed]:
    times = sorted({point["seconds"] for track in clip["tracks"] for point in track["points"]})
    step = max(DENSE_SECONDS, median([b - a for a, b in pairwise(times)] or [0]))
    cells, hands = _cells(times, step, clip), []
    for track in clip["tracks"]:
        contacts = [(span["start_seconds"], span["end_seconds"]) for span in track["contacts"]]
        points = [
            {**point, "contact": any(start <= point["seconds"] < end for start, end in contacts)}
            for point in track["points"]  # so that the boxes agree with the timeline
        ]
        hands.append(Followed(track["track"], points, step, _spans(points, cells), contacts))
    return hands


def _cells(times: Sequence[float], step: float, clip: Record) -> dict[float, Span]:
    """The time that each frame stands for: up to halfway to the next, as a contact is timed."""
    starts, ends = [time - step / 2 for time in times], [time + step / 2 for time in times]
    for at, (earlier, later) in enumerate(pairwise(times)):
        if later - earlier < 1.5 * step:  # no frame is missing between them
            ends[at] = starts[at + 1] = (earlier + later) / 2
    if times and times[0] - clip["start_seconds"] < step:
        starts[0] = clip["start_seconds"]
    if times and clip["end_seconds"] - times[-1] < step:
        ends[-1] = clip["end_seconds"]
    return dict(zip(times, zip(starts, ends, strict=True), strict=True))


def _spans(points: Iterable[Record], cells: Mapping[float, Span]) -> list[Span]:
    spans: list[Span] = []
    for point in points:
        start, end = cells[point["seconds"]]
        if spans and start <= spans[-1][1]:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans
