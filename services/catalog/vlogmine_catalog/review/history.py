"""All tallies of a catalog, in memory. Only videos whose answers have changed are read again."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Lock
from typing import NamedTuple

import sqlalchemy as sql

from vlogmine_catalog.index import Index, clips, objects, videos
from vlogmine_catalog.review.tallies import Indexed, ItemKey, Tally, tallies_of
from vlogmine_core.annotations import answers_of
from vlogmine_core.ledger import manifest_of
from vlogmine_core.review_pb2 import Review
from vlogmine_core.store import Store

READERS = 8  # since S3 answers one request slowly


class _Video(NamedTuple):
    stamp: tuple[int, str]
    tallies: dict[ItemKey, Tally]
    flags: list[Review]
    reviews: int


class History:
    def __init__(self, store: Store, index: Index) -> None:
        self._store, self._index = store, index
        self._videos: dict[str, _Video] = {}
        self._revision = ""
        self._lock = Lock()
        self.tallies: dict[str, dict[str, Tally]] = defaultdict(dict)  # by task, then by subject

    @contextmanager
    def current(self) -> Iterator[None]:
        """Read it only within this, which lets one thread in at a time."""
        with self._lock:
            if (revision := self._index.mark()) != self._revision:
                self._catch_up()
                self._revision = revision
            yield

    def flags(self) -> list[Review]:
        return [flag for video in self._videos.values() for flag in video.flags]

    def reviews(self) -> int:
        return sum(video.reviews for video in self._videos.values())

    def _catch_up(self) -> None:
        answered = (
            sql.select(videos.c.id, videos.c.batches, objects.c.stamp)
            .join_from(videos, objects, objects.c.key == videos.c.manifest)
            .where(videos.c.batches > 0, videos.c.url.is_not(None))
        )
        with self._index.reading() as db:
            stamps = {name: (batches, stamp) for name, batches, stamp in db.execute(answered)}
        for name in [name for name, had in self._videos.items() if had.stamp != stamps.get(name)]:
            for task, subject in self._videos.pop(name).tallies:
                del self.tallies[task][subject]
        new = {name: stamp for name, stamp in stamps.items() if name not in self._videos}
        with ThreadPoolExecutor(READERS) as readers:
            for name, video in zip(new, readers.map(self._read, new, new.values()), strict=True):
                self._videos[name] = video
                for (task, subject), tally in video.tallies.items():
                    self.tallies[task][subject] = tally

    def _read(self, video_id: str, stamp: tuple[int, str]) -> _Video:
        columns = sql.select(*(clips.c[name] for name in Indexed._fields))
        with self._index.reading() as db:
            rows = db.execute(columns.where(clips.c.video_id == video_id))
            indexed = {row.id: Indexed(*row) for row in rows}
        manifest, answers = manifest_of(video_id, self._store), answers_of(self._store, video_id)
        tallies = tallies_of(manifest, answers, indexed) if manifest else {}
        return _Video(stamp, tallies, answers.flags(), len(answers.reviews) + len(answers.undone))
