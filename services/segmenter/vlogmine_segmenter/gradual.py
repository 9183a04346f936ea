"""Dissolves, fades and wipes: stretches in which one picture turns steadily into another."""

import cv2
import numpy as np

from vlogmine_core.video.grey import Pixels
from vlogmine_segmenter.window import CACHED, Floats, Integers, Table, Window, runs, tall

PERIOD_US = 100_000
REACHES_US = (100_000, 250_000, 550_000, 1_200_000)
MAX_CONTEXT_US = 550_000
PATCH = (11, 8)  # rows and columns of the quarter-size frame
CAPTION_ROWS = 10
MIN_PATCH_DETAIL = 6.0
MIN_LOG_ODDS = 0.5
EXTENT_LOG_ODDS = -2.5
MAX_PAUSE_US = 250_000
PADDING_US = 90_000
LONG_US = 600_000
LONG_PADDING_SHARE = 0.15  # the faint ends of a long blend escape the trees
# A change of light passes none of these tests: the edges stay, and no patch becomes another.
MAX_RENEWED_LIKENESS = 0.3
MIN_RENEWED_SHARE = 0.2
MIN_WIPED_SHARE = 0.12
RENEWED = -1  # the column that says whether any test is passed


def measure_change(window: Window) -> Table:
    """Ten times a second, how a frame relates to those at four distances before and after it."""
    middle, tones = window.ticks(PERIOD_US), window.tones
    centred = tones - tones.mean(axis=1, keepdims=True)
    contrast, edges = _dot(centred, centred), _edge_patches(window)
    detail = _dot(edges, edges)
    steps = np.abs(np.diff(tones, axis=0, prepend=tones[:1]))
    paths, jolts = np.cumsum(steps.mean(axis=1)), np.cumsum(steps * steps, axis=0)
    sharpness = np.array([_sharpness(half) for half in window.half], np.float32) + 0.1
    travelled = np.cumsum(window.change)

    columns, distances, renewed = [], [], []
    m = tones[middle]
    for reach_us in REACHES_US:
        before, after = window.nearest(middle, -reach_us), window.nearest(middle, reach_us)
        a, b = tones[before], tones[after]
        apart, to_a, to_b = np.abs(b - a), np.abs(m - a), np.abs(m - b)
        distance = apart.mean(axis=1) + 0.1
        path = paths[after] - paths[before] + 0.1
        longest = (after - before).max(initial=1)
        inside = np.minimum(before[:, None] + 1 + np.arange(longest), after[:, None])
        inner = travelled[after] - travelled[before] + 0.1
        context_us = min(reach_us, MAX_CONTEXT_US)
        earlier = travelled[before] - travelled[window.nearest(before, -context_us)]
        later = travelled[window.nearest(after, context_us)] - travelled[after]
        ends = sharpness[before], sharpness[after]
        by_patch = _products(edges, detail, before, middle, after)
        overall = _products(centred, contrast, before, middle, after)
        of_edges, replaced = _blend(by_patch.mean(axis=2)), _replacement(by_patch)
        blended, wiped = replaced[2] > MIN_RENEWED_SHARE, _wiped(by_patch) > MIN_WIPED_SHARE
        renewed.append((of_edges[0] < MAX_RENEWED_LIKENESS) | blended | wiped)
        distances.append(distance)
        columns += [
            distance,
            (apart > 6).mean(axis=1),
            (apart > 0.4 * distance[:, None]).mean(axis=1),
            np.abs((b - a).mean(axis=1)) / distance,
            np.minimum(to_a, to_b).mean(axis=1) / distance,  # in a wipe a pixel is one or the other
            (to_a + to_b).mean(axis=1) / distance,  # in a blend it lies between them
            path / distance,
            np.sqrt(jolts[after] - jolts[before]).mean(axis=1) / path,
            window.change[inside].max(axis=1) / inner,
            np.maximum(earlier, later) / inner,
            np.minimum(earlier, later) / inner,
            2 * sharpness[middle] / (ends[0] + ends[1]),
            sharpness[middle] / np.minimum(*ends),
            np.minimum(*ends) / np.maximum(*ends),
            *_blend(overall),
            *of_edges,
            *replaced,
        ]
    columns += [distances[at] / distances[at + 1] for at in range(len(distances) - 1)]
    columns.append(np.any(renewed[:-1], axis=0))  # the longest reach sees too much else
    times = window.times_us[middle]
    return Table(times, times, np.column_stack(columns).astype(np.float32))


