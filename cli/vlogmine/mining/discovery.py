"""One round of discovery over the configured sources."""

from functools import partial

from vlogmine.mining.runs import Run, Runner
from vlogmine_catalog.inventory import Failure
from vlogmine_core.errors import VlogmineError
from vlogmine_crawler.budget.tallies import has_reached_target
from vlogmine_crawler.discovery.listings import Listings
from vlogmine_crawler.discovery.reading import (
    Discovery,
    connected,
    without_key,
    working_scope,
)
from vlogmine_crawler.intake.folders import Listing
from vlogmine_crawler.state.tables import State


def crawl(runner: Runner, most_downloads: int | None = None) -> Run:
    sources = runner.settings.crawler.sources
    with runner.place.crawler_state() as state:
        with state.reading() as db:
            is_reached = has_reached_target(db, runner.settings.crawler)
        if is_reached:
            runner.watcher.note("The crawl has the clips that crawler.target_clips asks for.")
        for name in () if is_reached else sources:
            _discover(name, runner, state)
        work = partial(
            runner.work_queue, state, working_scope(runner.settings, state), most_downloads
        )
        return runner.run([], Listing(), work)


def _discover(name: str, runner: Runner, state: State) -> None:
    rules, note = runner.settings.crawler, runner.watcher.note
    fresh, errors = 0, []
    try:
        with connected(rules.sources[name], runner.settings, state) as source:
            discovery = Discovery(name, source, state, runner.store)
            discovery.listings.wake()
            for _ in range(rules.pages_per_round):
                if (reading := discovery.read_next()) is None:
                    break
                fresh += reading.fresh
                for problem in reading.problems:
                    note(f"{name}: left out {problem}")
                if reading.must_wait:
                    note(f"{name}: {reading.error}; a later round goes on from there.")
                elif reading.error:
                    errors.append(reading.error)
    except VlogmineError as error:
        errors.append(without_key(error, rules.sources[name]))
        Listings(name, state, rules).stop(errors[-1])
    if fresh or not errors:
        note(f"{name}: {fresh} new.")
    for cause in dict.fromkeys(errors):
        runner.failures.append(Failure(name, cause))
        note(f"{name}: failed: {cause}")
