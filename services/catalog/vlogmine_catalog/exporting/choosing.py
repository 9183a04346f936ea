"""Decides which clips an export holds."""

import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any, NamedTuple

import orjson
import sqlalchemy as sql

from vlogmine_catalog.exporting.request import Request
from vlogmine_catalog.reading import AT_ONCE, Catalog
from vlogmine_catalog.schema import clips, records


class ChosenClip(NamedTuple):
    id: str
    video_id: str
    number: int  # among all clips of its video, from 0
    start_us: int
    end_us: int
    split: str


class Choice:
    """Made once and kept on disk. Each reading leaves out what was flagged or erased since."""

    def __init__(self, catalog: Catalog, request: Request, spool: IO[bytes]) -> None:
        self._catalog, self._spool = catalog, spool
        self._is_selected = catalog.where(request.selection)
        query = _query(self._is_selected, request).execution_options(yield_per=AT_ONCE)
        with catalog.reading() as db:
            spool.writelines(orjson.dumps(tuple(row)) + b"\n" for row in db.execute(query))

    def clips(self) -> Iterator[ChosenClip]:
        return (clip for clip, _ in self._read(sql.null()))

    def lines(self) -> Iterator[tuple[ChosenClip, bytes]]:
        """With each one's record, as JSON."""
        line = sql.select(records.c.line).where(records.c.id == clips.c.id).scalar_subquery()
        return ((clip, zlib.decompress(packed)) for clip, packed in self._read(line))

    def _read(self, column: sql.ColumnElement[Any]) -> Iterator[tuple[ChosenClip, Any]]:
        self._spool.seek(0)
        # As a column, the selection cannot lead the database to a worse index than the ids'.
        query = sql.select(clips.c.id, self._is_selected, column)
        while part := [ChosenClip(*orjson.loads(row)) for row in islice(self._spool, AT_ONCE)]:
            with self._catalog.reading() as db:
                rows = db.execute(query.where(clips.c.id.in_([clip.id for clip in part])))
                found = {clip_id: value for clip_id, is_selected, value in rows if is_selected}
            yield from ((clip, found[clip.id]) for clip in part if clip.id in found)


@contextmanager
def choose(catalog: Catalog, request: Request) -> Iterator[Choice]:
    with tempfile.TemporaryFile() as spool:
        yield Choice(catalog, request, spool)


def _query(is_selected: sql.ColumnElement[bool], request: Request) -> sql.Select[Any]:
    names = ("id", "video_id", "start_us", "end_us", "split", "url", "uploader", "duplicate_of")
    number = (
        sql.func.row_number().over(partition_by=clips.c.video_id, order_by=clips.c.start_us) - 1
    )
    every = sql.select(
        *clips.c[names], clips.c.draw, number.label("number"), is_selected.label("is_selected")
    ).subquery()
    rows = sql.select(every).where(every.c.is_selected).subquery()
    if request.no_duplicates:
        # The original, or if the selection has none of it, one of its copies.
        original = sql.func.coalesce(rows.c.duplicate_of, rows.c.video_id)
        order = (rows.c.duplicate_of.is_not(None), rows.c.video_id)
        rows = _best(rows, sql.func.rank().over(partition_by=original, order_by=order), 1)
    if request.max_per_uploader:
        # By a hash of the id: spread over the uploader's videos, and the same on each run.
        place = sql.func.row_number().over(
            partition_by=rows.c.uploader, order_by=(rows.c.draw, rows.c.id)
        )
        rows = _best(rows, place, request.max_per_uploader)
    return sql.select(*rows.c[ChosenClip._fields]).order_by(rows.c.url, rows.c.start_us)


def _best(rows: sql.Subquery, place: sql.ColumnElement[int], most: int) -> sql.Subquery:
    placed = sql.select(rows, place.label("place")).subquery()
    return sql.select(*placed.c[tuple(rows.c.keys())]).where(placed.c.place <= most).subquery()
