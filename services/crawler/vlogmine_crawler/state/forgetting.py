"""Takes forgotten videos and uploaders out of the crawler's tables."""

from collections.abc import Collection
from pathlib import Path

import sqlalchemy as sql

from vlogmine_core.erasure_pb2 import Erasure
from vlogmine_core.events_pb2 import Video
from vlogmine_core.storage import keys
from vlogmine_crawler.state.outcomes import SAME_VIDEO, Outcome
from vlogmine_crawler.state.tables import State, listings, tallies, videos


def listed_by(uploaders: Collection[str], state: State) -> list[Video]:
    """The uploaders are given as hashes."""
    with state.reading() as db:
        names = _named(db, videos.c.uploader, uploaders)
        stored = db.scalars(sql.select(videos.c.video).where(videos.c.uploader.in_(names)))
        return [Video.FromString(video) for video in stored]


def is_listed(url: str, state: State) -> bool:
    with state.reading() as db:
        return bool(db.scalar(sql.select(videos.c.key).filter_by(key=keys.digest(url))))


def erase_rows(erasure: Erasure, state: State) -> None:
    with state.writing() as db:
        _delete(db, list(erasure.places))
        for name in (listings.c.uploader, tallies.c.name):
            barred = name.in_(_named(db, name, erasure.uploaders))
            is_uploader = tallies.c.dimension == "uploader" if name.table is tallies else sql.true()
            db.execute(name.table.delete().where(barred, is_uploader))
        is_copy = videos.c.outcome == Outcome.DUPLICATE
        for detail in db.scalars(sql.select(videos.c.detail).where(is_copy).distinct()).all():
            first = detail.removeprefix(SAME_VIDEO)
            url = Path(first).as_uri() if first.startswith("/") else first
            if keys.digest(url) in erasure.places or first in erasure.video_ids:
                renamed = videos.update().values(detail=f"{SAME_VIDEO}a forgotten one")
                db.execute(renamed.where(is_copy, videos.c.detail == detail))


def delete_row(db: sql.Connection, url: str) -> None:
    _delete(db, [keys.digest(url)])


def _delete(db: sql.Connection, row_keys: list[str]) -> None:
    """An uploader's name goes with their last video."""
    uploaders: set[str] = set()
    for key in row_keys:
        uploaders.update(db.scalars(sql.select(videos.c.uploader).filter_by(key=key)))
        db.execute(videos.delete().filter_by(key=key))
    for name in filter(None, uploaders):
        if not db.scalar(sql.select(videos.c.key).filter_by(uploader=name).limit(1)):
            db.execute(listings.delete().filter_by(uploader=name))
            db.execute(tallies.delete().filter_by(dimension="uploader", name=name))


def _named(db: sql.Connection, column: sql.Column[str], digests: Collection[str]) -> list[str]:
    names = db.scalars(sql.select(column).distinct()).all() if digests else ()
    return [name for name in names if keys.digest(name) in digests]
