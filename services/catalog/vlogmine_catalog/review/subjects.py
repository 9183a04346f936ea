"""The clips or videos that a task can ask about, by how informative they are and at random."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import chain
from typing import TypeVarTuple

import sqlalchemy as sql

from vlogmine_catalog.reading import Catalog
from vlogmine_catalog.review.uncertainty import uncertainty_of
from vlogmine_catalog.schema import clips, joined, videos
from vlogmine_core.answers.tasks import TASKS
from vlogmine_core.outcomes import DropReason

FIRST_PAGE = 50
RATED_AT_ONCE = 300
POOL = 3000
MANY = 10_000
# The reasons that an answer can overrule, which a moving camera is not.
OVERRULED = (DropReason.NO_INTERACTION.value, DropReason.REJECTED.value)

Columns = TypeVarTuple("Columns")
Drawn = tuple[float, str]  # a place in the random order, and the id of a clip or a video


class Subjects:
    """Those that people's answers have settled in the index are left out."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._pools: dict[str, dict[str, float]] = defaultdict(dict)
        self._rated_to: dict[str, float] = {}

    def counts(self) -> dict[str, int]:
        """By task, with the settled ones."""
        by_reason = sql.select(clips.c.drop_reason, sql.func.count()).group_by(clips.c.drop_reason)
        shown = sql.select(sql.func.count()).select_from(videos).where(_askable("thumbnails"))
        with self._catalog.reading() as db:
            reasons = db.execute(by_reason).all()
            counts = {t: sum(n for reason, n in reasons if is_askable(t, reason)) for t in TASKS}
            return counts | {"thumbnails": db.execute(shown).scalar_one()}

    def at_random(self, task: str, answered: Collection[str]) -> Iterator[Drawn]:
        """Only what the pipeline kept, since that is what its precision is about."""
        if task == "thumbnails":  # a video's id is a hash
            query = sql.select(videos.c.id).where(_askable(task)).order_by(videos.c.id)
            return ((1.0, row.id) for row in self._rows(query))
        return ((row.draw, row.id) for row in self._rows(_drawn(task, answered)))

    def most_informative(self, task: str, answered: Collection[str]) -> Iterator[str]:
        if task == "thumbnails":
            kept_share = sql.cast(videos.c.kept, sql.Float) / videos.c.segments
            query = sql.select(videos.c.id).where(_askable(task))
            query = query.order_by(sql.func.abs(kept_share - 0.5), videos.c.id)
        elif task == "interaction":
            query = sql.select(clips.c.id).where(_askable(task), _unsettled(task))
            query = query.order_by(clips.c.uncertainty.desc())
        else:
            others = (name for _, name in self.at_random(task, answered))
            return chain(self._pool(task, answered), others)
        return (row.id for row in self._rows(query))

    def _pool(self, task: str, answered: Collection[str]) -> Iterator[str]:
        """To rate every clip takes too long, so each call rates some more, round and round."""
        further = _drawn(task, answered).where(_draw(answered) > self._rated_to.get(task, -1.0))
        with self._catalog.reading() as db:
            rows = db.execute(further.limit(RATED_AT_ONCE)).all()
        self._rated_to[task] = rows[-1].draw if len(rows) == RATED_AT_ONCE else -1.0
        pool = self._pools[task]
        for record in self._catalog.clips(row.id for row in rows):
            pool[record["clip_id"]] = uncertainty_of(task, record)
        best = heapq.nlargest(
            POOL, (name for name in pool if name not in answered), pool.__getitem__
        )
        self._pools[task] = {name: pool[name] for name in best}
        for name in best:
            still = sql.select(clips.c.id).where(clips.c.id == name, clips.c.kept)
            with self._catalog.reading() as db:
                is_kept = db.scalar(still) is not None
            if is_kept:
                yield name
            else:
                del self._pools[task][name]

    def _rows(self, query: sql.Select[*Columns]) -> Iterator[sql.Row[*Columns]]:
        """In short queries, since a writer waits for one that is still being read."""
        offset, size = 0, FIRST_PAGE
        while True:
            with self._catalog.reading() as db:
                rows = db.execute(query.offset(offset).limit(size)).all()
            yield from rows
            if len(rows) < size:
                return
            offset, size = offset + size, 8 * size


def is_askable(task: str, drop_reason: str | None) -> bool:
    if task == "thumbnails":
        return drop_reason != DropReason.FLAGGED
    return not drop_reason or (task == "interaction" and drop_reason in OVERRULED)


def _askable(task: str) -> sql.ColumnElement[bool]:
    """The same, for the two tasks that ask about more than kept clips."""
    unflagged = clips.c.drop_reason.is_distinct_from(DropReason.FLAGGED.value)
    if task == "thumbnails":
        return sql.exists().where(clips.c.video_id == videos.c.id, unflagged)
    # As an expression, or SQLite would look the reasons up and then sort all that it found.
    return sql.func.coalesce(clips.c.drop_reason, "").in_(("", *OVERRULED))


def _unsettled(task: str) -> sql.ColumnElement[bool]:
    return ~clips.c.by_people.contains(joined([task]), autoescape=True)


def _drawn(task: str, answered: Collection[str]) -> sql.Select[float, str]:
    query = sql.select(clips.c.draw, clips.c.id).where(clips.c.kept, _unsettled(task))
    return query.order_by(_draw(answered))


def _draw(answered: Collection[str]) -> sql.ColumnElement[float]:
    """To pass many settled clips through the column's index is slower than to read the table."""
    return clips.c.draw + 0 if len(answered) > MANY else clips.c.draw
