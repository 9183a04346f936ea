"""Ranks clips by the mean of their frames' stored features, which texts can be compared with."""

import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import sqlalchemy as sql

from vlogmine_catalog.index import VECTORS, in_parts
from vlogmine_catalog.reading import Catalog
from vlogmine_catalog.schema import clips, storable
from vlogmine_catalog.search.shards import SHARD_SIZE, Ids, Shards
from vlogmine_catalog.selection import Selection
from vlogmine_core.errors import InputError
from vlogmine_core.features import POOLED_WIDTH, Floats, FrameFeatures
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import Store, load
from vlogmine_core.stored_pb2 import Features

EmbedTexts = Callable[[Sequence[str]], Floats]
Match = tuple[str, float]  # a clip's id and its cosine
MOST_CHARACTERS = 1000
MOST_MATCHES = 10_000


class Search:
    """Threads may share it. A search first catches up with the index."""

    def __init__(
        self, catalog: Catalog, store: Store, folder: Path, embed_texts: EmbedTexts
    ) -> None:
        self._catalog, self._store = catalog, store
        # A text comes again with each further page and each change of filter.
        self._embed = lru_cache(64)(lambda text: embed_texts([text])[0])
        self._shards = Shards(folder)
        self._lock = threading.RLock()
        self._synced = ""

    def by_text(self, text: str, selection: Selection, limit: int) -> list[Match]:
        if not text.strip():
            raise InputError("the text to search for is empty")
        if len(text) > MOST_CHARACTERS:
            raise InputError(f"the text to search for is over {MOST_CHARACTERS} characters long")
        wanted = self._wanted(selection, limit)
        return self._best(self._embed(storable(text.strip())), wanted, limit)

    def like(self, clip_id: str, selection: Selection, limit: int) -> list[Match]:
        """The clip itself is left out."""
        wanted = self._wanted(selection, limit)
        if not self._catalog.clips([clip_id]):
            raise InputError(f"no clip has the id {clip_id!r}")
        vector = self._vector(clip_id)
        if not vector.any():
            raise InputError(f"{clip_id} was dropped unseen by the models; see `mine --label-all`")
        return self._best(vector, wanted & (clips.c.id != clip_id), limit)

    def sync(self, report: Callable[[int], None] = lambda _: None) -> None:
        """Adds the vectors of new clips, whose number `report` hears first, and prunes."""
        with self._lock:
            mark = self._catalog.index.mark(VECTORS)
            if mark == self._synced:
                return
            with self._shards.changing():
                if not self._shards.match(mark):
                    missing = self._prune()
                    report(len(missing))
                    for start in range(0, len(missing), SHARD_SIZE):
                        self._add(missing[start : start + SHARD_SIZE])
                    self._shards.note(mark)
            self._synced = mark

    def prune(self) -> None:
        """Erases the vectors of clips that have left the index, and adds none."""
        with self._lock, self._shards.changing():
            self._prune()

    def _prune(self) -> Ids:
        """Returns the ids that have no vector yet."""
        wanted, held = self._ids(clips.c.vector >= 0), self._shards.ids()
        self._shards.drop(held[~np.isin(held, wanted)])
        return wanted[~np.isin(wanted, held)]

    def _add(self, ids: Ids) -> None:
        if named := self._clips_of(ids.tolist()):
            vectors = np.stack([self._vector(clip_id) for clip_id in named.values()])
            self._shards.add(np.array(list(named), np.int64), vectors)

    def _vector(self, clip_id: str) -> Floats:
        """Of unit length, or zero for a clip without features."""
        total = np.zeros(POOLED_WIDTH, np.float32)
        try:
            for frame in load(self._store, keys.features(clip_id), Features).frames:
                total += FrameFeatures.unpack(frame).pooled
        except (KeyError, InputError):  # one damaged clip must not end all searching
            return np.zeros_like(total)
        return total / (np.linalg.norm(total) or np.float32(1))

    def _wanted(self, selection: Selection, limit: int) -> sql.ColumnElement[bool]:
        if not 1 <= limit <= MOST_MATCHES:
            raise InputError(f"a search gives from 1 to {MOST_MATCHES} clips, not {limit}")
        return self._catalog.where(selection)

    def _best(self, query: Floats, wanted: sql.ColumnElement[bool], limit: int) -> list[Match]:
        among = self._ids(wanted)
        with self._lock:
            self.sync()
            scores = self._shards.nearest(query, limit, among)
        named = self._clips_of(list(scores))
        # Only the zero vector scores exactly 0.
        return [(named[each], score) for each, score in scores.items() if score and each in named]

    def _clips_of(self, ids: list[int]) -> dict[int, str]:
        query = sql.select(clips.c.vector, clips.c.id)
        with self._catalog.reading() as db:
            parts = (db.execute(query.where(clips.c.vector.in_(part))) for part in in_parts(ids))
            return {number: clip_id for rows in parts for number, clip_id in rows}

    def _ids(self, wanted: sql.ColumnElement[bool]) -> Ids:
        """As one text, which is several times quicker than a row for each."""
        listed = sql.func.aggregate_strings(sql.cast(clips.c.vector, sql.Text), " ")
        with self._catalog.reading() as db:
            return np.fromstring(db.scalar(sql.select(listed).where(wanted)) or "", "i8", sep=" ")
