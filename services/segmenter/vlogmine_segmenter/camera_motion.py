"""Tells a static camera from a moving one by following the background from an anchor frame."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vlogmine_core.times import SECOND
from vlogmine_core.video.grey import HEIGHT, WIDTH, Pixels
from vlogmine_segmenter.bars import Crop
from vlogmine_segmenter.window import Floats, Table, Window, cell_means, runs

PERIOD_US = 333_333
MAX_ANCHOR_AGE_US = 1_900_000
CELL = 30  # each cell gives one point, so a detailed object cannot outvote a plain room
COLUMNS, ROWS = WIDTH // CELL, HEIGHT // CELL
PATCH = 13
SHIFTS = np.array([0, 1, WIDTH, -1, -WIDTH])[:, None]  # none, then right, down, left and up
SEARCH_PATCH = 16
IDENTITY_SHARE = 0.5  # with so many points in place, the others are not searched for
MIN_CORNER = 2e-5
STILL_PIXELS = 0.4
FIT_PIXELS = 0.7
MIN_FIT_POINTS = 6
MAX_LOG_ODDS = 3.0
SWITCH_COST = 5.0
REFRAMING_PIXELS = 10
TRAVEL = 0  # the column that holds how far the background moved since the last row


class Anchor:
    """A frame, its corners, and what it takes to test them for a small shift without a search."""

    def __init__(self, time_us: int, pixels: Pixels, half: Pixels) -> None:
        self.time_us, self.pixels, self.half = time_us, pixels, half.copy()
        self.points = _corners(half)
        offsets = np.arange(PATCH) - PATCH // 2
        centres = self.points.astype(np.intp) @ (1, WIDTH)
        self._places = centres[:, None] + (offsets[:, None] * WIDTH + offsets).ravel()
        shifted = _cut_out(pixels, self._places[:, None] + SHIFTS)
        self._patches, self._slopes = shifted[:, 0], (shifted[:, 1:3] - shifted[:, 3:]) / 2
        self._contrast = np.abs(self._patches).mean(axis=1)
        hessians = np.einsum("nip,njp->nij", self._slopes, self._slopes)
        self._inverses = np.linalg.inv(hessians + np.eye(2, dtype=np.float32))

    def track(self, pixels: Pixels) -> tuple[Floats, Floats]:
        """The points that are found again, and their moves. A hidden point has no vote."""
        difference = self._patches - _cut_out(pixels, self._places)
        pulls = np.einsum("nip,np->ni", self._slopes, difference)
        moves = np.einsum("nij,nj->ni", self._inverses, pulls)
        errors = np.abs(difference - np.einsum("nip,ni->np", self._slopes, moves)).mean(axis=1)
        found = (np.hypot(*moves.T) < STILL_PIXELS) & (errors < 0.3 * self._contrast + 0.3)
        if found.sum() < IDENTITY_SHARE * len(found):
            lost = np.flatnonzero(~found)
            moves[lost], errors[lost] = self._search(pixels, self.points[lost])
            found[lost] = errors[lost] < 0.45 * self._contrast[lost] + 0.3
        return self.points[found], moves[found]

    def _search(self, pixels: Pixels, points: Floats) -> tuple[NDArray[Any], NDArray[Any]]:
        # Exposure drifts, and Lucas-Kanade would take that for motion.
        brighter = np.sort(pixels[::9, ::9].astype(np.int16) - self.pixels[::9, ::9], axis=None)
        found, status, errors = cv2.calcOpticalFlowPyrLK(
            self.pixels,
            cv2.addWeighted(pixels, 1, pixels, 0, -float(brighter[len(brighter) // 2])),
            points,
            points.copy(),
            winSize=(SEARCH_PATCH, SEARCH_PATCH),
            maxLevel=3,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03),
            minEigThreshold=1e-5,
        )
        return found - points, np.where(status.ravel() > 0, errors.ravel(), np.inf)


class BackgroundTracker:
    """Keeps its anchor while the identity holds, so that a slow drift adds up until it shows."""

    def __init__(self) -> None:
        self._anchor: Anchor | None = None
        self._crop: Crop = None
        self._last_us = 0
        self._last_shift = 0.0

    def measure(self, window: Window) -> Table:
        starts, ends, rows = [], [], []
        if window.crop != self._crop:
            self._anchor, self._crop = None, window.crop
        for index in window.ticks(PERIOD_US).tolist():
            time_us, _, pixels = window.thumbnails[index]
            anchor = self._anchor
            holds = False
            if anchor:
                holds, shift, features = _compare(anchor, time_us, pixels, window.half[index])
                starts.append(self._last_us)
                ends.append(time_us)
                rows.append([abs(shift - self._last_shift), *features])
                self._last_shift = shift
            if not holds:
                self._anchor, self._last_shift = Anchor(time_us, pixels, window.half[index]), 0.0
            self._last_us = time_us
        return Table(
            np.array(starts, np.int64), np.array(ends, np.int64), np.array(rows, np.float32)
        )


def moving_spans(rows: Table, start_us: int, end_us: int) -> list[tuple[int, int]]:
    """The likeliest story of a shot, given that a camera seldom starts or stops (Viterbi)."""
    log_odds, travel = rows.values.T
    # A sure and long move reframes the shot, however brief it is.
    reframing = np.where(log_odds > MAX_LOG_ODDS, np.minimum(travel / REFRAMING_PIXELS, 1), 0)
    scores = (np.clip(log_odds, -MAX_LOG_ODDS, MAX_LOG_ODDS) + SWITCH_COST * reframing).tolist()
    leads = []  # by how much the best story that is moving at a row beats the best static one
    lead = 0.0
    for score in scores:
        lead = min(max(lead, -SWITCH_COST), SWITCH_COST) + score
        leads.append(lead)
    moving = np.zeros(len(scores), bool)
    state = lead > 0
    for row in reversed(range(len(scores))):
        if abs(leads[row]) > SWITCH_COST:
            state = leads[row] > 0
        moving[row] = state
    return [
        (
            int(rows.start_us[first]) if first else start_us,
            int(rows.end_us[last - 1]) if last < len(rows) else end_us,
        )
        for first, last in runs(moving)
    ]


def camera_motion(rows: Table, moving: bool) -> float:
    """The background's mean speed, in lengths of the frame's longer side a second."""
    seconds = (rows.end_us - rows.start_us).sum() / SECOND
    travel = rows.values[:, 1]
    if not moving:
        travel = travel[travel < FIT_PIXELS]  # a longer move is that of a large object
    return float(travel.sum() / WIDTH / seconds) if len(rows) else 0.0


def _cut_out(pixels: Pixels, places: NDArray[np.intp]) -> Floats:
    patches = pixels.take(places).astype(np.float32)
    patches -= np.einsum("...p->...", patches)[..., None] / PATCH**2
    return patches


def _corners(half: Pixels) -> Floats:
    """The best corner of each cell that has one, in thumbnail pixels."""
    side, left = CELL // 2, (WIDTH - COLUMNS * CELL) // 4
    strength = cv2.cornerMinEigenVal(half, 5)
    strength[:4] = strength[-4:] = strength[:, :4] = strength[:, -4:] = 0  # room for a patch
    grid = strength[:, left : left + COLUMNS * side].reshape(ROWS, side, COLUMNS, side)
    cells = grid.swapaxes(1, 2).reshape(ROWS * COLUMNS, -1)
    kept = np.flatnonzero(cells.max(axis=1) > MIN_CORNER)
    best = cells[kept].argmax(axis=1)
    x, y = left + kept % COLUMNS * side + best % side, kept // COLUMNS * side + best // side
    return np.column_stack([2 * x, 2 * y]).astype(np.float32)


def _compare(
    anchor: Anchor, time_us: int, pixels: Pixels, half: Pixels
) -> tuple[bool, float, list[float]]:
    """Whether the anchor still serves, how far the background is from it, and the evidence."""
    points, moves = anchor.track(pixels)
    lengths = np.hypot(*moves.T)
    still = lengths < STILL_PIXELS
    fitted = still
    if still.sum() < 0.7 * len(points) and len(points) >= MIN_FIT_POINTS:
        _, inliers = cv2.findHomography(
            points, points + moves, cv2.RANSAC, FIT_PIXELS, maxIters=60, confidence=0.95
        )
        if inliers is not None:
            fitted = inliers.ravel() > 0
    moved = fitted & ~still
    # Four points fit any homography, so only the rest count against the identity.
    background = fitted if fitted.sum() - 4 > still.sum() else still
    shift = float(np.median(lengths[background])) if background.any() else 0.0
    age_us = time_us - anchor.time_us
    seconds = age_us / SECOND
    outer = np.abs(points / (WIDTH, HEIGHT) - 0.5).max(axis=1, initial=0) > 0.33
    ranked = np.sort(lengths) if len(points) else np.zeros(1)
    changes = np.sort(cell_means(cv2.absdiff(anchor.half, half)), axis=None)
    tracked, corners = max(len(points), 1), max(len(anchor.points), 1)
    features = [
        seconds,
        shift,
        shift / seconds,
        len(anchor.points),
        len(points) / corners,
        still.sum(),
        still.sum() / tracked,
        (lengths < 0.12).sum() / tracked,
        (still & outer).sum() / max(outer.sum(), 1),
        _spread(points[still]),
        moved.sum(),
        moved.sum() / tracked,
        (moved & outer).sum() / max(outer.sum(), 1),
        _spread(points[moved]),
        _spread(points[moved]) - _spread(points[still]),
        *(ranked[int(share * len(ranked))] / seconds for share in (0.1, 0.25, 0.5)),
        *(changes[int(share * len(changes))] for share in (0.1, 0.3, 0.6)),
    ]
    holds = age_us < MAX_ANCHOR_AGE_US and still.sum() >= IDENTITY_SHARE * corners
    return bool(holds), shift, features


def _spread(points: NDArray[Any]) -> float:
    """The share of the frame that the points enclose: a background surrounds what moves."""
    return cv2.contourArea(cv2.convexHull(points)) / (WIDTH * HEIGHT) if len(points) > 2 else 0.0
