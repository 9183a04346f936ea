"""Which page of which query a source reads next. Its cursors and back-offs outlive the process."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple

import sqlalchemy as sql

from vlogmine_core.settings.crawler import CrawlerSettings
from vlogmine_crawler.budget import policy
from vlogmine_crawler.budget.tallies import capped_uploaders
from vlogmine_crawler.discovery.candidates import key_of
from vlogmine_crawler.sources.source import Page
from vlogmine_crawler.state.tables import State, listings, put, reports, tallies

LEASE_SECONDS = 300
POLLS_PER_SEARCH = 24  # searches and followed uploaders are read that much less often
MOST_DOUBLINGS = 4  # of that wait, while they bring nothing new
MOST_PAGES = 10_000  # ends a listing whose cursors go in a circle
FAILURES_TO_REST = 3
FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 30, 6 * 3600


class Listing(NamedTuple):
    query: str
    kind: str
    cursor: str
    pages: int
    fresh: int
    idle: int
    failures: int
    readings: int


class Listings:
    """Of one source."""

    def __init__(self, source: str, state: State, settings: CrawlerSettings) -> None:
        self._key = {"source": source}
        self._state, self._settings = state, settings

    def declare(self, kinds: Mapping[str, str], place: str) -> None:
        """The kind of each query in the settings. Cursors that belong to another place go."""
        mine = listings.delete().filter_by(**self._key)
        with self._state.writing() as db:
            if db.execute(mine.where(listings.c.place.not_in([place, ""]))).rowcount:
                db.execute(mine)
            known = sql.select(listings.c.query, listings.c.kind).filter_by(**self._key)
            had = dict(db.execute(known).all())
            for query, kind in had.items():
                if kind != kinds.get(query, "follow"):
                    db.execute(mine.filter_by(query=query))
            new = [
                {**self._key, "query": query, "kind": kind, "place": place}
                for query, kind in kinds.items()
                if had.get(query) != kind
            ]
            if new:
                db.execute(listings.insert(), new)
            put(db, reports, self._key, error="")

    def wake(self) -> None:
        """Makes all due now, but for what the site itself has told to wait."""
        with self._state.writing() as db:
            db.execute(listings.update().filter_by(**self._key).values(due_at=0))
            put(db, reports, self._key, due_at=0)

    def take(self) -> Listing | None:
        now = time.time()
        dimension = sql.case((listings.c.kind == "follow", "uploader"), else_="query")
        name = sql.case((listings.c.kind == "follow", listings.c.uploader), else_=listings.c.query)
        record = sql.and_(tallies.c.dimension == dimension, tallies.c.name == name)
        due = (
            sql.select(listings, tallies.c.bonus)
            .outerjoin_from(listings, tallies, record)
            .where(listings.c.source == self._key["source"])
            .where(listings.c.due_at <= now, listings.c.held_until <= now)
        )
        with self._state.writing() as db:
            if (db.scalar(sql.select(reports.c.due_at).filter_by(**self._key)) or 0) > now:
                return None
            capped = capped_uploaders(db, self._settings)
            rows = db.execute(due.where(listings.c.uploader.not_in(capped))).all()
            if not rows:
                return None
            best = max(rows, key=_worth)
            self._change(db, best.query, due_at=now + LEASE_SECONDS)
        return Listing(*(getattr(best, field) for field in Listing._fields))

    def advance(self, listing: Listing, page: Page, fresh: int, problem: str) -> None:
        # A search or an uploader lists its news first; a folder or a playlist may not.
        has_caught_up = listing.kind != "own" and listing.readings and page.candidates and not fresh
        goes_on = page.cursor not in (None, listing.cursor) and listing.pages < MOST_PAGES
        fresh += listing.fresh
        state: dict[str, Any] = {"cursor": page.cursor, "pages": listing.pages + 1, "due_at": 0}
        if has_caught_up or not goes_on:
            idle = 0 if fresh else listing.idle + 1
            wait = 60 * self._settings.poll_minutes
            if listing.kind != "own":
                wait *= POLLS_PER_SEARCH * 2 ** min(idle, MOST_DOUBLINGS)
            state = {"cursor": "", "pages": 0, "idle": idle, "readings": listing.readings + 1}
            state["due_at"], fresh = time.time() + wait, 0
        is_first = listing.kind == "own" and not listing.pages
        noted = {"problem": problem} if problem or is_first else {}
        with self._state.writing() as db:
            self._change(db, listing.query, **state, fresh=fresh, failures=0, error="")
            put(db, reports, self._key, pages=reports.c.pages + 1, failures=0, error="", **noted)

    def fail(self, listing: Listing, cause: str) -> None:
        failures = listing.failures + 1
        # The cursor may be what has gone bad: they expire.
        restart = {"cursor": "", "pages": 0} if failures % FAILURES_TO_REST == 0 else {}
        with self._state.writing() as db:
            due_at = _after(failures - 1)
            self._change(
                db, listing.query, failures=failures, error=cause, due_at=due_at, **restart
            )
            in_a_row = 1 + (db.scalar(sql.select(reports.c.failures).filter_by(**self._key)) or 0)
            rest = _after(in_a_row - FAILURES_TO_REST) if in_a_row >= FAILURES_TO_REST else 0
            put(db, reports, self._key, failures=in_a_row, due_at=rest)

    def hold(self, listing: Listing, cause: str, until: float) -> None:
        """All of its kind: searches can have a quota of their own."""
        with self._state.writing() as db:
            alike = listings.update().filter_by(**self._key, kind=listing.kind)
            db.execute(alike.values(held_until=until))
            self._change(db, listing.query, error=cause, due_at=0)

    def give_back(self, listing: Listing) -> None:
        with self._state.writing() as db:
            self._change(db, listing.query, due_at=0)

    def stop(self, cause: str) -> None:
        """For a fault of the source as a whole, such as a refused key."""
        with self._state.writing() as db:
            put(db, reports, self._key, error=cause, due_at=_after(FAILURES_TO_REST))

    def _change(self, db: sql.Connection, query: str, **values: Any) -> None:
        db.execute(listings.update().filter_by(**self._key, query=query).values(values))


def _worth(row: Any) -> tuple[float, str]:
    """Equals go by a hash, so that languages and themes mix from the first day."""
    worth = policy.worth_of_page(row.kind, row.bonus or 0, row.pages, row.readings)
    return worth / (1 + row.failures + row.idle), key_of(row.query)


def _after(doublings: int) -> float:
    return time.time() + min(FIRST_WAIT_SECONDS << min(doublings, 20), LONGEST_WAIT_SECONDS)
