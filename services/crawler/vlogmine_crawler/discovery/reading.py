"""Reads a source, page by page, into the table of candidates."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TypeVar
from urllib.parse import quote_plus

from vlogmine_core.errors import InputError, OutageError, SetupError, VlogmineError
from vlogmine_core.events_pb2 import Video
from vlogmine_core.identity import is_local
from vlogmine_core.settings import Settings
from vlogmine_core.settings.sources import SourceSettings
from vlogmine_core.storage.erasures import sieve
from vlogmine_core.storage.ledger import is_unchanged, source_at
from vlogmine_core.storage.store import Store
from vlogmine_core.workers import attempt
from vlogmine_crawler.budget.queue import Queue
from vlogmine_crawler.discovery.candidates import TYPED, Candidates, Origin, Scope, key_of
from vlogmine_crawler.discovery.listings import Listings
from vlogmine_crawler.discovery.queries import search_queries
from vlogmine_crawler.discovery.screening import video_of
from vlogmine_crawler.sources import open_source
from vlogmine_crawler.sources.answers import plain
from vlogmine_crawler.sources.source import Candidate, Page, Source, WaitError
from vlogmine_crawler.state.tables import State
from vlogmine_crawler.web.client import GuardedWeb

Found = list[tuple[Candidate, Video]]
T = TypeVar("T")


def contained(call: Callable[[], T]) -> T:
    """Whatever goes wrong in it is raised as an error of ours, which stops nothing else."""
    outcome = attempt(lambda *_: call(), None, lambda _: None)
    if isinstance(outcome, VlogmineError):
        raise outcome
    return outcome


def working_scope(settings: Settings, state: State) -> Scope:
    """Leaves out the videos of sources that were removed or turned off.

    It does not list the others, since `crawl` may bring a running service one that is new.
    """
    idle = Candidates(state, settings).sources() - {TYPED}
    for name, own in settings.crawler.sources.items():
        with suppress(VlogmineError), connected(own, settings, state):
            idle.discard(name)
    return Scope(but_for=sorted(idle))


@contextmanager
def connected(own: SourceSettings, settings: Settings, state: State) -> Iterator[Source]:
    with closing(GuardedWeb(settings, state, [])) as web:
        source = contained(lambda: open_source(own, settings, web))
        web.named_hosts = list(contained(source.hosts))
        yield source


def read_page(source: Source, query: str, cursor: str) -> tuple[Page, Found]:
    page = contained(lambda: source.page(query, cursor))
    found, problems = [], list(page.problems)
    for candidate in page.candidates:
        try:
            found.append((candidate, video_of(candidate, source, query)))
        except InputError as error:
            problems.append(str(error))
    return replace(page, problems=[without_key(text, source.own) for text in problems]), found


def without_key(message: object, own: SourceSettings) -> str:
    """A server may quote the key in its complaint."""
    text, key = str(message), own.key.get_secret_value()
    for spelling in (key, quote_plus(key)) if key else ():
        text = text.replace(spelling, "[key]")
    return plain(text)


@dataclass(frozen=True)
class Reading:
    """What came of asking for one page."""

    fresh: int = 0
    problems: Sequence[str] = ()
    error: str = ""
    must_wait: bool = False


class Discovery:
    def __init__(self, name: str, source: Source, state: State, store: Store) -> None:
        self._name, self._source, self._store = name, source, store
        own, settings = source.own, source.settings
        self.listings = Listings(name, state, settings.crawler)
        self._candidates, self._queue = Candidates(state, settings), Queue(state, settings)
        searches = (own.queries or search_queries(settings)) if source.searches else ()
        kinds = dict.fromkeys(searches, "search") | dict.fromkeys(source.listings(), "own")
        self.listings.declare(kinds, key_of(f"{own.kind} {own.location}"))

    def read_next(self) -> Reading | None:
        """None if nothing is due. The cursor moves after the page is stored."""
        listing = self.listings.take()
        if listing is None:
            return None
        try:
            page, found = read_page(self._source, listing.query, listing.cursor)
        except VlogmineError as error:
            cause = without_key(error, self._source.own)
            if isinstance(error, WaitError):
                self.listings.hold(listing, cause, error.until)
            elif isinstance(error, SetupError) and not isinstance(error, OutageError):
                self.listings.give_back(listing)
                self.listings.stop(cause)
            else:
                self.listings.fail(listing, cause)
            return Reading(error=cause, must_wait=isinstance(error, WaitError))
        is_forgotten = sieve(self._store)
        found = [(candidate, video) for candidate, video in found if not is_forgotten(video)]
        search = listing.query if listing.kind == "search" else ""
        fresh = self._candidates.add(found, Origin(self._name, search, self._source.named))
        if changed := [video.url for _, video in found if self._has_changed(video.url)]:
            self._queue.requeue(changed)
        self.listings.advance(listing, page, fresh, page.problems[-1] if page.problems else "")
        return Reading(fresh, page.problems)

    def _has_changed(self, url: str) -> bool:
        known = source_at(url, self._store) if is_local(url) else None
        return known is not None and not is_unchanged(known)
