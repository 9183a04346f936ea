"""Counts what went in and what became of it."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import sqlalchemy as sql

from vlogmine_catalog.inventory import LISTED, Failure, Inventory
from vlogmine_catalog.schema import clips, videos
from vlogmine_core.identity import name_of
from vlogmine_core.outcomes import DropReason
from vlogmine_core.times import to_seconds


@dataclass(frozen=True)
class Funnel:
    videos: int
    video_seconds: float
    segments: int  # kept plus dropped
    kept: int
    kept_seconds: float
    dropped: dict[str, int]
    failures: list[Failure]
    unfinished: list[str]
    duplicates: dict[str, str]
    replaced: list[str]

    @classmethod
    def of(cls, inventory: Inventory) -> Self:
        summed = (videos.c.duration_us, videos.c.segments, videos.c.kept, videos.c.kept_us)
        totals = sql.select(sql.func.count(), *map(sql.func.sum, summed)).where(LISTED)
        reasons = sql.select(clips.c.drop_reason, sql.func.count()).group_by(clips.c.drop_reason)
        with inventory.index.reading() as db:
            figures = [int(figure or 0) for figure in db.execute(totals).one()]
            dropped = Counter(dict(db.execute(reasons.where(clips.c.drop_reason > "")).all()))
        count, duration_us, segments, kept, kept_us = figures
        dropped[DropReason.TOO_SHORT.value] += segments - kept - dropped.total()
        return cls(
            videos=count,
            video_seconds=to_seconds(duration_us),
            segments=segments,
            kept=kept,
            kept_seconds=to_seconds(kept_us),
            dropped=dict((+dropped).most_common()),
            failures=[Failure(name_of(s.video.url), s.failure) for s in inventory.failed],
            unfinished=[name_of(source.video.url) for source in inventory.unfinished],
            duplicates=inventory.duplicates,
            replaced=inventory.replaced,
        )
