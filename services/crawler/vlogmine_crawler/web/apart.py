"""A worker process for yt-dlp, which can hang, and grows in a process that lives long."""

from collections.abc import Callable

from vlogmine_core.errors import InputError
from vlogmine_core.workers import Item, Report, Result, Workers

CALLS_PER_WORKER = 50


class Apart:
    def __init__(self, stall_seconds: float) -> None:
        self._stall_seconds = stall_seconds
        self._workers = Workers(1)
        self._calls = 0

    def close(self) -> None:
        self._workers.close()

    def call(self, job: Callable[[Item, Report], Result], item: Item) -> Result:
        self._calls += 1
        if self._calls % CALLS_PER_WORKER == 0:
            self.close()
        [(_, outcome)] = self._workers.run(job, [item], self._stall_seconds)
        if isinstance(outcome, InputError):
            raise outcome
        return outcome
