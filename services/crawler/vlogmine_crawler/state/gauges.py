"""The crawl and the store's room, for Prometheus. Every crawler gives the same figures."""

import time
from collections.abc import Callable, Iterator

import sqlalchemy as sql
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from vlogmine_core.settings import Settings
from vlogmine_core.storage.store import Store
from vlogmine_crawler.budget.tallies import TOTAL, has_reached_target, tally_of
from vlogmine_crawler.intake.room import video_sizes
from vlogmine_crawler.state.outcomes import Outcome
from vlogmine_crawler.state.summary import source_reports, spent_quotas
from vlogmine_crawler.state.tables import State, listings


def crawl_gauges(state: State, settings: Settings) -> Iterator[Metric]:
    with state.reading() as db:
        sources, quotas = source_reports(db, settings), spent_quotas(db)
        kept = tally_of(db, *TOTAL).kept_clips
    videos = _gauge("videos", "Listed videos, by where each stands.", "source", "outcome")
    failing = _gauge("source_failing", "1 while a source has an error.", "source")
    pages = CounterMetricFamily("vlogmine_crawl_pages", "Pages read.", labels=["source"])
    for name, source in sources.items():
        failing.add_metric([name], bool(source.error))
        pages.add_metric([name], source.pages)
        for outcome in Outcome:
            videos.add_metric([name, outcome.value], source.outcomes.get(outcome, 0))
    spent = _gauge("quota_spent", "Units spent since the quota was renewed.", "quota")
    allowance = _gauge("quota_allowance", "Units that the quota has.", "quota")
    for name, quota in quotas.items():
        spent.add_metric([name], quota.spent)
        allowance.add_metric([name], quota.allowance)
    clips = _gauge("kept_clips", "Kept clips that the crawl has given.")
    clips.add_metric([], kept)
    yield from (videos, failing, pages, spent, allowance, clips)


def rest_gauges(
    state: State, settings: Settings, is_full: Callable[[str], bool]
) -> Iterator[Metric]:
    """Why each configured source is rightly quiet, if it is."""
    holding = sql.select(listings.c.source).where(listings.c.held_until > time.time()).distinct()
    with state.reading() as db:
        held, is_over = set(db.scalars(holding)), has_reached_target(db, settings.crawler)
    resting = _gauge("source_resting", "1 while it is left alone.", "source", "kind", "reason")
    for name, source in settings.crawler.sources.items():
        reasons = {"limit": name in held, "target": is_over, "queue": is_full(name)}
        for reason, holds in reasons.items():
            resting.add_metric([name, source.kind, reason], holds)
    yield resting


def store_gauges(store: Store, settings: Settings) -> Iterator[Metric]:
    """S3 has no call for its free space, so the budget is the limit that every store has."""
    used, budget = sum(video_sizes(store)), settings.crawler.disk_budget_gb * 1e9
    yield GaugeMetricFamily("vlogmine_store_video_bytes", "Videos in the store.", used)
    yield GaugeMetricFamily("vlogmine_store_budget_bytes", "crawler.disk_budget_gb.", budget)


def _gauge(name: str, about: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"vlogmine_crawl_{name}", about, labels=labels)
