"""Finds out from a video's packets, without decoding, what can be copied and what to decode."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

from vlogmine_catalog.exporting.video import h264
from vlogmine_core.video.reader import VideoPacket

MIN_COPIED = 8  # fewer frames are not worth the keyframe that must follow them


class Plan(NamedTuple):
    """A clip is `head`, encoded; then the packets `copied`; then `tail`, encoded."""

    first_frame: int  # its number in the video
    head: list[int]  # frames, by their times
    copied: range = range(0)
    tail: list[int] = []  # noqa: RUF012 (never changed)


@dataclass
class PacketTable:
    """Packets are numbered in the order of decoding, which B-frames make another than of time."""

    times_us: list[int] = field(default_factory=list)
    hidden: set[int] = field(default_factory=set)  # decoded, but cut away by an edit list
    keyframes: list[int] = field(default_factory=list)
    # Keyframes after which nothing refers to what came before. None if nothing may be copied.
    fresh_starts: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        times = self.times_us
        self._numbers = {t: n for n, t in enumerate(times) if n not in self.hidden and t >= 0}
        self._shown = sorted(self._numbers)
        # Whether the packets before each number are the very frames that are shown first.
        visible = [None if n in self.hidden else t for n, t in enumerate(times)]
        latest = accumulate((-_NEVER if t is None else t for t in visible), max, initial=-_NEVER)
        earliest = accumulate(
            (_NEVER if t is None else t for t in reversed(visible)), min, initial=_NEVER
        )
        self._divides = [a < b for a, b in zip(latest, reversed(list(earliest)), strict=True)]

    def is_steady(self) -> bool:
        """Whether each frame has a time of its own, and no clock starts again."""
        edges = [*self.keyframes, len(self.times_us)]
        groups = (
            [self.times_us[n] for n in range(*pair) if n not in self.hidden]
            for pair in pairwise(edges)
        )
        times = [time for group in groups for time in sorted(group)]
        return bool(times) and all(a < b for a, b in pairwise(times))

    def plan(self, start_us: int, end_us: int) -> Plan:
        first, stop = (bisect_left(self._shown, edge) for edge in (start_us, end_us))
        times = self._shown[first:stop]
        copied = self._longest_run(times)
        if len(copied) < MIN_COPIED:
            return Plan(first, times)
        before = times.index(self.times_us[copied.start])
        return Plan(first, times[:before], copied, times[before + len(copied) :])

    def needed_for(self, times_us: list[int]) -> range:
        """The packets to decode for these frames, which follow each other."""
        numbers = [self._numbers[time] for time in times_us]
        at = bisect_right(self.keyframes, min(numbers)) - 1
        # In an open group, frames that are shown before its keyframe refer to the group before.
        while at > 0 and self.times_us[self.keyframes[at]] > times_us[0]:
            at -= 1
        return range(self.keyframes[at] if at >= 0 else 0, max(numbers) + 1)

    def _longest_run(self, times_us: list[int]) -> range:
        starts = set(self.fresh_starts)
        for time in times_us:
            first = self._numbers[time]
            if first in starts and self._divides[first] and self._divides[first + 1]:
                break
        else:
            return range(0)
        stop = first
        for number in range(first, len(self.times_us)):
            if number in self.hidden or self.times_us[number] > times_us[-1]:
                break
            if self._divides[number + 1]:
                stop = number + 1
        return range(first, stop)


_NEVER = 1 << 62


def read_table(
    packets: Iterable[VideoPacket],
    time_of: Callable[[int], int],
    until_us: int,
    sets: h264.ParameterSets | None,
) -> PacketTable | None:
    """None if the packets' times cannot be trusted. Without `sets` nothing will be copied."""
    times: list[int] = []
    hidden: set[int] = set()
    keyframes: list[int] = []
    fresh_starts: list[int] = []
    for number, packet in numbered(packets):
        if packet.pts is None:
            return None
        if packet.is_keyframe:
            if keyframes and times[keyframes[-1]] >= until_us:
                break
            keyframes.append(number)
        times.append(time_of(packet.pts))
        if packet.is_discard:
            hidden.add(number)
        if sets:
            units = list(h264.units_in_sample(memoryview(packet)))
            if _changes_sets(packet, units, sets):
                sets = None
            elif any(h264.kind_of(unit) == h264.IDR for unit in units):
                fresh_starts.append(number)
    table = PacketTable(times, hidden, keyframes, fresh_starts if sets else [])
    return table if table.is_steady() else None


def numbered(packets: Iterable[VideoPacket]) -> Iterator[tuple[int, VideoPacket]]:
    return enumerate(packet for packet in packets if packet.size)


def _changes_sets(packet: VideoPacket, units: list[memoryview], sets: h264.ParameterSets) -> bool:
    """Joined recordings do. A copy from their middle would miss the change."""
    return packet.has_sidedata("new_extradata") or any(
        h264.kind_of(unit) in (h264.SPS, h264.PPS) and bytes(unit) not in sets.units
        for unit in units
    )
