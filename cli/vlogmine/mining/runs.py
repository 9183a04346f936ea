"""What one call of `mine`, `submit` or `retry` does, whichever runner does the work."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from vlogmine.mining.inputs import UNLISTED, Typed
from vlogmine.terminal.crawl import crawl_summary
from vlogmine.workspace.opening import Opened
from vlogmine_catalog.funnel import Funnel
from vlogmine_catalog.inventory import Failure
from vlogmine_catalog.video_yields import yields_of
from vlogmine_core import keys
from vlogmine_core.erasures import ErasedError, sieve
from vlogmine_core.errors import SetupError
from vlogmine_core.events_pb2 import Video
from vlogmine_core.identity import is_local, name_of, path_of
from vlogmine_core.records import Record
from vlogmine_core.stored_pb2 import Manifest, Source
from vlogmine_core.wire import is_loopback
from vlogmine_crawler.budget.queue import Queue
from vlogmine_crawler.budget.results import collect
from vlogmine_crawler.discovery.candidates import Scope, Standing
from vlogmine_crawler.intake.admission import is_done, wanted_again
from vlogmine_crawler.intake.folders import Listing
from vlogmine_crawler.sources import source_for
from vlogmine_crawler.state.outcomes import WORTH_A_RETRY, Outcome, Step
from vlogmine_crawler.state.summary import Summary
from vlogmine_crawler.state.tables import State


@dataclass(frozen=True)
class Run:
    """What one call did, and the funnel of the whole workspace after it."""

    mined: int
    skipped: int
    queued: int  # left with the services
    failures: list[Failure]
    funnel: Funnel
    clips_file: Path
    index_page: Path
    crawl: Summary | None
    forgotten: int = 0  # inputs that were skipped because `forget` has barred them

    def clips(self) -> Iterator[Record]:
        """The records of clips.jsonl, kept and dropped."""
        with self.clips_file.open(encoding="utf-8") as lines:
            yield from map(json.loads, lines)


class Watcher:
    """Hears how a run goes. This one stays silent."""

    def begin(self, urls: Sequence[str]) -> None: ...
    def note(self, text: str) -> None: ...
    def advance(self, url: str, share: float) -> None: ...
    def end(self, url: str, outcome: str, failed: bool = False) -> None: ...


class Runner(ABC):
    has_services: bool

    def __init__(self, place: Opened, watcher: Watcher) -> None:
        self.place = place
        self.store = place.store
        self.settings = place.settings
        self.watcher = watcher
        self.mined = self.skipped = self.queued = self.forgotten = 0
        self.failures: list[Failure] = []
        self.reported: set[str] = set()  # the URLs of candidates

    @abstractmethod
    def work(self, videos: list[Video]) -> None:
        """Takes videos that are not done yet."""

    @abstractmethod
    def work_queue(self, state: State, scope: Scope, most: int | None) -> None:
        """Takes the crawler's candidates, and downloads at most so many."""

    @abstractmethod
    def retry_letter(self, source: Source) -> None:
        """Takes a dead letter that names no video."""

    @abstractmethod
    def is_stuck(self, source: Source) -> bool:
        """Whether `retry` should take an unfinished video."""

    def run(
        self, videos: list[Video], listing: Listing, then: Callable[[], None] = lambda: None
    ) -> Run:
        if listing.ignored:
            self.watcher.note(f"Files ignored as not video: {listing.ignored}.")
        for path, cause in listing.unreadable.items():
            self.report_failure(path.absolute().as_uri(), cause)
        videos = self.without_forgotten(videos)
        todo = [video for video in videos if not is_done(video, self.store, self.settings)]
        self.skipped += len(videos) - len(todo)
        try:
            if todo:
                self.work(todo)
            then()
        except BaseException:
            # After Ctrl-C too, so that what is finished can be watched.
            with suppress(SetupError):  # which would hide the first cause
                self.place.publish()
            raise
        inventory = self.place.inventory() if self.queued else self.place.publish()
        workspace = self.place.workspace
        counts = (self.mined, self.skipped, self.queued)
        funnel = Funnel.of(inventory)
        files = (workspace.clips_file, workspace.index_page)
        crawl = crawl_summary(workspace, self.settings)
        return Run(*counts, self.failures, funnel, *files, crawl, self.forgotten)

    def without_forgotten(self, videos: list[Video]) -> list[Video]:
        is_forgotten, wanted = sieve(self.store), []
        for video in videos:
            if is_forgotten(video):
                self.report_forgotten(video.url)
            else:
                wanted.append(video)
        return wanted

    def retry(self) -> Run:
        from vlogmine.mining.discovery import take_inputs  # which imports this module

        inventory = self.place.inventory()
        videos, typed = [], []
        for source in (*inventory.failed, *filter(self.is_stuck, inventory.unfinished)):
            url = source.video.url
            if source.HasField("letter"):
                self.retry_letter(source)
            elif source.video.fetch == UNLISTED and (own := source_for(url)):
                asked = wanted_again(source.video)
                asked.url = asked.fetch = ""
                typed.append(Typed(own, asked))
            elif is_local(url) and self._was_removed(path_of(url)):
                self.store.delete(keys.source(url))
                self.watcher.note(f"{name_of(url)} was removed, so it is no longer listed.")
            else:
                videos.append(wanted_again(source.video))
        return take_inputs(self, videos, Listing(), typed, is_retry=True)

    def recount(self, state: State, videos: list[Video]) -> None:
        """Tells the crawler of those among its failures that have been run again."""
        if not videos:
            return
        queue = Queue(state, self.settings)
        queue.reopen_failed(video.url for video in videos)
        for video in () if self.has_services else queue.in_pipeline():
            collect(video.url, queue, self.store, yields_of)

    def report_standing(self, entry: Standing) -> None:
        """A candidate that a rule turned away has not failed."""
        url, text = entry.video.url, ": ".join(filter(None, [entry.outcome, entry.detail]))
        self.reported.add(url)
        if entry.outcome == Outcome.MINED:
            self.mined += 1
            self.watcher.end(url, f"mined, kept clips: {entry.kept_clips}")
        elif entry.outcome == Outcome.REJECTED:
            hint = "crawler.min_thumbnail_score"
            self.watcher.end(url, f"rejected: its thumbnails score {entry.score:.2f} ({hint})")
        elif entry.outcome in WORTH_A_RETRY:
            self.report_failure(url, entry.detail)
        elif entry.step == Step.ENDED or entry.outcome == Outcome.LIVE:
            self.watcher.end(url, text)
        elif self.has_services:
            self.queued += 1
        else:
            self.report_failure(url, f"{text}; the same command goes on with it later")

    def report_mined(self, url: str, manifest: Manifest) -> None:
        self.mined += 1
        clips = manifest.footage.clips
        self.watcher.end(url, f"{sum(clip.kept for clip in clips)} of {len(clips)} clips kept")

    def report_forgotten(self, url: str) -> None:
        self.forgotten += 1
        self.watcher.end(url, str(ErasedError()))

    def report_failure(self, url: str, cause: str) -> None:
        self.failures.append(Failure(name_of(url), cause))
        self.watcher.end(url, cause, failed=True)

    def _was_removed(self, path: Path) -> bool:
        """With its folder gone too, it may only be on a disk that is unplugged.

        Where the store is on another machine, so may the file be.
        """
        host = urlsplit(self.settings.store.endpoint).hostname
        is_gone = not os.path.lexists(path) and os.access(path.parent, os.X_OK)
        return is_gone and (host is None or is_loopback(host))
