"""The index's clips as arrays, in which any selection is counted in a few milliseconds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Self

import numpy as np
import sqlalchemy as sql
from numpy.typing import NDArray

from vlogmine_catalog.index import in_parts
from vlogmine_catalog.reading import Catalog
from vlogmine_catalog.review.other_objects import other_objects_by_range
from vlogmine_catalog.schema import clips, parted
from vlogmine_catalog.selection import Selection
from vlogmine_core.identity import clip_id
from vlogmine_core.store import Store

AT_ONCE = 10_000  # rows of one query, so that no writer waits long
# A number for each clip. The index that filters use has the first, which nearly all clips have.
NUMBER = sql.func.coalesce(clips.c.vector, sql.cast(clips.c.draw * float(2**53), sql.BigInteger))
MEASURED = {
    "number": NUMBER,
    "length_us": clips.c.end_us - clips.c.start_us,
    "width": clips.c.width,
    "height": clips.c.height,
    "fps": clips.c.fps,
}
SINGLE = ("video_id", "uploader", "split", "licence", "hand_state", "scene", "view")
SEVERAL = ("objects", "verbs", "by_people")
Rows = NDArray[np.bool_]


@dataclass(frozen=True)
class Coded:
    """A column of names: each clip has a place in `values`."""

    values: list[Any]
    codes: NDArray[np.int32]

    def totals(self, rows: Rows, weights: NDArray[np.float64] | None = None) -> NDArray[Any]:
        return np.bincount(self.codes[rows], weights, len(self.values))


@dataclass(frozen=True)
class Listed:
    """A column of lists. Each list that occurs is a row of `has`, with a column for each name."""

    names: list[str]
    has: NDArray[np.bool_]
    lists: Coded

    @classmethod
    def of(cls, lists: Coded) -> Self:
        places: dict[str, int] = defaultdict(count().__next__)
        own = [[places[name] for name in parted(text)] for text in lists.values]
        has = np.zeros((len(own), len(places)), bool)
        rows = np.repeat(np.arange(len(own)), [len(each) for each in own])
        has[rows, [place for each in own for place in each]] = True
        return cls(list(places), has, lists)

    def together(self, rows: Rows) -> NDArray[np.float64]:
        """How many clips have both of two names. The diagonal counts each by itself."""
        totals = self.lists.totals(rows)
        occurring = np.flatnonzero(totals)
        counts = np.zeros((len(self.names), len(self.names)))
        for start in range(0, len(occurring), AT_ONCE):
            part = occurring[start : start + AT_ONCE]
            has = self.has[part].astype(np.float32)
            counts += (has.T * totals[part].astype(np.float32)) @ has
        return counts


@dataclass(frozen=True, eq=False)
class Columns:
    revision: str
    measured: dict[str, NDArray[Any]]
    single: dict[str, Coded]
    several: dict[str, Listed]
    other_objects: dict[int, set[str]]  # by row, for each clip whose objects were reviewed

    @classmethod
    def read(cls, catalog: Catalog, store: Store) -> Self:
        revision = catalog.index.mark()  # first, so that they never look newer than they are
        named = (*SINGLE, *SEVERAL)
        places: dict[str, dict[Any, int]] = {name: defaultdict(count().__next__) for name in named}
        parts: dict[str, list[NDArray[Any]]] = {
            name: [np.zeros(0, np.int32)] for name in (*MEASURED, *named)
        }
        query = sql.select(clips.c.id, *MEASURED.values(), *clips.c[named]).order_by(clips.c.id)
        last = ""
        while True:
            with catalog.reading() as db:
                rows = db.execute(query.where(clips.c.id > last).limit(AT_ONCE)).all()
            if not rows:
                break
            ids, *columns = zip(*rows, strict=True)
            for name, values in zip(parts, columns, strict=True):
                parts[name].append(_array(values, places.get(name)))
            last = ids[-1]
        whole = {name: np.concatenate(parts.pop(name)) for name in [*parts]}
        coded = {name: Coded(list(places[name]), whole[name]) for name in named}
        return cls(
            revision,
            {name: whole[name] for name in MEASURED},
            {name: coded[name] for name in SINGLE},
            {name: Listed.of(coded[name]) for name in SEVERAL},
            _other_objects(whole["number"], catalog, store),
        )

    def __len__(self) -> int:
        return len(self.measured["number"])

    def rows(self, selection: Selection, catalog: Catalog) -> Rows:
        """By the index as it is now, so a clip that has been flagged or erased since is not one."""
        listed = sql.func.aggregate_strings(sql.cast(NUMBER, sql.Text), " ")
        query = sql.select(listed).where(catalog.where(selection))
        with catalog.reading() as db:  # one text is several times quicker than a row for each
            numbers = np.fromstring(db.scalar(query) or "", "i8", sep=" ")
        return np.isin(self.measured["number"], numbers, assume_unique=True)


def _array(values: Sequence[Any], places: dict[Any, int] | None) -> NDArray[Any]:
    if places is None:
        return np.array(values)
    return np.fromiter(map(places.__getitem__, values), np.int32, len(values))


def _other_objects(numbers: NDArray[Any], catalog: Catalog, store: Store) -> dict[int, set[str]]:
    said = {clip_id(*span): names for span, names in other_objects_by_range(store).items()}
    with catalog.reading() as db:
        by_number = {
            number: said[own]
            for part in in_parts(list(said))
            for own, number in db.execute(
                sql.select(clips.c.id, NUMBER).where(clips.c.id.in_(part))
            )
        }
    rows = np.flatnonzero(np.isin(numbers, np.array(list(by_number), np.int64)))
    return {row: by_number[int(numbers[row])] for row in rows.tolist()}
