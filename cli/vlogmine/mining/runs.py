"""What one call of `mine`, `submit` or `retry` does, whichever runner does the work."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from vlogmine.mining.finished import without_done
from vlogmine.mining.inputs import Typed
from vlogmine.mining.summary import crawl_summary
from vlogmine.workspace.opening import Opened
from vlogmine_catalog.funnel import Funnel
from vlogmine_catalog.inventory import Failure
from vlogmine_core.errors import SetupError
from vlogmine_core.events_pb2 import Video
from vlogmine_core.identity import name_of
from vlogmine_core.records import Record
from vlogmine_core.storage.erasures import ErasedError, sieve
from vlogmine_core.stored_pb2 import Manifest, Source
from vlogmine_crawler.intake.folders import Listing

if TYPE_CHECKING:  # a run over files loads none of the crawler's tables, nor its web client
    from vlogmine_crawler.discovery.candidates import Scope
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
    crawl: "Summary | None"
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
    def work_queue(self, state: "State", scope: "Scope", most: int | None) -> None:
        """Takes the crawler's candidates, and downloads at most so many."""

    @abstractmethod
    def retry_letter(self, source: Source) -> None:
        """Takes a dead letter that names no video."""

    @abstractmethod
    def is_stuck(self, source: Source) -> bool:
        """Whether `retry` should take an unfinished video."""

    def take(self, videos: list[Video], listing: Listing, typed: Sequence[Typed]) -> Run:
        """What `find_videos` made of the user's inputs."""
        if not typed:
            return self.run(videos, listing)
        from vlogmine.mining.typed_sources import take_typed

        return take_typed(self, videos, listing, typed)

    def run(
        self, videos: list[Video], listing: Listing, then: Callable[[], None] = lambda: None
    ) -> Run:
        if listing.ignored:
            self.watcher.note(f"Files ignored as not video: {listing.ignored}.")
        for path, cause in listing.unreadable.items():
            self.report_failure(path.absolute().as_uri(), cause)
        videos = self.without_forgotten(videos)
        todo = without_done(videos, self.place)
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
