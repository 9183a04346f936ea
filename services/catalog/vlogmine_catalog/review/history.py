"""All tallies of a catalog, in memory. Only videos whose answers have changed are read again."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Lock
from typing import NamedTuple

import sqlalchemy as sql

from vlogmine_catalog.index import Index, clips, in_parts, objects, videos
from vlogmine_catalog.review.board import Board
from vlogmine_catalog.review.questions import QUESTIONS
from vlogmine_catalog.review.tallies import Indexed, ItemKey, Tally, tallies_of
from vlogmine_core.annotations import answers_of
from vlogmine_core.ledger import manifest_of
from vlogmine_core.review_pb2 import Review
from vlogmine_core.store import FolderStore, Store

S3_READERS = 16  # since it answers one request slowly
ANSWERED = (videos.c.batches > 0) & videos.c.url.is_not(None)
# A figure of each video that moves when it gets an answer, is cut anew, or keeps other clips.
WEIGHT = videos.c.kept_us + 1009 * videos.c.segments + videos.c.batches


class _Stamp(NamedTuple):
    weight: int
    batches: int
    manifest: str


class _Video(NamedTuple):
    stamp: _Stamp
    tallies: dict[ItemKey, Tally]
    flags: list[Review]
    reviews: int


class History:
    def __init__(self, store: Store, index: Index) -> None:
        self._store, self._index = store, index
        self._videos: dict[str, _Video] = {}
        self._weight = 0
        self._revision = ""
        self._lock = Lock()
        self.boards = {task: Board(task) for task in QUESTIONS}

    @contextmanager
    def current(self, exactly: bool = False) -> Iterator[None]:
        """Read it only within this, which lets one thread in at a time.

        To compare every video is slow, so the sum of their weights tells whether to. That misses
        a model's new decision where people have overruled it, which only the estimate needs.
        """
        with self._lock:
            revision = self._index.mark()
            if revision != self._revision and (exactly or self._has_moved()):
                self._catch_up(ANSWERED, list(self._videos))
                self._revision = revision
            yield

    def reread(self, video_id: str) -> None:
        with self._lock:
            self._catch_up(ANSWERED & (videos.c.id == video_id), [video_id])

    def flags(self) -> list[Review]:
        return [flag for video in self._videos.values() for flag in video.flags]

    def reviews(self) -> int:
        return sum(video.reviews for video in self._videos.values())

    def _has_moved(self) -> bool:
        with self._index.reading() as db:
            total = db.scalar(sql.select(sql.func.sum(WEIGHT)).where(ANSWERED))
        return (total or 0) != self._weight

    def _catch_up(self, wanted: sql.ColumnElement[bool], had: Sequence[str]) -> None:
        query = sql.select(videos.c.id, WEIGHT, videos.c.batches, objects.c.stamp).where(wanted)
        query = query.join_from(videos, objects, objects.c.key == videos.c.manifest)
        with self._index.reading() as db:
            stamps = {row[0]: _Stamp(*row[1:]) for row in db.execute(query)}
        for name in had:
            if name in self._videos and self._videos[name].stamp != stamps.get(name):
                self._remove(name)
        for part in in_parts([name for name in stamps if name not in self._videos]):
            self._add({name: stamps[name] for name in part})

    def _remove(self, video_id: str) -> None:
        video = self._videos.pop(video_id)
        self._weight -= video.stamp.weight
        for task, subject in video.tallies:
            self.boards[task].remove(subject)

    def _add(self, stamps: dict[str, _Stamp]) -> None:
        indexed: dict[str, dict[str, Indexed]] = defaultdict(dict)
        columns = sql.select(clips.c.video_id, *(clips.c[name] for name in Indexed._fields))
        with self._index.reading() as db:
            for video_id, *clip in db.execute(columns.where(clips.c.video_id.in_(stamps))):
                indexed[video_id][clip[0]] = Indexed(*clip)

        def read(name: str) -> _Video:
            manifest, answers = manifest_of(name, self._store), answers_of(self._store, name)
            tallies = tallies_of(manifest, answers, indexed[name]) if manifest else {}
            reviews = len(answers.reviews) + len(answers.undone)
            return _Video(stamps[name], tallies, answers.flags(), reviews)

        with ThreadPoolExecutor(S3_READERS) as readers:
            each = map if isinstance(self._store, FolderStore) else readers.map
            for name, video in zip(stamps, each(read, stamps), strict=True):
                self._videos[name] = video
                self._weight += video.stamp.weight
                for (task, subject), tally in video.tallies.items():
                    self.boards[task].add(subject, tally)
