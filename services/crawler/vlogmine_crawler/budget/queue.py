"""The download queue: best first, with leases that a killed crawler's successor takes over."""

import re
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy as sql

from vlogmine_core.errors import InputError, OutageError, PassingError
from vlogmine_core.events_pb2 import Video, Yield
from vlogmine_core.settings import Settings
from vlogmine_crawler.budget import policy, tallies
from vlogmine_crawler.discovery.candidates import Scope, key_of
from vlogmine_crawler.sources.answers import plain
from vlogmine_crawler.sources.source import UnavailableError, WaitError
from vlogmine_crawler.state.forgetting import delete_row
from vlogmine_crawler.state.outcomes import WORTH_A_RETRY, DeclinedError, Outcome, Step
from vlogmine_crawler.state.tables import State, paces, put, videos
from vlogmine_crawler.web.client import host_of
from vlogmine_crawler.web.guard import RefusedError
from vlogmine_crawler.web.pacing import Pacer, busy_hosts

LEASE_SECONDS = 30
RETRY_SECONDS = (5, 300, 3600, 6 * 3600)
LIVE_SECONDS = 12 * 3600  # by then a stream may have become a video
ASIDE_WAITS, LONGEST_ASIDE_SECONDS = 24, 24 * 3600
# Words, since yt-dlp passes on no more of the system's error.
OFFLINE = re.compile(r"(?i)name resolution|service not known|nodename|unreachable|no route")
OFFLINE_SECONDS = 300


