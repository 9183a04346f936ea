"""A clip as the pages show it: its record, and where its picture and its video are."""

from dataclasses import dataclass
from pathlib import PurePath

from vlogmine_core.records import Record


@dataclass(frozen=True)
class Links:
    poster: str | None
    source: str | None  # the whole video, if a browser can play it
    preview: str | None  # the clip alone
    page: str | None = None


def card(record: Record, links: Links) -> Record:
    return {
        **record,
        "name": display_name(record["title"], record["source"]),
        "seconds": record["end_seconds"] - record["start_seconds"],
        "links": links,
    }


def display_name(title: str | None, source: str) -> str:
    return title or PurePath(source).name
