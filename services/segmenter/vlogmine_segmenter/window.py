"""Runs of thumbnails, short enough to hold in memory, and the tables measured on them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from vlogmine_core.video.grey import HEIGHT, WIDTH, halve
from vlogmine_segmenter.bars import cropped, find_crop
from vlogmine_segmenter.scan import MIN_STEP_US, Thumbnail

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

CORE = 720
MARGIN = 64  # thumbnails of context on each side: 1.8 s at the densest
CACHED = 16  # so many frames stay in the processor's cache between two steps of work
GRID = (16, 9)
COARSE = (32, 18)


@dataclass(frozen=True)
class Table:
    """A row of numbers for each of some stretches of time, in order."""

    start_us: Integers
    end_us: Integers
    values: Floats

    @classmethod
    def join(cls, tables: Sequence[Self]) -> Self:
        filled = [table for table in tables if len(table)] or tables[:1]
        return cls(
            np.concatenate([table.start_us for table in filled]),
            np.concatenate([table.end_us for table in filled]),
            np.concatenate([table.values for table in filled]),
        )

    def __len__(self) -> int:
        return len(self.end_us)

    def __getitem__(self, rows: slice | NDArray[Any]) -> Self:
        return type(self)(self.start_us[rows], self.end_us[rows], self.values[rows])

    def within(self, start_us: int, end_us: int) -> Self:
        """The rows that saw no frame outside the range."""
        first, last = np.searchsorted(self.start_us, start_us), np.searchsorted(self.end_us, end_us)
        return self[first:last]


class Window:
    """Thumbnails to measure (`core`) and their context. Step i leads from frame i - 1 to i."""

    def __init__(self, thumbnails: Sequence[Thumbnail], first: int, last: int) -> None:
        self.crop = find_crop(thumbnails)
        self.thumbnails = thumbnails = cropped(thumbnails, self.crop)
        self.core = np.arange(first, last)
        self.times_us = np.array([thumbnail.time_us for thumbnail in thumbnails], np.int64)
        self.half = np.empty((len(thumbnails), HEIGHT // 2, WIDTH // 2), np.uint8)
        for thumbnail, half in zip(thumbnails, self.half, strict=True):
            halve(thumbnail.pixels, half)
        self.quarter = halve(tall(self.half)).reshape(len(thumbnails), -1, self.half.shape[2] // 2)
        coarse = cv2.resize(
            cv2.blur(tall(self.quarter), (3, 3)), (COARSE[0], COARSE[1] * len(thumbnails))
        )
        self.tones: Floats = coarse.reshape(len(thumbnails), -1).astype(np.float32)
        # The mean change of each cell of the grid, in grey levels.
        self.cells = np.zeros((len(thumbnails), GRID[1], GRID[0]), np.float32)
        for at in range(1, len(thumbnails), CACHED):
            frames = self.half[at - 1 : at + CACHED]
            changes = cv2.absdiff(tall(frames[:-1]), tall(frames[1:]))
            self.cells[at : at + CACHED] = cell_means(changes.reshape(frames[1:].shape))
        self.change: Floats = self.cells.mean(axis=(1, 2))
        self.step_lengths_us = np.maximum(
            np.diff(self.times_us, prepend=self.times_us[0]), MIN_STEP_US
        )

    def ticks(self, period_us: int) -> Integers:
        """The core's first frame in each period."""
        return self.core[np.diff(self.times_us // period_us, prepend=-1)[self.core] > 0]

    def nearest(self, origins: Integers, offset_us: int) -> Integers:
        """The frames closest to an offset from the origins, and at least one frame away."""
        times = self.times_us
        found = np.rint(np.interp(times[origins] + offset_us, times, np.arange(len(times))))
        found = np.minimum(found, origins - 1) if offset_us < 0 else np.maximum(found, origins + 1)
        return np.clip(found, 0, len(times) - 1).astype(np.int64)

    def steps(self, indices: Integers, values: NDArray[Any]) -> Table:
        before = self.times_us[np.maximum(indices - 1, 0)]
        return Table(before, self.times_us[indices], values.astype(np.float32))


def windows(thumbnails: Iterable[Thumbnail]) -> Iterator[Window]:
    held: list[Thumbnail] = []
    first = 0
    for thumbnail in thumbnails:
        held.append(thumbnail)
        if len(held) == first + CORE + MARGIN:
            yield Window(held, first, first + CORE)
            held = held[-2 * MARGIN :]
            first = len(held) - MARGIN
    yield Window(held, first, len(held))


def tall(frames: NDArray[Any]) -> NDArray[Any]:
    """Frames as one picture, each above the next, so that OpenCV takes them in one call."""
    return frames.reshape(-1, frames.shape[-1])


def cell_means(frames: NDArray[Any]) -> Floats:
    """The mean of each cell of the grid, for bytes whose last two sides are multiples of it."""
    height, width = frames.shape[-2] // GRID[1], frames.shape[-1] // GRID[0]
    bands = np.einsum("ijk->ik", frames.reshape(-1, height, frames.shape[-1]), dtype=np.uint16)
    sums = np.einsum("ij->i", bands.reshape(-1, width).astype(np.float32))
    return np.asarray(
        sums.reshape(*frames.shape[:-2], GRID[1], GRID[0]) / np.float32(height * width)
    )


def runs(flags: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The first index and the index past the last of each run of true flags."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
