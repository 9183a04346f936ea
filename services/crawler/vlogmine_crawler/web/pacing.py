"""Rate limits and quotas. They are kept in the database, so all crawlers keep them together."""

import time
from collections.abc import Callable
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Literal, TypeVar

import sqlalchemy as sql

from vlogmine_core.settings.crawler import CrawlerSettings
from vlogmine_crawler.sources.source import WaitError
from vlogmine_crawler.state.tables import State, paces, put, quotas

BURST = 10  # what a rested host gets at once
USUAL_HOLD_SECONDS = 60  # after a 429 that names no time
LONGEST_HOLD_SECONDS = 7 * 24 * 3600
PATIENCE_SECONDS = 60  # a wait as short as this is sat out
Kind = Literal["request", "download"]
T = TypeVar("T")


class Pacer:
    def __init__(
        self, state: State, settings: CrawlerSettings, on_wait: Callable[[], None] = lambda: None
    ) -> None:
        self._state, self._on_wait = state, on_wait
        self._gaps = {
            "request": 1 / settings.requests_per_second,
            "download": 3600 / settings.downloads_per_hour,
        }

    def take_turn(self, host: str, kind: Kind = "request") -> None:
        """Sleeps until the host's next turn. Raises a WaitError while the host has said to wait."""
        gap = self._gaps[kind]
        with self._state.writing() as db:
            now = time.time()
            times = sql.select(paces.c.kind, paces.c.next_at).filter_by(host=host)
            next_at = dict(db.execute(times).all())
            if next_at.get("hold", 0) > now:
                raise WaitError("rate_limited", next_at["hold"])
            turn = max(next_at.get(kind, 0), now - (BURST - 1) * gap)
            put(db, paces, {"host": host, "kind": kind}, next_at=turn + gap)
        _sleep_until(turn, self._on_wait)

    def heed(self, host: str, status: int, retry_after: str | None) -> None:
        """Raises a WaitError if this answer asks for a pause, and makes all crawlers keep it."""
        if status == 429 or (status >= 400 and retry_after):
            until = self.hold(host, time.time() + seconds_to_wait(retry_after or "")).until
            raise WaitError("rate_limited", until, is_guess=not retry_after)

    def hold(self, host: str, until: float) -> WaitError:
        key = {"host": host, "kind": "hold"}
        with self._state.writing() as db:
            until = max(until, db.scalar(sql.select(paces.c.next_at).filter_by(**key)) or 0)
            put(db, paces, key, next_at=until)
        return WaitError("rate_limited", until)

    def spend(self, quota: str, units: int, allowance: int, until: float) -> None:
        with self._state.writing() as db:
            current = sql.select(quotas).filter_by(name=quota).where(quotas.c.until > time.time())
            row = db.execute(current).first()
            spent, until = (row.spent, row.until) if row else (0, until)
            if spent + units > allowance:
                raise WaitError("quota_exhausted", until)
            put(db, quotas, {"name": quota}, spent=spent + units, allowance=allowance, until=until)


def outwaiting(call: Callable[[], T], on_wait: Callable[[], None] = lambda: None) -> T:
    """Calls once more after a short rate limit."""
    try:
        return call()
    except WaitError as error:
        if error.until > time.time() + PATIENCE_SECONDS:
            raise
        _sleep_until(error.until, on_wait)
    return call()


def _sleep_until(end: float, on_wait: Callable[[], None]) -> None:
    while (left := end - time.time()) > 0:
        on_wait()
        time.sleep(min(left, 1))


def busy_hosts(now: float) -> sql.Select[str]:
    """Those from which nothing can be downloaded just now."""
    return sql.select(paces.c.host).where(paces.c.kind != "request", paces.c.next_at > now)


def seconds_to_wait(retry_after: str) -> float:
    """The header holds seconds or a date."""
    seconds = float(USUAL_HOLD_SECONDS)
    with suppress(ValueError, OverflowError):
        if retry_after.strip().isdecimal():
            seconds = float(retry_after)
        elif date := parsedate_tz(retry_after):
            seconds = mktime_tz(date) - time.time()
    return min(max(seconds, 1), LONGEST_HOLD_SECONDS)