class Queue:
    def __init__(self, state: State, settings: Settings) -> None:
        self._state, self._rules = state, settings.crawler
        self._held: set[str] = set()

    def has_work(self, scope: Scope, within_seconds: float = 0) -> bool:
        with self._state.reading() as db:
            due = self._due(db, scope, time.time() + within_seconds)
            # In this order SQLite reads the index alone while it passes over a busy host.
            return db.execute(due.order_by(videos.c.priority.desc()).limit(1)).first() is not None

    def is_downloading(self, scope: Scope) -> bool:
        leased = sql.select(videos.c.key).filter_by(step=Step.DOWNLOAD, outcome=Outcome.DOWNLOADING)
        with self._state.reading() as db:
            live = leased.where(videos.c.due_at > time.time(), scope.condition)
            return db.execute(live.limit(1)).first() is not None

    def take(self, scope: Scope) -> Video | None:
        """Leases the next video. `keeping_leases` renews the lease until the download has ended."""
        with self._state.writing() as db:
            now = time.time()
            downloads = tallies.tally_of(db, *tallies.TOTAL).downloads
            explores = policy.is_time_to_explore(downloads, self._rules)
            order = videos.c.key if explores else videos.c.priority.desc()
            key = db.scalar(self._due(db, scope, now).order_by(order).limit(1))
            if key is None:
                return None
            row = db.execute(sql.select(videos).filter_by(key=key)).one()
            lease = {"outcome": Outcome.DOWNLOADING, "due_at": now + LEASE_SECONDS}
            if row.explored is None:
                lease["explored"] = explores
                tallies.add(db, *tallies.TOTAL, downloads=1)
                if row.uploader:
                    tallies.add(db, "uploader", row.uploader, downloads=1)
            if row.attempts > len(RETRY_SECONDS):
                cause = f"the crawler died {row.attempts} times while downloading it"
                lease = {"step": Step.ENDED, "outcome": Outcome.FAILED, "detail": cause}
            _update(db, key, **lease, attempts=row.attempts + 1)
        if "step" in lease:
            return self.take(scope)
        self._held.add(key)
        return Video.FromString(row.video)

    @contextmanager
    def keeping_leases(self) -> Iterator[None]:
        """What is still held at the end is given back, as if it had not been tried."""
        ended = threading.Event()

        def renew() -> None:
            while not ended.wait(LEASE_SECONDS / 4):
                self._change_held(due_at=time.time() + LEASE_SECONDS)

        renewal = threading.Thread(target=renew, daemon=True)
        renewal.start()
        try:
            yield
        finally:
            ended.set()
            renewal.join()
            self._change_held(outcome=Outcome.QUEUED, due_at=0, attempts=videos.c.attempts - 1)
            self._held.clear()

    def downloaded(self, url: str) -> None:
        now = time.time()
        moved = {"step": Step.MINE, "outcome": Outcome.DOWNLOADED, "detail": "", "due_at": 0}
        with self._state.writing() as db:
            _update(db, key_of(url), **moved, downloaded_at=now)
        self._held.discard(key_of(url))

    def not_downloaded(self, url: str, error: InputError) -> tuple[Outcome, bool]:
        """The outcome, and whether it is the last one."""
        key = key_of(url)
        if isinstance(error, WaitError):  # also where it was another host that said so
            Pacer(self._state, self._rules).hold(host_of(url), error.until)
        with self._state.writing() as db:
            last_try = sql.select(videos.c.attempts, videos.c.detail).filter_by(key=key)
            attempts, last_cause = db.execute(last_try).first() or (0, "")  # forgotten since
            outcome, due_at = _verdict(error, attempts)
            # If it is this video that draws the refusal, it would keep its host held for good.
            if isinstance(error, WaitError) and last_cause == str(error):
                due_at += min(ASIDE_WAITS * (due_at - time.time()), LONGEST_ASIDE_SECONDS)
            # These fail at once, so an outage would soon use up the tries of the whole queue.
            if isinstance(error, PassingError) and OFFLINE.search(str(error)):
                rest = {"host": host_of(url), "kind": "rest"}
                put(db, paces, rest, next_at=time.time() + OFFLINE_SECONDS)
            _update(
                db,
                key,
                step=Step.DOWNLOAD if due_at else Step.ENDED,
                outcome=outcome,
                detail=plain(getattr(error, "detail", str(error))),
                due_at=due_at,
                attempts=attempts - isinstance(error, WaitError),
            )
        self._held.discard(key)
        return outcome, not due_at

    def forget(self, url: str) -> None:
        with self._state.writing() as db:
            delete_row(db, url)
        self._held.discard(key_of(url))

    def in_pipeline(self) -> list[Video]:
        with self._state.reading() as db:
            stored = db.scalars(sql.select(videos.c.video).filter_by(step=Step.MINE))
            return [Video.FromString(video) for video in stored]

    def end(
        self,
        url: str,
        outcome: Outcome,
        detail: str = "",
        kept_clips: int = 0,
        size_bytes: int = 0,
        yields: Iterable[Yield] = (),
    ) -> None:
        """The pipeline has ended with it. Only the first to say so counts."""
        key = key_of(url)
        with self._state.writing() as db:
            row = db.execute(sql.select(videos).filter_by(key=key, step=Step.MINE)).first()
            if row is None:
                return
            results = {"kept_clips": kept_clips, "size_bytes": size_bytes}
            _update(db, key, step=Step.ENDED, outcome=outcome, detail=plain(detail), **results)
            is_first = row.kept_clips is None
            more = kept_clips - (row.kept_clips or 0)
            tallies.add(db, *tallies.TOTAL, videos=int(is_first), kept_clips=more)
            tallies.add_parts(db, yields if is_first else ())

    def requeue(self, urls: Iterable[str]) -> None:
        """For files that have changed since they were mined."""
        again = {"step": Step.DOWNLOAD, "outcome": Outcome.QUEUED, "attempts": 0}
        self._reopen(urls, videos.c.step == Step.ENDED, again)

    def reopen_failed(self, urls: Iterable[str]) -> None:
        """For failures that were run again outside the queue, so that the new result counts."""
        again = {"step": Step.MINE, "outcome": Outcome.DOWNLOADED}
        self._reopen(urls, videos.c.outcome.in_(WORTH_A_RETRY), again)

    def _reopen(
        self, urls: Iterable[str], condition: sql.ColumnElement[bool], values: dict[str, Any]
    ) -> None:
        again = videos.update().where(condition).values(**values, detail="", due_at=0)
        with self._state.writing() as db:
            for url in urls:
                db.execute(again.filter_by(key=key_of(url)))

    def _due(self, db: sql.Connection, scope: Scope, now: float) -> sql.Select[str]:
        due = sql.select(videos.c.key).where(
            videos.c.step == Step.DOWNLOAD,
            videos.c.due_at <= now,
            videos.c.host.not_in(busy_hosts(now)),
            scope.condition,
        )
        is_typed = videos.c.asked > ""
        if tallies.has_reached_target(db, self._rules):
            # Asked apart and by the other index, or a resting crawler would read its whole queue.
            typed = sql.select(videos.c.key).where(
                is_typed, videos.c.step.concat("") == Step.DOWNLOAD
            )
            return due.where(is_typed if db.scalar(typed.limit(1)) else sql.false())
        capped = tallies.capped_uploaders(db, self._rules)
        return due.where(videos.c.uploader.not_in(capped) | videos.c.named | is_typed)

    def _change_held(self, **values: Any) -> None:
        if keys := list(self._held):
            held = videos.update().filter_by(outcome=Outcome.DOWNLOADING)
            with suppress(OutageError), self._state.writing() as db:  # the lease then runs out
                db.execute(held.where(videos.c.key.in_(keys)).values(values))


def _verdict(error: InputError, attempts: int) -> tuple[Outcome, float]:
    """The outcome, and when to try again; 0 is never."""
    may_retry = attempts <= len(RETRY_SECONDS)
    if isinstance(error, WaitError):
        return Outcome(error.outcome), error.until
    if isinstance(error, UnavailableError | DeclinedError):
        is_live = error.outcome == Outcome.LIVE
        return Outcome(error.outcome), time.time() + LIVE_SECONDS if is_live and may_retry else 0
    if isinstance(error, PassingError) and may_retry:
        return Outcome.RETRYING, time.time() + RETRY_SECONDS[attempts - 1]
    return Outcome.REFUSED_ADDRESS if isinstance(error, RefusedError) else Outcome.FAILED, 0


def _update(db: sql.Connection, key: str, **values: Any) -> None:
    db.execute(videos.update().filter_by(key=key).values(values))
