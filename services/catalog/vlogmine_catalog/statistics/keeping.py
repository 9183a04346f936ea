"""Keeps the figures at hand while the index changes."""

import threading
from concurrent.futures import Future
from functools import lru_cache
from typing import NamedTuple

from vlogmine_catalog.reading import Catalog
from vlogmine_catalog.selection import Selection
from vlogmine_catalog.statistics.columns import Columns
from vlogmine_catalog.statistics.figures import describe
from vlogmine_core.records import Record
from vlogmine_core.storage.store import Store

MOST_AWAITED = 10_000  # clips; more take longer to read than a page should
MOST_KEPT = 32


class Counted(NamedTuple):
    figures: Record
    is_behind: bool  # the latest clips and answers are not in them yet


class Statistics:
    """Threads may share it."""

    def __init__(self, catalog: Catalog, store: Store) -> None:
        self._catalog, self._store = catalog, store
        self._lock = threading.Lock()
        self._columns: Columns | None = None
        self._reading: Future[Columns] | None = None
        self._describe = lru_cache(MOST_KEPT)(self._count)

    def of(self, selection: Selection) -> Counted:
        revision, columns = self._catalog.index.mark(), self._columns
        if columns is None or columns.revision != revision:
            reading = self.refresh()
            if columns is None or len(columns) <= MOST_AWAITED:
                columns = reading.result()
        figures = self._describe(columns, selection, revision)
        return Counted(figures, columns.revision != self._catalog.index.mark())

    def refresh(self) -> Future[Columns]:
        """Starts to read the index, unless that is going on."""
        with self._lock:
            if self._reading is None or self._reading.done():
                self._reading = Future()
                threading.Thread(target=self._read, args=(self._reading,), daemon=True).start()
            return self._reading

    def _read(self, reading: Future[Columns]) -> None:
        try:
            self._columns = columns = Columns.read(self._catalog, self._store)
        except Exception as error:
            reading.set_exception(error)
        else:
            self._describe.cache_clear()  # which holds on to the old columns
            reading.set_result(columns)

    def _count(self, columns: Columns, selection: Selection, _revision: str) -> Record:
        return describe(columns, columns.rows(selection, self._catalog))
