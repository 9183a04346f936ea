"""Chooses the name of a video that was found in several places."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence

import sqlalchemy as sql

from vlogmine_catalog.schema import sources
from vlogmine_core.identity import is_local, path_of


def places_of(
    db: sql.Connection, video_ids: Iterable[str] | sql.Select[str]
) -> defaultdict[str, list[str]]:
    """The URLs of each video's sources."""
    query = sql.select(sources.c.video_id, sources.c.url).where(sources.c.video_id.in_(video_ids))
    places = defaultdict(list)
    for video_id, url in db.execute(query):
        places[video_id].append(url)
    return places


def ranked(first_url: str, urls: Sequence[str]) -> list[str]:
    """The video's present URL, and then those of its copies."""
    if len(urls) < 2:
        return list(urls)
    ordered = sorted(urls, key=lambda url: (url != first_url, url))
    # A video with no file left stays listed: its disk may only be unplugged.
    return [url for url in ordered if _is_there(url)] or ordered[:1]


def present_url(first_url: str, urls: Sequence[str]) -> str | None:
    return next(iter(ranked(first_url, urls)), None)


def _is_there(url: str) -> bool:
    return not is_local(url) or os.access(path_of(url), os.F_OK)
