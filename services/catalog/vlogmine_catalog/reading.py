"""Reads clips and videos from the index, with people's corrections laid over them."""

import difflib
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager

import orjson
import sqlalchemy as sql

from vlogmine_catalog.index import Index, in_parts
from vlogmine_catalog.inventory import Entry
from vlogmine_catalog.rows import FACETS
from vlogmine_catalog.schema import (
    clips,
    indexable,
    joined,
    objects,
    records,
    storable,
    tallies,
    videos,
)
from vlogmine_catalog.selection import Selection
from vlogmine_core import vocabulary
from vlogmine_core.errors import InputError
from vlogmine_core.outcomes import DropReason
from vlogmine_core.records import Record
from vlogmine_core.stored_pb2 import Manifest
from vlogmine_core.times import SECOND

ORDER = (clips.c.url, clips.c.start_us)
AT_ONCE = 500  # records in memory
MOST_ROWS = 2**62  # a larger number does not fit the databases' integers
KNOWN = {
    "objects": vocabulary.OBJECTS,
    "verbs": vocabulary.VERBS,
    "hand_state": vocabulary.HAND_STATES,
    "scene": vocabulary.SCENES,
}


class Catalog:
    """Clips come in the order of their videos' names, and within a video in that of time."""

    def __init__(self, index: Index) -> None:
        self.index = index
        index.make()

    def reading(self) -> AbstractContextManager[sql.Connection]:
        return self.index.reading()

    def where(self, selection: Selection) -> sql.ColumnElement[bool]:
        """The selection as a condition on `clips`. A label that nothing has is an InputError."""
        unflagged = clips.c.drop_reason.is_distinct_from(DropReason.FLAGGED.value)
        fates = {"kept": clips.c.kept, "dropped": ~clips.c.kept & unflagged, "all": unflagged}
        tests: list[sql.ColumnElement[bool]] = [fates[selection.fate]]
        for facet in ("objects", "verbs"):
            names = {self._label(facet, name) for name in getattr(selection, facet)}
            tests += [clips.c[facet].contains(joined([name]), autoescape=True) for name in names]
        for facet in ("hand_state", "scene", "view", "uploader", "split", "video_id"):
            if (value := getattr(selection, facet)) is not None:
                name = self._label(facet, value) if facet in KNOWN else indexable(value)
                tests.append(clips.c[facet] == name)
        if selection.licence is not None:
            licence = indexable(selection.licence)
            in_any_case = sql.func.lower(clips.c.licence) == licence.lower()  # of ASCII letters
            tests.append((clips.c.licence == licence) | in_any_case)
        seconds = sql.cast(clips.c.end_us - clips.c.start_us, sql.Float) / SECOND
        for figure, least, most in (
            (clips.c.hand_visibility, selection.min_hand_visibility, None),
            (clips.c.hand_size, selection.min_hand_size, None),
            (clips.c.hands_cut, None, selection.max_hands_cut),
            (seconds, selection.min_seconds, selection.max_seconds),
        ):
            if least is not None:
                tests.append(figure >= least)
            if most is not None:
                tests.append(figure <= most)
        return sql.and_(*tests)

    def count(self, selection: Selection) -> int:
        query = sql.select(sql.func.count()).select_from(clips).where(self.where(selection))
        with self.reading() as db:
            return db.execute(query).scalar_one()

    def page(self, selection: Selection, offset: int, limit: int) -> list[Record]:
        query = sql.select(clips.c.id).where(self.where(selection)).order_by(*ORDER)
        offset, limit = (min(max(number, 0), MOST_ROWS) for number in (offset, limit))
        with self.reading() as db:
            ids = db.scalars(query.offset(_big(offset)).limit(_big(limit))).all()
        return self.clips(ids)

    def records(self, selection: Selection) -> Iterator[Record]:
        return map(orjson.loads, self.lines(selection))

    def lines(self, selection: Selection) -> Iterator[bytes]:
        """Each record as JSON, without a line break."""
        return self._lines(self.where(selection))  # which refuses a wrong label at once

    def clips(self, ids: Iterable[str]) -> list[Record]:
        """In the order of `ids`, without unknown ones. Only here does a flagged clip show."""
        asked = [clip_id for clip_id in ids if clip_id == storable(clip_id)]
        found: dict[str, bytes] = {}
        with self.reading() as db:
            for part in in_parts(asked):
                query = sql.select(records.c.id, records.c.line).where(records.c.id.in_(part))
                found.update((clip_id, line) for clip_id, line in db.execute(query))
        return [orjson.loads(zlib.decompress(found[each])) for each in asked if each in found]

    def video(self, video_id: str) -> Entry | None:
        query = (
            sql.select(videos.c.url, objects.c.message)
            .join_from(videos, objects, objects.c.key == videos.c.manifest)
            .where(videos.c.id == storable(video_id), videos.c.url.is_not(None))
        )
        with self.reading() as db:
            row = db.execute(query).first()
        return Entry(row.url, Manifest.FromString(row.message)) if row else None

    def unknown_videos(self, video_ids: set[str]) -> set[str]:
        with self.reading() as db:
            return video_ids.difference(
                known
                for part in in_parts(sorted(video_ids))
                for known in db.scalars(sql.select(videos.c.id).where(videos.c.id.in_(part)))
            )

    def facets(self, most: int = 200) -> dict[str, dict[str, int]]:
        """By field of `Selection`, its commonest values, and how many kept clips have each."""
        counts = sql.select(tallies.c.value, tallies.c.clips)
        top = counts.order_by(tallies.c.clips.desc(), tallies.c.value).limit(most)
        with self.reading() as db:
            return {f: dict(db.execute(top.where(tallies.c.facet == f)).all()) for f in FACETS}

    def _lines(self, wanted: sql.ColumnElement[bool]) -> Iterator[bytes]:
        """In short queries, each from where the last one ended, so that no writer has to wait."""
        query = sql.select(clips.c.id, *ORDER).where(wanted).order_by(*ORDER).limit(AT_ONCE)
        further = query
        while True:
            part = further.subquery()
            read = sql.select(records.c.line, part.c.url, part.c.start_us)
            read = read.join_from(part, records, records.c.id == part.c.id)
            with self.reading() as db:
                rows = sorted(db.execute(read), key=lambda row: row[1:])
            yield from (zlib.decompress(row[0]) for row in rows)
            if len(rows) < AT_ONCE:
                return
            last = sql.tuple_(sql.literal(rows[-1].url), _big(rows[-1].start_us))
            further = query.where(sql.tuple_(*ORDER) > last)

    def _label(self, facet: str, asked: str) -> str:
        """The label's own spelling. A slip must not pass for a filter that nothing meets."""
        if asked in KNOWN[facet]:
            return asked
        with self.reading() as db:
            added = db.scalars(sql.select(tallies.c.value).where(tallies.c.facet == facet)).all()
        if asked in added:
            return asked
        names = {_plain(name): name for name in (*added, *KNOWN[facet])}
        if name := names.get(_plain(asked)):
            return name
        close = difflib.get_close_matches(_plain(asked), names, cutoff=0.5)
        hint = ", ".join(names[each] for each in close or sorted(names))
        kind = facet.removesuffix("s").replace("_", " ")
        raise InputError(f"no {kind} is called {asked!r}; try {hint}")


def _plain(name: str) -> str:
    return name.casefold().replace("_", " ").replace("-", " ").strip()


def _big(number: int) -> sql.ColumnElement[int]:
    return sql.literal(number, sql.BigInteger)
