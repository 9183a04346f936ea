"""Follows each hand through a clip, and times its contact."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from math import hypot
from statistics import fmean, median

import numpy as np

from vlogmine_classifier.clip_frames import smooth
from vlogmine_classifier.hands import Sighting
from vlogmine_core.records import TOUCHING
from vlogmine_core.stored_pb2 import Contact, Hand, HandFigures, Track, TrackPoint
from vlogmine_core.times import SECOND, to_seconds

MEMORY_US = 3 * SECOND  # a hand that is gone for longer comes back as a new one
REACH, SPEED = 0.15, 0.35  # how far a hand may be from where it was: at once, and a second more
STALE = 0.1  # the distance that a second of absence counts for
EDGE = 0.015  # a box that ends this near the picture's edge is cut by it


def follow(sightings: Sequence[Sighting]) -> None:
    """Gives each hand its track's number."""
    last: dict[int, tuple[int, Hand]] = {}
    started = 0
    for sample, _ in sightings:
        last = {n: seen for n, seen in last.items() if sample.time_us - seen[0] <= MEMORY_US}
        pairs = []
        for number, (time_us, earlier) in last.items():
            seconds = to_seconds(sample.time_us - time_us)
            for index, hand in enumerate(sample.hands):
                apart = _distance(earlier, hand)
                # Once both hands are known, a far one is likelier a quick one than a third.
                if len(last) >= 2 or apart <= REACH + SPEED * seconds:
                    pairs.append((apart + STALE * seconds, number, index))
        for _, number, index in sorted(pairs):
            if not sample.hands[index].track and all(h.track != number for h in sample.hands):
                sample.hands[index].track = number
        for hand in sample.hands:
            if not hand.track:
                hand.track = started = started + 1
            last[hand.track] = sample.time_us, hand


def tracks_of(sightings: Sequence[Sighting], start_us: int, end_us: int) -> Iterator[Track]:
    """Steadies each hand's contact over time, in the sightings too."""
    times = [sample.time_us for sample, _ in sightings]
    edges = [start_us, *((a + b) // 2 for a, b in pairwise(times)), end_us]
    seen: dict[int, dict[int, Hand]] = defaultdict(dict)
    for index, (sample, _) in enumerate(sightings):
        for hand in sample.hands:
            seen[hand.track][index] = hand
    for number, hands in sorted(seen.items()):
        track = Track(number=number)
        steady = smooth(np.array([hand.contact for hand in hands.values()], np.float32))
        for (index, hand), contact in zip(hands.items(), steady.tolist(), strict=True):
            hand.contact = contact
            track.points.append(TrackPoint(time_us=times[index], hand=hand))
        touching = {index for index, hand in hands.items() if hand.contact >= TOUCHING}
        # A hand that is missed for one frame has not let go.
        touching |= {at + 1 for at in touching if at + 2 in touching and at + 1 not in hands}
        for is_touching, run in groupby(range(len(times)), touching.__contains__):
            if is_touching and (places := list(run)):
                track.contacts.append(
                    Contact(start_us=edges[places[0]], end_us=edges[places[-1] + 1])
                )
        yield track


def figures_of(sightings: Sequence[Sighting]) -> HandFigures:
    figures = HandFigures(visible_share=fmean(bool(sample.hands) for sample, _ in sightings))
    if seen := [(hand, bars) for sample, bars in sightings for hand in sample.hands]:
        figures.size = median((h.right - h.left) * (h.bottom - h.top) for h, _ in seen)
        figures.cut_share = fmean(
            min(h.left, 1 - h.right) < bars.across + EDGE
            or min(h.top, 1 - h.bottom) < bars.down + EDGE
            for h, bars in seen
        )
    return figures


def _distance(a: Hand, b: Hand) -> float:
    return hypot(a.left + a.right - b.left - b.right, a.top + a.bottom - b.top - b.bottom) / 2
