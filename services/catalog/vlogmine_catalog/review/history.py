"""All tallies of a catalog, in memory. Only videos whose answers have changed are read again."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from threading import Event, Lock, Thread
from typing import NamedTuple

import sqlalchemy as sql

from vlogmine_catalog.index import Index, in_parts
from vlogmine_catalog.review.board import Board
from vlogmine_catalog.review.questions import QUESTIONS
from vlogmine_catalog.review.tallies import Indexed, ItemKey, Tally, tallies_of, video_of
from vlogmine_catalog.schema import clips, objects, videos
from vlogmine_core.answers.annotations import answers_of
from vlogmine_core.errors import VlogmineError
from vlogmine_core.review_pb2 import Review
from vlogmine_core.storage.ledger import manifest_of
from vlogmine_core.storage.store import FolderStore, Store

log = logging.getLogger("vlogmine.review")
AT_ONCE = 100  # videos, which a request can wait for
STOP_SECONDS = 5
S3_READERS = 16  # since it answers one request slowly
ANSWERED = (videos.c.batches > 0) & videos.c.url.is_not(None)
# A figure of each video that moves when it gets an answer, is cut anew, or keeps other clips.
WEIGHT = videos.c.kept_us + 1009 * videos.c.segments + videos.c.batches


class _Stamp(NamedTuple):
    weight: int
    batches: int
    manifest: str


class _Video(NamedTuple):
    tallies: dict[ItemKey, Tally]
    flags: list[Review]


class History:
    """Read it only within `so_far` or `whole`, which let one thread in at a time."""

    def __init__(self, store: Store, index: Index) -> None:
        self._store, self._index = store, index
        self._stamps: dict[str, _Stamp] = {}
        self._videos: dict[str, _Video] = {}
        self._unread: dict[str, _Stamp] = {}
        self._weight = 0
        self._revision = ""
        self._lock, self._reading, self._closed = Lock(), Lock(), Event()
        self.boards = {task: Board(task) for task in QUESTIONS}

    @contextmanager
    def so_far(self) -> Iterator[None]:
        """Many videos are read in the background. Until then, only `tally` knows of them.

        To compare every video is slow, so the sum of their weights tells whether to. That misses
        a model's new decision where people have overruled it, which only the estimate needs.
        """
        with self._lock:
            if self._index.mark() != self._revision and self._has_moved():
                self._compare_all()
            if len(self._unread) <= AT_ONCE:
                self._read_now(self._unread)
            elif not self._reading.locked():
                self.read_ahead()
            yield

    @contextmanager
    def whole(self) -> Iterator[None]:
        self._read_on()
        with self._lock:
            self._compare_all()
            self._read_now(self._unread)
            yield

    def tally(self, task: str, subject: str) -> Tally | None:
        self._read_now([subject if task == "thumbnails" else video_of(subject)])
        return self.boards[task].tallies.get(subject)

    def flags(self) -> list[Review]:
        return [flag for video in self._videos.values() for flag in video.flags]

    def reread(self, video_id: str) -> None:
        with self._lock:
            self._compare(ANSWERED & (videos.c.id == video_id), [video_id])
            self._read_now([video_id])

    def read_ahead(self) -> None:
        def read() -> None:
            try:
                self._read_on()
            except VlogmineError as error:
                log.warning("cannot read the earlier answers: %s", error)

        Thread(target=read, daemon=True).start()

    def close(self) -> None:
        """Ends the reading in the background."""
        self._closed.set()
        if self._reading.acquire(timeout=STOP_SECONDS):
            self._reading.release()

    def _read_on(self) -> None:
        """The store is read outside the lock, so that requests go on meanwhile."""
        with self._reading:
            if not self._closed.is_set():
                with self._lock:
                    self._compare_all()
            while self._unread and not self._closed.is_set():
                with self._lock:
                    stamps = dict(islice(self._unread.items(), AT_ONCE))
                read = self._read(list(stamps))
                with self._lock:
                    for name, video in read.items():
                        if self._unread.get(name) == stamps[name]:
                            self._add(name, video)

    def _read_now(self, video_ids: Iterable[str]) -> None:
        for part in in_parts([name for name in video_ids if name in self._unread]):
            for name, video in self._read(part).items():
                self._add(name, video)

    def _has_moved(self) -> bool:
        with self._index.reading() as db:
            total = db.scalar(sql.select(sql.func.sum(WEIGHT)).where(ANSWERED))
        return (total or 0) != self._weight

    def _compare_all(self) -> None:
        if (revision := self._index.mark()) != self._revision:
            self._compare(ANSWERED, list(self._stamps))
            self._revision = revision

    def _compare(self, wanted: sql.ColumnElement[bool], had: Sequence[str]) -> None:
        """Videos that differ from the index become unread."""
        query = sql.select(videos.c.id, WEIGHT, videos.c.batches, objects.c.stamp).where(wanted)
        query = query.join_from(videos, objects, objects.c.key == videos.c.manifest)
        with self._index.reading() as db:
            stamps = {row[0]: _Stamp(*row[1:]) for row in db.execute(query)}
        for name in had:
            if name in self._stamps and self._stamps[name] != stamps.get(name):
                self._remove(name)
        for name, stamp in stamps.items():
            if name not in self._stamps:
                self._stamps[name] = self._unread[name] = stamp
                self._weight += stamp.weight

    def _remove(self, video_id: str) -> None:
        self._weight -= self._stamps.pop(video_id).weight
        if not self._unread.pop(video_id, None):
            for task, subject in self._videos.pop(video_id).tallies:
                self.boards[task].remove(subject)

    def _add(self, video_id: str, video: _Video) -> None:
        del self._unread[video_id]
        self._videos[video_id] = video
        for (task, subject), tally in video.tallies.items():
            self.boards[task].add(subject, tally)

    def _read(self, video_ids: Sequence[str]) -> dict[str, _Video]:
        indexed: dict[str, dict[str, Indexed]] = defaultdict(dict)
        columns = sql.select(clips.c.video_id, *(clips.c[name] for name in Indexed._fields))
        with self._index.reading() as db:
            for video_id, *clip in db.execute(columns.where(clips.c.video_id.in_(video_ids))).all():
                indexed[video_id][clip[0]] = Indexed(*clip)

        def read(name: str) -> _Video:
            manifest, answers = manifest_of(name, self._store), answers_of(self._store, name)
            tallies = tallies_of(manifest, answers, indexed[name]) if manifest else {}
            return _Video(tallies, answers.flags())

        with ThreadPoolExecutor(S3_READERS) as readers:
            each = map if isinstance(self._store, FolderStore) else readers.map
            return dict(zip(video_ids, each(read, video_ids), strict=True))
