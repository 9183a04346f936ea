"""The SQL index of the store, in SQLite or PostgreSQL.

Each row notes the stamp of the object that it came from, so any process can bring the index up to
date at any time. Since the store has it all, another version's index is rebuilt, not migrated.
"""

import threading
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import sqlalchemy as sql

from vlogmine_catalog.places import places_of, present_url
from vlogmine_catalog.schema import (
    FORMAT_VERSION,
    clips,
    formats,
    marks,
    objects,
    records,
    schema,
    sources,
    tallies,
    videos,
)
from vlogmine_core.settings.servers import CatalogSettings
from vlogmine_core.storage import keys
from vlogmine_core.storage.database import Database, version_in
from vlogmine_core.storage.store import Store, load
from vlogmine_core.stored_pb2 import Manifest, Source

if TYPE_CHECKING:
    from vlogmine_catalog.rows import Rows

WRITER_LOCK = 0x766C6F67
BATCH = 100  # objects in one transaction
REVISION = "revision"  # a mark that changes whenever a row does
VECTORS = "vectors"  # one that changes when the clips' vector ids do
FOLDERS = "folders"  # the store's stamp when the index was last found to match it
STAMPS = sql.select(objects.c.key, objects.c.stamp)
Item = TypeVar("Item")


class Index:
    def __init__(self, settings: CatalogSettings, sqlite_file: Path) -> None:
        remedy = "`vlogmine reindex` rebuilds it"
        self._database = Database(settings, sqlite_file, "catalog", WRITER_LOCK, remedy)
        self._refreshing = threading.Lock()  # or a thread could write what it read before another

    def close(self) -> None:
        self._database.close()

    def reading(self) -> AbstractContextManager[sql.Connection]:
        """Keep it short: in SQLite a writer waits for a query that is still being read."""
        return self._database.reading()

    def is_current(self) -> bool:
        """Whether it was made, and by this version."""
        with self.reading() as db:
            return version_in(formats, db) == FORMAT_VERSION

    def make(self) -> None:
        """Empty tables, unless this version's are there."""
        if not self.is_current():
            with self._writing():
                pass

    def mark(self, name: str = REVISION) -> str:
        with self.reading() as db:
            return _mark(db, name)

    def clear(self) -> None:
        if self._database.file:
            self._database.close()
            self._database.file.write_bytes(b"")  # which also mends a damaged file
        with self._database.writing() as db:
            _make_tables(db)

    def sync(self, store: Store) -> None:
        self.make()
        # The index first: a row that is added meanwhile must not look like a deleted object's.
        with self.reading() as db:
            revision, known = _mark(db, REVISION), _mark(db, FOLDERS)
            stale = _misnamed(db, sql.select(videos.c.id).where(videos.c.places > 1))
        stale += self._newly_annotated(store)
        folders = store.stamp_of(keys.MANIFESTS, keys.SOURCES)
        if folders != known:
            stale += self._changed(store)
        if stale:
            self.refresh(store, stale)
        elif folders and folders != known:
            with self._writing() as db:
                if _mark(db, REVISION) == revision:
                    _set_mark(db, FOLDERS, folders)

    def refresh(self, store: Store, object_keys: Iterable[str]) -> None:
        """Reads these manifests and sources again, with the answers that belong to them."""
        self.make()
        todo = set(object_keys)
        source_keys = {key for key in todo if key.startswith(keys.SOURCES)}
        # Sources first, for they name the videos.
        todo = todo - source_keys | self._refresh(store, sorted(source_keys))
        while todo:
            todo = self._refresh(store, sorted(todo))

    def replace(self, object_keys: Sequence[str], rows: "Rows") -> list[str]:
        """In one transaction. Returns the manifests whose video now goes by another name."""
        with self._writing() as db:
            held = sql.select(sources.c.video_id).where(sources.c.key.in_(object_keys))
            touched = {*db.scalars(held), *(row["video_id"] for row in rows.sources)}
            touched |= {row["id"] for row in rows.videos}
            stamps = dict(db.execute(STAMPS.where(objects.c.key.in_(object_keys))).all())
            _replace_clips(db, object_keys, rows)
            for column, new in (
                (objects.c.key, rows.objects),
                (sources.c.key, rows.sources),
                (videos.c.manifest, rows.videos),
            ):
                db.execute(column.table.delete().where(column.in_(object_keys)))
                if new:
                    db.execute(column.table.insert(), new)
            places = sql.select(sql.func.count()).where(sources.c.video_id == videos.c.id)
            counted = videos.update().values(places=places.scalar_subquery())
            db.execute(counted.where(videos.c.id.in_(touched)))
            # Without a stamp, the next sync takes them up if this process is killed.
            misnamed = _misnamed(db, touched)
            db.execute(objects.update().where(objects.c.key.in_(misnamed)).values(stamp=""))
            _set_mark(db, REVISION, uuid.uuid4().hex)
            if misnamed or stamps != {row["key"]: row["stamp"] for row in rows.objects}:
                _set_mark(db, FOLDERS, "")
        return misnamed

    def _changed(self, store: Store) -> list[str]:
        with self.reading() as db:
            indexed = dict(db.execute(STAMPS).all())
        # Manifests first: a video's source is written before it, so none is seen without one.
        changed = [
            key
            for prefix in (keys.MANIFESTS, keys.SOURCES)
            for key, info in store.listing(prefix).items()
            if indexed.pop(key, None) != info.stamp
        ]
        return [*changed, *indexed]

    def _newly_annotated(self, store: Store) -> list[str]:
        """Batches of annotations are only ever added, so their number tells whether any is new."""
        counted = sql.select(videos.c.id, videos.c.batches).where(videos.c.batches > 0)
        with self.reading() as db:
            indexed = dict(db.execute(counted).all())
        stored = Counter(key.split("/")[1] for key in store.keys(keys.ANNOTATIONS))
        differing = sorted({video_id for video_id, _ in indexed.items() ^ stored.items()})
        with self.reading() as db:  # some are of videos that were never mined
            return [
                key
                for part in in_parts(differing)
                for key in db.scalars(sql.select(videos.c.manifest).where(videos.c.id.in_(part)))
            ]

    def _refresh(self, store: Store, object_keys: Sequence[str]) -> set[str]:
        misnamed = set()
        for part in in_parts(object_keys, BATCH):
            with self._refreshing:
                misnamed.update(self.replace(part, self._read(store, part)))
        return misnamed

    def _read(self, store: Store, object_keys: Sequence[str]) -> "Rows":
        from vlogmine_catalog.rows import Rows  # which `status` seldom needs

        rows, manifests = Rows(), []
        for key in object_keys:
            with suppress(KeyError):  # deleted
                stamp = store.info(key).stamp  # first, so that a row never looks newer than it is
                if key.startswith(keys.SOURCES):
                    rows.add_source(key, stamp, load(store, key, Source))
                else:
                    manifests.append((key, stamp, load(store, key, Manifest)))
        with self.reading() as db:
            places = places_of(db, [manifest.video.id for _, _, manifest in manifests])
        for key, stamp, manifest in manifests:
            url = present_url(manifest.video.url, places[manifest.video.id])
            rows.add_video(key, stamp, manifest, url, store)
        return rows

    @contextmanager
    def _writing(self) -> Iterator[sql.Connection]:
        """One writer at a time, on tables of this version."""
        with self._database.writing() as db:
            if version_in(formats, db) != FORMAT_VERSION:
                _make_tables(db)
            yield db


