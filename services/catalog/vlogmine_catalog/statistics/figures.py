"""Describes a selection of clips. The result is what `stats --json` prints."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vlogmine_catalog.schema import parted
from vlogmine_catalog.statistics import estimates
from vlogmine_catalog.statistics.columns import Coded, Columns, Rows
from vlogmine_core import vocabulary
from vlogmine_core.answers.co_occurrence import symmetric, top_pairs
from vlogmine_core.records import DIGITS, Record
from vlogmine_core.times import SECOND

FORMAT_VERSION = 1
VGA = (640, 480)
LENGTH_EDGES = (0, 3, 5, 7, 10, 15, 20, 30, 45, 60)  # seconds
MOST_SIZES = 8
LABELS = {
    "objects": vocabulary.OBJECTS,
    "verbs": vocabulary.VERBS,
    "hand_state": vocabulary.HAND_STATES,
    "scene": vocabulary.SCENES,
    "view": vocabulary.VIEWS,
}


def describe(columns: Columns, rows: Rows) -> Record:
    """Without clips, the figures that are means or ratios are None."""
    seconds = columns.measured["length_us"][rows] / SECOND
    frames = seconds * columns.measured["fps"][rows]
    pairs = {name: listed.together(rows) for name, listed in columns.several.items()}
    counts = {
        name: _ranked(columns.several[name].names, each.diagonal()) for name, each in pairs.items()
    }
    counts |= {
        name: _ranked(columns.single[name].values, columns.single[name].totals(rows))
        for name in ("hand_state", "scene", "view", "split", "licence")
    }
    labelled = sum(counts["scene"].values())
    return {
        "format_version": FORMAT_VERSION,
        "clips": len(seconds),
        "labelled_clips": labelled,
        "videos": int(np.count_nonzero(columns.single["video_id"].totals(rows))),
        "hours": round(float(seconds.sum()) / 3600, 6),
        "frames": int(np.rint(frames).sum()),
        "length": _length(seconds),
        "resolution": _resolution(*(columns.measured[side][rows] for side in ("width", "height"))),
        "uploaders": _uploaders(columns, rows, frames),
        "splits": counts["split"],
        "licences": counts["licence"],
        "labels": {
            name: counts[name] | {unseen: 0 for unseen in known if unseen not in counts[name]}
            for name, known in LABELS.items()
        },
        "by_people": counts["by_people"],
        "categories": _categories(columns, rows, counts["objects"], labelled),
        "verb_co_occurrence": _co_occurrence(columns.several["verbs"].names, pairs["verbs"]),
    }


def _ranked(names: Iterable[str], counts: Iterable[float]) -> dict[str, int]:
    found = [(name, int(n)) for name, n in zip(names, counts, strict=True) if name and n]
    return dict(sorted(found, key=lambda entry: (-entry[1], entry[0])))


def _rounded(value: Any) -> float:
    return round(float(value), DIGITS)


def _length(seconds: NDArray[np.float64]) -> Record | None:
    if not len(seconds):
        return None
    bins = np.bincount(np.digitize(seconds, LENGTH_EDGES) - 1, minlength=len(LENGTH_EDGES))
    return {
        "mean_seconds": _rounded(seconds.mean()),
        "median_seconds": _rounded(np.median(seconds)),
        "histogram": [
            {"from_seconds": start, "to_seconds": end, "clips": int(clips)}
            for start, end, clips in zip(LENGTH_EDGES, (*LENGTH_EDGES[1:], None), bins, strict=True)
        ],
    }


def _resolution(widths: NDArray[np.int64], heights: NDArray[np.int64]) -> Record | None:
    if not len(widths):
        return None
    is_vga = (np.maximum(widths, heights) >= VGA[0]) & (np.minimum(widths, heights) >= VGA[1])
    sizes, counts = np.unique(widths << 32 | heights, return_counts=True)
    named = (f"{size >> 32}x{size & 0xFFFFFFFF}" for size in sizes.tolist())
    return {
        "mean_width": _rounded(widths.mean()),
        "mean_height": _rounded(heights.mean()),
        "vga_share": _rounded(is_vga.mean()),
        "commonest": dict([*_ranked(named, counts).items()][:MOST_SIZES]),
    }


def _uploaders(columns: Columns, rows: Rows, frames: NDArray[np.float64]) -> Record | None:
    uploaders = columns.single["uploader"]
    totals = uploaders.totals(rows)
    clips = totals[totals > 0].astype(float)
    if not len(clips):
        return None
    own_frames = uploaders.totals(rows, frames)
    repeat = estimates.draws_before_repeat(own_frames[own_frames > 0]) if frames.any() else None
    return {
        "count": len(clips),
        "unnamed": len(_present(uploaders, rows) & _present(columns.single["video_id"], rows)),
        "gini": _rounded(estimates.gini(clips)),
        "largest_share": _rounded(clips.max() / clips.sum()),
        "frames_until_repeat": repeat and _rounded(repeat),
        "lorenz": [*map(_rounded, estimates.lorenz(clips))],
    }


def _present(column: Coded, rows: Rows) -> set[str]:
    return {column.values[code] for code in np.flatnonzero(column.totals(rows)).tolist()}


def _categories(
    columns: Columns, rows: Rows, objects: dict[str, int], labelled: int
) -> Record | None:
    """From the reviewed clips if a reviewer has named an object; else from the list alone."""
    reviewed = {row: names for row, names in columns.other_objects.items() if rows[row]}
    listed = columns.several["objects"]
    typed = Counter(name for names in reviewed.values() for name in set(map(_words, names)))
    if typed:
        units = len(reviewed)
        seen = Counter(
            name
            for row, names in reviewed.items()
            for name in set(
                map(_words, [*names, *parted(listed.lists.values[listed.lists.codes[row]])])
            )
        )
    else:
        units, seen = labelled, Counter(objects)
    if not (units and seen):
        return None
    most = np.inf if typed else len({*vocabulary.OBJECTS, *listed.names})
    estimate, low, high = (min(each, most) for each in estimates.chao(seen.values(), units))
    times = Counter(seen.values())
    return {
        "rests_on": "reviews" if typed else "listed_objects",
        "clips": units,
        "seen": len(seen),
        "seen_once": times[1],
        "seen_twice": times[2],
        "estimate": round(estimate, 1),
        "unseen": round(estimate - len(seen), 1),
        "interval": [round(low, 1), round(high, 1)],
        "other_objects": _ranked(typed, typed.values()),
    }


def _words(name: str) -> str:
    """A reviewer may type what the list calls `cell-phone`."""
    return name.casefold().replace("-", " ").replace("_", " ")


def _co_occurrence(verbs: list[str], counts: NDArray[np.float64]) -> list[Record]:
    order = np.argsort(verbs).astype(int)  # so that ties do not depend on the order of the clips
    counts = counts[np.ix_(order, order)]
    scores = symmetric(counts, counts.diagonal()[:, None])
    return [
        {
            "verbs": [verbs[order[each]] for each in pair],
            "clips": int(counts[pair]),
            "score": _rounded(scores[pair]),
        }
        for pair in top_pairs(counts, scores)
    ]


def basis_of(categories: Record) -> str:
    """What the estimate of categories rests on, for people."""
    if categories["rests_on"] == "reviews":
        return (
            f"From reviewed clips ({categories['clips']:,}): the listed objects in them, and the "
            f"{len(categories['other_objects']):,} that reviewers named in their own words. It is "
            "a lower bound, and holds as far as these clips are typical."
        )
    return (
        "From the listed objects alone, so it cannot exceed their number and says nothing of "
        "other objects. Name those in review, and the estimate will rest on them."
    )
