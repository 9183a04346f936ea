"""The clips' vectors on disk, as faiss indexes.

They are mapped, not read, so they cost no memory that the system cannot take back. A shard is
small, so adding or erasing a video rewrites little. Every vector is compared: no match is missed.
"""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import faiss
import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from vlogmine_core.errors import SetupError
from vlogmine_core.features import POOLED_WIDTH, Floats
from vlogmine_core.storage.store import atomic_write

FORMAT_VERSION = 1
SHARD_SIZE = 8192  # vectors, of 1.5 KB each
Ids = NDArray[np.int64]
NO_IDS: Ids = np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class Shard:
    """Its file never changes: a new one takes its place, under a new name."""

    path: Path
    index: faiss.IndexIDMap
    ids: Ids

    def vectors(self) -> Floats:
        return np.asarray(self.index.index.reconstruct_n(0, len(self.ids)), np.float32)

    def nearest(self, query: Floats, most: int, passes: NDArray[np.bool_]) -> tuple[Floats, Ids]:
        """A row of cosines and one of ids, filled up with -1."""
        # The options hold bare pointers, so these names must keep the two alive.
        bitmap = np.packbits(passes, bitorder="little")
        selector = faiss.IDSelectorBitmap(len(bitmap), faiss.swig_ptr(bitmap))
        options = faiss.SearchParameters()
        options.sel = selector
        cosines, places = self.index.index.search(query[None], most, params=options)
        return cosines, np.where(places < 0, -1, self.ids[places])


class Shards:
    """For one thread at a time. Changes belong inside `changing`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._scratch = folder / ".partial"
        self._note = folder / "synced"
        self._shards: list[Shard] = []

    @contextmanager
    def changing(self) -> Iterator[None]:
        """One process at a time, on the files as they are now."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self._folder / ".lock"):
                shutil.rmtree(self._scratch, ignore_errors=True)  # what a killed process left
                self._open_all()
                yield
        except OSError as error:
            raise SetupError(f"cannot write to {self._folder}: {error.strerror}") from error

    def ids(self) -> Ids:
        return np.concatenate([NO_IDS, *(shard.ids for shard in self._shards)])

    def add(self, ids: Ids, vectors: Floats) -> None:
        least = min(self._shards, key=lambda shard: len(shard.ids), default=None)
        if least and len(least.ids) + len(ids) <= SHARD_SIZE:
            ids, vectors = np.append(least.ids, ids), np.concatenate([least.vectors(), vectors])
            self._remove(least)
        self._write(ids, vectors)

    def drop(self, ids: Ids) -> None:
        for shard in self._shards if len(ids) else ():
            stays = ~np.isin(shard.ids, ids)
            if not stays.all():
                self._remove(shard)
                if stays.any():
                    self._write(shard.ids[stays], shard.vectors()[stays])

    def nearest(self, query: Floats, most: int, among: Ids) -> dict[int, float]:
        """The cosine of each, best first."""
        faiss.omp_set_num_threads(1)  # for this thread: one query leaves the others spinning
        best, among = faiss.ResultHeap(1, most, keep_max=True), np.sort(among)
        for shard in self._shards if len(among) else ():
            # A bitmap, since faiss's set of ids grows slow once it outgrows the processor's cache.
            passes = among.take(among.searchsorted(shard.ids), mode="clip") == shard.ids
            best.add_result(*shard.nearest(query, most, passes))
        best.finalize()
        pairs = zip(best.I[0].tolist(), best.D[0].tolist(), strict=True)
        return {number: cosine for number, cosine in pairs if number >= 0}

    def match(self, mark: str) -> bool:
        """Whether they are just as `note` found them with this mark."""
        return self._note.exists() and self._note.read_text() == self._state(mark)

    def note(self, mark: str) -> None:
        self._note.write_text(self._state(mark))

    def _state(self, mark: str) -> str:
        return " ".join([mark, *sorted(shard.path.name for shard in self._shards)])

    def _open_all(self) -> None:
        known = {shard.path: shard for shard in self._shards}
        shards = []
        for path in sorted(self._folder.glob("*.faiss")):
            shard = None
            if path.name.startswith(f"v{FORMAT_VERSION}-"):
                with suppress(RuntimeError):  # damaged
                    shard = known.get(path) or _open(path)
            if shard:
                shards.append(shard)
            else:
                path.unlink()  # its vectors are made again
        self._shards = shards

    def _remove(self, shard: Shard) -> None:
        """Before its successor is written: a kill then loses vectors, and doubles none."""
        shard.path.unlink()
        self._shards = [other for other in self._shards if other is not shard]

    def _write(self, ids: Ids, vectors: Floats) -> None:
        kind, metric = faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
        index = faiss.IndexIDMap(faiss.IndexScalarQuantizer(POOLED_WIDTH, kind, metric))
        order = ids.argsort()  # which makes looking them up quicker
        index.add_with_ids(vectors[order], ids[order])
        path = self._folder / f"v{FORMAT_VERSION}-{uuid.uuid4().hex}.faiss"
        with atomic_write(path, self._scratch) as file:
            file.write(faiss.serialize_index(index).tobytes())
        self._shards = [*self._shards, _open(path)]


def _open(path: Path) -> Shard:
    index = faiss.read_index(str(path), faiss.IO_FLAG_MMAP_IFC)
    if not isinstance(index, faiss.IndexIDMap):
        raise RuntimeError(f"{path} is not a shard")
    return Shard(path, index, faiss.vector_to_array(index.id_map))