def find_gradual(log_odds: Table, duration_us: int) -> list[tuple[int, int]]:
    """Sure peaks, widened to where the evidence ends."""
    (scores, renewed), times = log_odds.values.T, log_odds.end_us
    padded = np.pad(scores, 1, mode="edge")
    smooth = (padded[:-2] + 2 * scores + padded[2:]) / 4
    sure = (smooth > MIN_LOG_ODDS) & (renewed > 0)
    spans: list[tuple[int, int]] = []
    for first, last in runs(scores > EXTENT_LOG_ODDS):
        if not sure[first:last].any():
            continue
        start, end = int(times[first]), int(times[last - 1])
        padding = PADDING_US + round(LONG_PADDING_SHARE * max(end - start - LONG_US, 0))
        start, end = max(start - padding, 0), min(end + padding, duration_us)
        if spans and start - spans[-1][1] < MAX_PAUSE_US:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _sharpness(half: Pixels) -> float:
    """Without the top and the bottom, where captions come and go."""
    edges = cv2.Laplacian(half, cv2.CV_16S)[CAPTION_ROWS:-CAPTION_ROWS]
    return cv2.norm(cv2.convertScaleAbs(edges), cv2.NORM_L1) / edges.size


def _edge_patches(window: Window) -> Floats:
    """Frames by patches by pixels. Edges keep their shape when only the light changes."""
    count, height, width = window.quarter.shape
    edges = cv2.Laplacian(tall(window.quarter), cv2.CV_16S).reshape(count, height, width)
    edges[:, 0] = 0  # this row saw the frame above; the last one is cropped
    rows, columns = height // PATCH[0], width // PATCH[1]
    patches = edges[:, : rows * PATCH[0]].reshape(count, rows, PATCH[0], columns, PATCH[1])
    return patches.swapaxes(2, 3).astype(np.float32, order="C").reshape(count, rows * columns, -1)


def _products(frames: Floats, squares: Floats, *trio: Integers) -> Floats:
    """All products of the frames before (a), in the middle (m) and after (b)."""
    products = np.empty((6, len(trio[0]), *squares.shape[1:]), np.float32)
    products[:3] = squares[list(trio)] + 1
    for at in range(0, len(trio[0]), CACHED):
        a, m, b = (frames[indices[at : at + CACHED]] for indices in trio)
        products[3:, at : at + CACHED] = _dot(a, m), _dot(m, b), _dot(a, b)
    return products


def _blend(products: Floats) -> list[Floats]:
    """How well a mix of the outer frames explains the middle one; the same if time is reversed."""
    aa, mm, bb, am, mb, ab = products
    span, first, second = np.maximum([aa + bb - 2 * ab, aa + mm - 2 * am, mm + bb - 2 * mb], 1)
    progress = (span + first - second) / (2 * span)
    likeness = am / np.sqrt(aa * mm), mb / np.sqrt(mm * bb)
    return [
        ab / np.sqrt(aa * bb),
        np.minimum(*likeness),
        np.maximum(*likeness),
        np.abs(progress - 0.5),
        (span - first - second) / (2 * np.sqrt(first * second)),
        first / span - progress**2,
        2 * mm / (aa + bb),
    ]


def _replacement(products: Floats) -> list[Floats]:
    """The shares of detailed patches that stay, that are replaced, and in which way."""
    ends, lesser, greater, _, straightness, _, energy = _blend(products)
    detailed = np.maximum(products[0], products[2]) > MIN_PATCH_DETAIL
    replaced = detailed & (ends < 0.6)
    kinds = (
        detailed & (ends > 0.8),
        replaced,
        replaced & (straightness > 0.2),
        replaced & (straightness > 0) & (energy < 0.8),
        replaced & (lesser > ends + 0.25),
        replaced & (greater > 0.85),
    )
    shares = [kind.sum(axis=1) / (detailed.sum(axis=1) + 1) for kind in kinds]
    return shares + [share / (shares[1] + 0.05) for share in shares[2:]]


def _wiped(products: Floats) -> Floats:
    """The lesser of two shares of patches: not replaced yet, and replaced for good.

    What a wipe uncovers stays where it is, while the surface of a passing object moves on.
    """
    aa, mm, bb, am, mb, ab = products
    detailed = np.maximum(aa, bb) > MIN_PATCH_DETAIL
    replaced = detailed & (ab < 0.6 * np.sqrt(aa * bb))
    sides = (am > 0.85 * np.sqrt(aa * mm), mb > 0.85 * np.sqrt(mm * bb))
    counts = [(replaced & same & (mm > MIN_PATCH_DETAIL)).sum(axis=1) for same in sides]
    return np.asarray(np.minimum(*counts) / (detailed.sum(axis=1) + 1))


def _dot(a: Floats, b: Floats) -> Floats:
    # Not a matrix product: BLAS would wake threads that spin longer than the work takes.
    return np.asarray(np.einsum("...j,...j->...", a, b) / a.shape[-1])
