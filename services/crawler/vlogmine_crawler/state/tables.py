"""The crawler's own tables. Unlike the catalog's index, they cannot be rebuilt from the store."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sql
from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Table, Text

from vlogmine_core.errors import SetupError
from vlogmine_core.settings import Settings
from vlogmine_core.storage.database import Database, version_in

FORMAT_VERSION = 1
WRITER_LOCK = 0x6372776C

# Times are seconds since 1970.
schema = sql.MetaData()
formats = Table(
    "vlogmine_crawl_format",
    schema,
    Column("version", Integer, nullable=False),
    Column("served", Boolean, nullable=False, default=False),
)
paces = Table(
    "vlogmine_crawl_paces",
    schema,
    Column("host", Text, primary_key=True),
    Column("kind", Text, primary_key=True),  # request, download, hold (Retry-After) or rest
    Column("next_at", Double, nullable=False),
)
quotas = Table(
    "vlogmine_crawl_quotas",
    schema,
    Column("name", Text, primary_key=True),
    Column("spent", Integer, nullable=False),
    Column("allowance", Integer, nullable=False),
    Column("until", Double, nullable=False),
)
listings = Table(
    "vlogmine_crawl_listings",
    schema,
    Column("source", Text, primary_key=True),
    Column("query", Text, primary_key=True),
    Column("kind", Text, nullable=False),  # own, search or follow
    Column("uploader", Text, nullable=False, default=""),  # who is followed
    Column("place", Text, nullable=False, default=""),  # a digest of where the source pointed
    Column("cursor", Text, nullable=False, default=""),
    Column("pages", Integer, nullable=False, default=0),  # of this reading
    Column("fresh", Integer, nullable=False, default=0),  # new videos in this reading
    Column("idle", Integer, nullable=False, default=0),  # readings in a row with none
    Column("failures", Integer, nullable=False, default=0),  # in a row
    Column("error", Text, nullable=False, default=""),
    Column("readings", Integer, nullable=False, default=0),  # whole ones
    Column("due_at", Double, nullable=False, default=0),
    Column("held_until", Double, nullable=False, default=0),  # by a rate limit or a quota
)
reports = Table(
    "vlogmine_crawl_reports",
    schema,
    Column("source", Text, primary_key=True),
    Column("pages", Integer, nullable=False, default=0),
    Column("error", Text, nullable=False, default=""),  # one that stops the whole source
    Column("problem", Text, nullable=False, default=""),  # the last entry that was left out
    Column("failures", Integer, nullable=False, default=0),  # in a row
    Column("due_at", Double, nullable=False, default=0),
)
videos = Table(
    "vlogmine_crawl_videos",
    schema,
    Column("key", Text, primary_key=True),  # a hash of the URL, so its order is a random one
    Column("video", LargeBinary, nullable=False),  # a Video message
    Column("entry", Text),  # what a feed knows it by while its URL changes
    Column("source", Text, nullable=False),
    Column("query", Text, nullable=False),
    Column("uploader", Text, nullable=False),
    Column("host", Text, nullable=False),
    Column("follow", Text, nullable=False, default=""),
    Column("thumbnails", Text, nullable=False, default="[]"),  # URLs, as JSON
    Column("named", Boolean, nullable=False, default=False),  # by the operator, in a list or folder
    Column("asked", Text, nullable=False, default=""),  # the typed input that lists it
    Column("step", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("detail", Text, nullable=False, default=""),
    Column("due_at", Double, nullable=False, default=0),  # when a lease or a back-off ends
    Column("attempts", Integer, nullable=False, default=0),  # at this step
    Column("score", Double),
    Column("passed", Boolean),  # the gate; null if it had no say
    Column("explored", Boolean),  # picked at random; null until it is picked
    Column("priority", Double, nullable=False, default=0),
    Column("size_bytes", BigInteger),  # what it left in the store
    Column("downloaded_at", Double),
    Column("kept_clips", Integer),
    Index("vlogmine_crawl_best", "step", "priority", "due_at", "host", "uploader", "source"),
    Index("vlogmine_crawl_random", "step", "key"),
    Index("vlogmine_crawl_by_uploader", "uploader", "step"),
    Index("vlogmine_crawl_by_query", "query", "step"),
    Index("vlogmine_crawl_by_outcome", "source", "outcome"),
    Index("vlogmine_crawl_by_input", "asked"),
    Index("vlogmine_crawl_by_entry", "entry"),
)
tallies = Table(
    "vlogmine_crawl_tallies",
    schema,
    Column("dimension", Text, primary_key=True),  # query, uploader, or crawl for the total
    Column("name", Text, primary_key=True),
    Column("downloads", Integer, nullable=False, default=0),
    Column("videos", Integer, nullable=False, default=0),
    Column("kept_clips", Integer, nullable=False, default=0),
    Column("streamed_videos", Integer, nullable=False, default=0),  # the part that Kafka told
    Column("streamed_clips", Integer, nullable=False, default=0),
    Column("bonus", Double, nullable=False, default=0),  # its part of its videos' priority
    Index("vlogmine_crawl_by_downloads", "dimension", "downloads"),
)


class State:
    """Connects when first used. Any number of threads, processes and machines may share it."""

    def __init__(self, settings: Settings, sqlite_file: Path) -> None:
        self.sqlite_file = sqlite_file
        self._database = Database(settings.catalog, sqlite_file, "crawler", WRITER_LOCK)
        self._is_ready = False

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def reading(self) -> Iterator[sql.Connection]:
        self._prepare()
        with self._database.reading() as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[sql.Connection]:
        self._prepare()
        with self._database.writing() as db:
            yield db

    def mark_served(self) -> None:
        with self.writing() as db:
            db.execute(formats.update().values(served=True))

    def is_served(self) -> bool:
        """Whether a crawler service has ever worked from this database."""
        with self.reading() as db:
            return bool(db.scalar(sql.select(formats.c.served)))

    def _prepare(self) -> None:
        if self._is_ready:
            return
        with self._database.writing() as db:
            version = version_in(formats, db)
            if version is None:
                schema.create_all(db)
                db.execute(formats.insert().values(version=FORMAT_VERSION))
            elif version > FORMAT_VERSION:
                raise SetupError("the crawler's database is of a newer vlogmine; upgrade to use it")
        self._is_ready = True


def put(db: sql.Connection, table: Table, key: dict[str, str], **values: object) -> None:
    """Updates the row, or adds it. Writers take turns, so no other comes in between."""
    if not db.execute(table.update().filter_by(**key).values(values)).rowcount:
        db.execute(table.insert().values({**key, **values}))