def in_parts(names: Sequence[Item], size: int = 1000) -> Iterator[Sequence[Item]]:
    """A statement takes only so many parameters."""
    return (names[start : start + size] for start in range(0, len(names), size))


def _make_tables(db: sql.Connection) -> None:
    schema.drop_all(db)
    schema.create_all(db)
    db.execute(formats.insert().values(version=FORMAT_VERSION))
    names = (REVISION, VECTORS, FOLDERS)
    db.execute(marks.insert(), [{"name": name, "value": uuid.uuid4().hex} for name in names])


def _mark(db: sql.Connection, name: str) -> str:
    return str(db.scalar(sql.select(marks.c.value).where(marks.c.name == name)))


def _set_mark(db: sql.Connection, name: str, value: str) -> None:
    db.execute(marks.update().where(marks.c.name == name).values(value=value))


def _misnamed(db: sql.Connection, video_ids: Iterable[str] | sql.Select[str]) -> list[str]:
    places = places_of(db, video_ids)
    named = sql.select(videos.c.id, videos.c.manifest, videos.c.first_url, videos.c.url)
    return [
        key
        for video_id, key, first_url, url in db.execute(named.where(videos.c.id.in_(video_ids)))
        if url != present_url(first_url, places[video_id])
    ]


def _replace_clips(db: sql.Connection, object_keys: Sequence[str], rows: "Rows") -> None:
    from vlogmine_catalog.rows import tally

    own = clips.c.video_id.in_(sql.select(videos.c.id).where(videos.c.manifest.in_(object_keys)))
    old = db.execute(sql.select(clips).where(own)).mappings().all()
    db.execute(records.delete().where(records.c.id.in_(sql.select(clips.c.id).where(own))))
    db.execute(clips.delete().where(own))
    if rows.clips:
        db.execute(clips.insert(), rows.clips)
        db.execute(records.insert(), rows.records)
    if {row["vector"] for row in old} != {row["vector"] for row in rows.clips}:
        _set_mark(db, VECTORS, uuid.uuid4().hex)
    changes = tally(rows.clips)
    changes.subtract(tally(old))
    if counts := [{"f": facet, "v": value, "n": n} for (facet, value), n in changes.items() if n]:
        upsert = (
            f"INSERT INTO {tallies.name} VALUES (:f, :v, :n) ON CONFLICT (facet, value) "
            f"DO UPDATE SET clips = {tallies.name}.clips + excluded.clips"
        )
        db.execute(sql.text(upsert), counts)
        same = (tallies.c.facet == sql.bindparam("f"), tallies.c.value == sql.bindparam("v"))
        db.execute(tallies.delete().where(*same, tallies.c.clips == 0), counts)
