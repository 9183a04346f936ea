"""The index's clips as arrays, in which any selection is counted in a few milliseconds."""

import secrets
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any, Self

import numpy as np
import sqlalchemy as sql
from numpy.typing import NDArray

from vlogmine_catalog.index import in_parts
from vlogmine_catalog.reading import Catalog
from vlogmine_catalog.review.other_objects import other_objects
from vlogmine_catalog.schema import clips, parted
from vlogmine_catalog.selection import Selection
from vlogmine_core.storage.store import Store

AT_ONCE = 10_000  # rows of one query, so that no writer waits long
# A number for each clip. The index that filters use has the first, which nearly all clips have.
NUMBER = sql.func.coalesce(clips.c.vector, sql.cast(clips.c.draw * float(2**53), sql.BigInteger))
MEASURED: dict[str, sql.ColumnElement[Any]] = {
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
    """A column of names: each clip has a place in `values`, where "" stands for none."""

    values: list[str]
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
        places: dict[str, dict[str, int]] = {name: defaultdict(count().__next__) for name in named}
        parts: dict[str, list[NDArray[Any]]] = {
            name: [np.zeros(0, np.int32)] for name in (*MEASURED, *named)
        }
        for name, values in _in_pieces(catalog, MEASURED | {name: clips.c[name] for name in named}):
            if name in places:
                codes = map(places[name].__getitem__, values)
                parts[name].append(np.fromiter(codes, np.int32, len(values)))
            else:
                parts[name].append(np.array(values, float if name == "fps" else np.int64))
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


def _in_pieces(
    catalog: Catalog, columns: Mapping[str, sql.ColumnElement[Any]]
) -> Iterator[tuple[str, list[str]]]:
    """Each column's values for some clips, then for the next.

    A piece comes as one text, since for each row sqlite3 would wait for the other threads.
    """
    between = f"\x1f{secrets.token_urlsafe(6)}"  # which no name holds
    rows = sql.select(clips.c.id, *(column.label(name) for name, column in columns.items()))
    last = ""
    while True:
        part = rows.where(clips.c.id > last).order_by(clips.c.id).limit(AT_ONCE).subquery()
        texts = (sql.func.coalesce(sql.cast(part.c[name], sql.Text), "") for name in columns)
        listed = (sql.func.aggregate_strings(text, between) for text in texts)
        with catalog.reading() as db:
            last, *pieces = db.execute(sql.select(sql.func.max(part.c.id), *listed)).one()
        if last is None:
            return
        for name, piece in zip(columns, pieces, strict=True):
            yield name, piece.split(between)


def _other_objects(numbers: NDArray[Any], catalog: Catalog, store: Store) -> dict[int, set[str]]:
    said = other_objects(catalog, store)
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
