"""Mines what the lists, feeds, playlists and pages that the user typed stand for."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from vlogmine.mining.inputs import UNLISTED, Typed
from vlogmine.mining.runs import Run, Runner
from vlogmine.mining.standings import report_standing
from vlogmine.mining.summary import may_have_crawled
from vlogmine_catalog.video_yields import yields_of
from vlogmine_core.errors import InputError, SetupError
from vlogmine_core.events_pb2 import Video
from vlogmine_core.storage import keys
from vlogmine_core.storage.erasures import is_erased
from vlogmine_core.storage.ledger import settle, source_at, wishes
from vlogmine_core.storage.store import Store
from vlogmine_crawler.budget.queue import Queue
from vlogmine_crawler.budget.results import collect
from vlogmine_crawler.discovery.candidates import TYPED, Candidates, Origin, Scope
from vlogmine_crawler.discovery.listings import MOST_PAGES
from vlogmine_crawler.discovery.reading import (
    Found,
    connected,
    read_page,
)
from vlogmine_crawler.intake.admission import is_done
from vlogmine_crawler.intake.folders import Listing
from vlogmine_crawler.sources.answers import plain
from vlogmine_crawler.sources.links import web_url
from vlogmine_crawler.sources.source import Page, Source
from vlogmine_crawler.state.outcomes import WORTH_A_RETRY, Outcome, Step
from vlogmine_crawler.state.tables import State
from vlogmine_crawler.web.pacing import outwaiting

# What a second `mine` skips or tries again, as it does a file.
WAS_TRIED = (Outcome.MINED, Outcome.DUPLICATE, *WORTH_A_RETRY)


def take_typed(
    runner: Runner,
    videos: list[Video],
    listing: Listing,
    typed: Sequence[Typed],
    is_retry: bool = False,
) -> Run:
    """What the user names goes straight in; what a feed or a playlist lists goes by the gate."""
    with runner.place.crawler_state() as state:
        candidates = Candidates(state, runner.settings)
        named = [*videos, *(video for one in typed for video in _list(one, runner, state))]
        scope = Scope(asked=[plain(one.own.location) for one in typed])
        listed = []
        if typed:
            candidates.reconsider()
            listed = candidates.standing(scope)
        tried = [entry.video for entry in listed if entry.outcome in WAS_TRIED]
        for video in tried:
            video.MergeFrom(wishes(typed[0].asked))
        unique = list({video.url: video for video in [*tried, *named]}.values())

        def work() -> None:
            _recount(runner, state, unique if is_retry else tried)
            if any(entry.step != Step.ENDED for entry in listed):
                runner.work_queue(state, scope, None)
            told = {video.url for video in unique} | runner.reported
            for entry in candidates.standing(scope) if listed else ():
                if entry.video.url not in told:
                    report_standing(runner, entry)

        return runner.run(unique, listing, work)


def _recount(runner: Runner, state: State, videos: list[Video]) -> None:
    """Tells the crawler of those among its failures that have been run again."""
    if not (videos and may_have_crawled(runner.place.workspace, runner.settings)):
        return
    queue = Queue(state, runner.settings)
    queue.reopen_failed(video.url for video in videos)
    for video in () if runner.has_services else queue.in_pipeline():
        collect(video.url, queue, runner.store, yields_of)


def _list(typed: Typed, runner: Runner, state: State) -> list[Video]:
    """The videos that the input names directly. Others become candidates."""
    own, asked = typed.own, typed.asked
    url = Path(own.location).as_uri() if own.kind == "list" else own.location
    itself = wishes(asked)
    itself.url = url
    if own.kind == "ytdlp" and (
        is_done(itself, runner.store, runner.settings) or is_erased(itself, runner.store)
    ):
        return [itself]
    named: list[Video] = []
    entries, failure = 0, ""
    try:
        with connected(own, runner.settings, state) as source:
            for page, found in _pages(source):
                is_named = source.named or (not entries and _is_one_video(page, own.location))
                entries += len(found) + len(page.problems)
                for _, video in found:
                    _apply(asked, video, overrides=not source.named)
                for problem in page.problems:
                    if is_named:
                        runner.report_failure(url, problem)
                    else:
                        runner.watcher.note(f"{url}: left out {problem}")
                if is_named:
                    named += [video for _, video in found]
                else:
                    origin = Origin(TYPED, asked=plain(own.location))
                    wanted = {v.url for v in runner.without_forgotten([v for _, v in found])}
                    allowed = [(each, video) for each, video in found if video.url in wanted]
                    Candidates(state, runner.settings).add(allowed, origin)
        if not entries:
            raise InputError("it lists no videos")
    except (InputError, SetupError) as error:
        runner.report_failure(url, failure := str(error))
    if own.kind != "list":
        _note_listing(typed, failure, runner.store)
    return named


def _note_listing(typed: Typed, failure: str, store: Store) -> None:
    """Keeps a failure for `status` and `retry`, but never in place of a video's own record."""
    url = typed.own.location
    known = source_at(url, store)
    if known and known.video.fetch == UNLISTED:
        store.delete(keys.source(url))
    if failure:
        unlisted = Video(url=url, fetch=UNLISTED)
        unlisted.MergeFrom(typed.asked)
        settle(unlisted, store, failure)


def _pages(source: Source) -> Iterator[tuple[Page, Found]]:
    cursor, passed = "", {""}
    while len(passed) <= MOST_PAGES:
        page, found = outwaiting(partial(read_page, source, "", cursor))
        yield page, found
        if page.cursor is None or page.cursor in passed:
            return
        passed.add(cursor := page.cursor)


def _is_one_video(page: Page, url: str) -> bool:
    """A site may spell a video's page otherwise than the user did."""
    if len(page.candidates) != 1 or page.cursor is not None:
        return False
    return page.candidates[0].fetch == "ytdlp" or page.candidates[0].url == web_url(url)


def _apply(asked: Video, video: Video, overrides: bool) -> None:
    """A flag goes before a site's word, but not before a row of the user's own list."""
    own = Video(uploader=video.uploader, licence=video.licence or None)
    video.MergeFrom(asked)
    if not overrides:
        video.MergeFrom(own)
