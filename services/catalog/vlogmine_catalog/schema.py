"""The tables of the index."""

import hashlib

import sqlalchemy as sql
from sqlalchemy import BigInteger, Boolean, Column, Float, Integer, LargeBinary, Table, Text

# Raise it also when a record's fields or a column's rule change: the index holds both ready-made.
FORMAT_VERSION = 2
LONGEST = 500  # characters
# PostgreSQL would sort by its locale, and so in another order than SQLite.
Name = Text().with_variant(Text(collation="C"), "postgresql")

schema = sql.MetaData()
formats = Table("vlogmine_format", schema, Column("version", Integer, nullable=False))
marks = Table(
    "vlogmine_marks",
    schema,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)
objects = Table(
    "vlogmine_objects",
    schema,
    Column("key", Text, primary_key=True),
    Column("stamp", Text, nullable=False),
    Column("message", LargeBinary, nullable=False),  # a Source, or a Manifest with corrections
    sql.Index("ix_vlogmine_objects_stamps", "key", "stamp"),
)
sources = Table(
    "vlogmine_sources",
    schema,
    Column("key", Text, primary_key=True),
    Column("url", Name, nullable=False),
    Column("video_id", Name, nullable=False, index=True),
    Column("state", Text, nullable=False, index=True),  # failed, pending or settled
)
videos = Table(
    "vlogmine_videos",
    schema,
    Column("id", Name, primary_key=True),
    Column("manifest", Text, nullable=False, unique=True),
    Column("first_url", Name, nullable=False),
    Column("url", Name),  # null if no source holds it any more; then it has no clips
    Column("places", Integer, nullable=False, index=True),  # the number of its sources
    Column("batches", Integer, nullable=False, index=True),  # of annotations
    Column("duplicate_of", Name, index=True),
    Column("duration_us", BigInteger, nullable=False),
    Column("segments", Integer, nullable=False),
    Column("kept", Integer, nullable=False),
    Column("kept_us", BigInteger, nullable=False),
)
# Narrow, so that a scan is quick.
clips = Table(
    "vlogmine_clips",
    schema,
    Column("id", Name, primary_key=True),
    Column("manifest", Text, nullable=False),
    Column("video_id", Name, nullable=False, index=True),
    # These three are `indexable`; the record has them whole.
    Column("url", Name, nullable=False),
    Column("uploader", Name, nullable=False, index=True),
    Column("licence", Name),
    Column("split", Text, nullable=False),
    Column("duplicate_of", Name),
    Column("start_us", BigInteger, nullable=False),
    Column("end_us", BigInteger, nullable=False),
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    Column("fps", Float, nullable=False),
    Column("kept", Boolean, nullable=False),
    Column("drop_reason", Text, index=True),
    Column("interaction", Float),
    Column("labelled", Boolean, nullable=False),
    # These three are lists of names; see `joined`.
    Column("objects", Text, nullable=False),
    Column("verbs", Text, nullable=False),
    Column("by_people", Text, nullable=False),
    Column("hand_state", Text),
    Column("scene", Text),
    Column("view", Text),
    Column("hand_visibility", Float),
    Column("hand_size", Float),
    Column("hands_cut", Float),
    Column("uncertainty", Float, nullable=False, index=True),
    Column("draw", Float, nullable=False, index=True),  # uniform in [0, 1), from its id
    Column("vector", BigInteger, index=True),  # names it in the search; null if never encoded
    sql.Index("ix_vlogmine_clips_order", "url", "start_us").ddl_if(dialect="postgresql"),
    # With all that filters ask for, SQLite finds a late page without visiting the table.
    sql.Index(
        "ix_vlogmine_clips_filters",
        *("url", "start_us", "end_us", "kept", "drop_reason", "uploader", "licence", "split"),
        *("objects", "verbs", "hand_state", "scene", "view"),
        *("hand_visibility", "hand_size", "hands_cut", "vector"),
    ).ddl_if(dialect="sqlite"),
)
records = Table(
    "vlogmine_records",
    schema,
    Column("id", Name, primary_key=True),
    Column("line", LargeBinary, nullable=False),  # of clips.jsonl, through zlib
)
# How many kept clips have each value that a filter can ask for.
tallies = Table(
    "vlogmine_tallies",
    schema,
    Column("facet", Text, primary_key=True),
    Column("value", Name, primary_key=True),
    Column("clips", Integer, nullable=False),
)


def joined(names: list[str]) -> str:
    """Each name between bars, so that a search for `joined([name])` finds whole names only."""
    return "".join(f"|{indexable(name).replace('|', ' ')}" for name in names) + "|"


def parted(text: str) -> list[str]:
    return text.split("|")[1:-1]


def indexable(text: str) -> str:
    """PostgreSQL indexes no more than 2.7 KB, so a digest stands for the end of a long text."""
    text = storable(text)
    if len(text) <= LONGEST:
        return text
    return text[: LONGEST - 16] + hashlib.sha256(text.encode()).hexdigest()[:16]


def storable(text: str) -> str:
    """PostgreSQL refuses a NUL, and neither driver takes a name that was not UTF-8."""
    return text.replace("\0", "").encode(errors="backslashreplace").decode()
