"""What a store holds: each finished video under its present name, and the fate of the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import sqlalchemy as sql

from vlogmine_catalog.index import Index, in_parts
from vlogmine_catalog.places import places_of, ranked
from vlogmine_catalog.schema import objects, sources, videos
from vlogmine_core.identity import name_of
from vlogmine_core.storage import keys
from vlogmine_core.stored_pb2 import Manifest, Source

LISTED = videos.c.url.is_not(None)


@dataclass(frozen=True)
class Failure:
    source: str
    cause: str


@dataclass(frozen=True)
class Entry:
    url: str
    manifest: Manifest


class Inventory:
    """Each part is read from the index when it is first asked for."""

    def __init__(self, index: Index) -> None:
        self.index = index

    @cached_property
    def entries(self) -> list[Entry]:
        """It loads every manifest; `Catalog` reads single videos."""
        query = sql.select(videos.c.url, objects.c.message).where(LISTED)
        query = query.join_from(videos, objects, objects.c.key == videos.c.manifest)
        with self.index.reading() as db:
            rows = db.execute(query.order_by(videos.c.url)).all()
        return [Entry(url, Manifest.FromString(message)) for url, message in rows]

    @cached_property
    def failed(self) -> list[Source]:
        return self._sources("failed")

    @cached_property
    def unfinished(self) -> list[Source]:
        return self._sources("pending")

    @cached_property
    def duplicates(self) -> dict[str, str]:
        """A copy's name, and the first's."""
        several = videos.c.places > 1
        firsts = videos.alias()
        uploads = (
            sql.select(videos.c.url, firsts.c.url, videos.c.duplicate_of)
            .outerjoin_from(videos, firsts, firsts.c.id == videos.c.duplicate_of)
            .where(LISTED, videos.c.duplicate_of > "")
        )
        with self.index.reading() as db:
            places = places_of(db, sql.select(videos.c.id).where(several))
            copied = db.execute(sql.select(videos.c.id, videos.c.first_url).where(several)).all()
            uploaded = sorted(db.execute(uploads), key=lambda row: row[0])
        duplicates = {}
        for video_id, first_url in copied:
            urls = ranked(first_url, places[video_id])
            duplicates.update({name_of(copy): name_of(urls[0]) for copy in urls[1:]})
        for url, first, first_id in uploaded:
            duplicates[name_of(url)] = name_of(first) if first else first_id
        return duplicates

    @cached_property
    def replaced(self) -> list[str]:
        """Files whose mined content is gone."""
        with self.index.reading() as db:
            return sorted(map(name_of, db.scalars(sql.select(videos.c.first_url).where(~LISTED))))

    def settled(self, urls: Sequence[str]) -> Iterator[tuple[Source, Manifest]]:
        """Those of these sources that are neither pending nor failed, and have a manifest."""
        manifests = objects.alias()
        query = (
            sql.select(sources.c.state, objects.c.message, manifests.c.message)
            .join_from(sources, objects, objects.c.key == sources.c.key)
            .join(videos, videos.c.id == sources.c.video_id)
            .join(manifests, manifests.c.key == videos.c.manifest)
        )
        for part in in_parts([keys.source(url) for url in urls]):
            with self.index.reading() as db:
                rows = db.execute(query.where(sources.c.key.in_(part))).all()
            for state, source, manifest in rows:
                if state == "settled":  # not in the query, where SQLite would search by it
                    yield Source.FromString(source), Manifest.FromString(manifest)

    def _sources(self, state: str) -> list[Source]:
        query = sql.select(objects.c.message).where(sources.c.state == state)
        query = query.join_from(sources, objects, objects.c.key == sources.c.key)
        with self.index.reading() as db:
            return list(map(Source.FromString, db.scalars(query.order_by(sources.c.url))))


def take_inventory(index: Index) -> Inventory:
    index.make()
    return Inventory(index)
