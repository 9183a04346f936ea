"""What each uploader and query has cost and given, and what follows from it for the queue."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import sqlalchemy as sql

from vlogmine_core.events_pb2 import Yield
from vlogmine_core.settings.crawler import CrawlerSettings
from vlogmine_crawler.budget import policy
from vlogmine_crawler.sources.answers import plain
from vlogmine_crawler.state.outcomes import Step
from vlogmine_crawler.state.tables import listings, tallies, videos

TOTAL = ("crawl", "")


class Tally(NamedTuple):
    downloads: int = 0
    videos: int = 0
    kept_clips: int = 0
    streamed_videos: int = 0
    streamed_clips: int = 0
    bonus: float = 0.0


def tally_of(db: sql.Connection, dimension: str, name: str) -> Tally:
    columns = sql.select(*(tallies.c[field] for field in Tally._fields))
    return Tally(*db.execute(columns.filter_by(dimension=dimension, name=name)).first() or ())


def add(db: sql.Connection, dimension: str, name: str, **amounts: float) -> None:
    key: dict[str, Any] = {"dimension": dimension, "name": name}
    sums = {field: tallies.c[field] + amount for field, amount in amounts.items()}
    if not db.execute(tallies.update().filter_by(**key).values(sums)).rowcount:
        db.execute(tallies.insert().values(key | amounts))


def add_parts(db: sql.Connection, parts: Iterable[Yield]) -> None:
    """One video's yield, where no Kafka counts it."""
    for part in parts:
        _learn(db, part.dimension, plain(part.name), part.videos, part.kept_clips)


def hear_total(db: sql.Connection, total: Yield) -> None:
    """A total from `sources.yield`. Only its change counts, so a replay adds nothing."""
    name = plain(total.name)
    before = tally_of(db, total.dimension, name)
    more = (total.videos - before.streamed_videos, total.kept_clips - before.streamed_clips)
    if any(more):
        _learn(db, total.dimension, name, *more)
        add(db, total.dimension, name, streamed_videos=more[0], streamed_clips=more[1])


def capped_uploaders(db: sql.Connection, settings: CrawlerSettings) -> list[str]:
    tried = sql.and_(tallies.c.dimension == "uploader", tallies.c.downloads > 0)
    uploaders = db.scalar(sql.select(sql.func.count()).where(tried)) or 0
    cap = policy.uploader_cap(tally_of(db, *TOTAL).downloads, uploaders, settings)
    full = tallies.c.downloads >= int(cap)
    return list(db.scalars(sql.select(tallies.c.name).where(tried, full)))


def has_reached_target(db: sql.Connection, settings: CrawlerSettings) -> bool:
    return 0 < settings.target_clips <= tally_of(db, *TOTAL).kept_clips


def _learn(db: sql.Connection, dimension: str, name: str, more: int, more_clips: int) -> None:
    if dimension not in policy.PRIOR_VIDEOS or not name:
        return
    total, before = tally_of(db, *TOTAL), tally_of(db, dimension, name)
    mean_clips = (total.kept_clips + 1) / (total.videos + 1)
    kept = before.kept_clips + more_clips
    change = policy.bonus(dimension, before.videos + more, kept, mean_clips) - before.bonus
    add(db, dimension, name, videos=more, kept_clips=more_clips, bonus=change)
    waiting = videos.update().where(videos.c[dimension] == name, videos.c.step == Step.DOWNLOAD)
    db.execute(waiting.values(priority=videos.c.priority + change))
    if dimension == "uploader" and kept > 0:
        _follow(db, name)


def _follow(db: sql.Connection, uploader: str) -> None:
    ways = sql.select(videos.c.source, videos.c.follow).filter_by(uploader=uploader).distinct()
    for source, query in db.execute(ways.where(videos.c.follow != "")).all():
        key = {"source": source, "query": query}
        if not db.execute(sql.select(listings.c.kind).filter_by(**key)).first():
            db.execute(listings.insert().values(**key, kind="follow", uploader=uploader))
