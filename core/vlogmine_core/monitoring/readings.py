"""Figures for Prometheus that a server must be asked for."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from prometheus_client import REGISTRY, Metric
from prometheus_client.registry import Collector

from vlogmine_core.errors import VlogmineError

WAIT_SECONDS = 0.5  # a service has up to five readings, and a scrape under `up` gets 5 s
REST_FACTOR = 20  # so that a costly figure, such as a large store's size, takes 5% of a core
log = logging.getLogger("vlogmine.metrics")
T = TypeVar("T")


class Reading(Generic[T]):
    """Asked for in a thread, or a server that hangs would time out the scrape that shows it."""

    def __init__(self, ask: Callable[[], T], unknown: T) -> None:
        self._ask, self._unknown, self._latest = ask, unknown, unknown
        self._asking = threading.Lock()
        self._due = 0.0

    def latest(self) -> T:
        """The new answer if it comes soon, else the one before. A fault makes it unknown."""
        if time.monotonic() >= self._due and self._asking.acquire(blocking=False):
            thread = threading.Thread(target=self._renew, daemon=True)
            thread.start()
            thread.join(WAIT_SECONDS)
        return self._latest

    def _renew(self) -> None:
        try:
            self._latest = self._ask()
        except Exception as error:
            self._latest = self._unknown
            if not isinstance(error, VlogmineError):  # the stages log an outage themselves
                log.exception("cannot read a metric")
        finally:
            self._due = time.monotonic() + REST_FACTOR * time.thread_time()
            self._asking.release()


class _Families(Collector):
    def __init__(self, ask: Callable[[], Iterable[Metric]]) -> None:
        self._reading = Reading[list[Metric]](lambda: list(ask()), [])

    def describe(self) -> list[Metric]:
        return []  # or the registry would collect at once, to learn the names

    def collect(self) -> list[Metric]:
        return self._reading.latest()


def report(ask: Callable[[], Iterable[Metric]]) -> None:
    """Adds its metrics to /metrics. They are absent while their server is away."""
    REGISTRY.register(_Families(ask))
