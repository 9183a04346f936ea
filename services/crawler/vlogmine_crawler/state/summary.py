"""How the crawl stands: outcomes, sources, quotas, the gate's recall, and the way to the target."""

import time
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import sqlalchemy as sql

from vlogmine_core.settings import Settings
from vlogmine_crawler.budget.tallies import TOTAL, capped_uploaders, tally_of
from vlogmine_crawler.state.outcomes import Outcome, Step
from vlogmine_crawler.state.tables import State, listings, paces, quotas, reports, videos

RECENT = 500  # the downloads that an estimate rests on
PAUSE_SECONDS = 3600  # a longer gap between two of them means that the crawler was off


@dataclass(frozen=True)
class SourceReport:
    pages: int
    outcomes: dict[str, int]
    error: str | None
    problem: str | None  # the last entry that it left out


@dataclass(frozen=True)
class Quota:
    spent: int
    allowance: int
    renews_in_seconds: int


@dataclass(frozen=True)
class GateReport:
    passed: int
    rejected: int
    audited: int  # rejects that were mined anyway
    recall: float | None  # of the videos that would give a clip


@dataclass(frozen=True)
class Estimate:
    """What is still needed for the target. None until the crawl has kept a clip to judge by."""

    target_clips: int
    downloads: int | None = None
    seconds: float | None = None
    disk_gb: float | None = None
    fits_disk_budget: bool = True


@dataclass(frozen=True)
class Summary:
    outcomes: dict[str, int]
    kept_clips: int
    over_uploader_share: int  # queued videos that wait for others to catch up
    sources: dict[str, SourceReport]
    quotas: dict[str, Quota]
    held_hosts: dict[str, int]  # the seconds that each still wants to be left alone
    gate: GateReport
    estimate: Estimate | None


def summarise(state: State, settings: Settings) -> Summary:
    now = time.time()
    with state.reading() as db:
        sources = source_reports(db, settings)
        totals = sum((Counter(source.outcomes) for source in sources.values()), Counter[str]())
        kept = tally_of(db, *TOTAL).kept_clips
        capped = videos.c.uploader.in_(capped_uploaders(db, settings.crawler))
        waiting = sql.select(sql.func.count()).select_from(videos).where(capped)
        held = sql.select(paces).filter_by(kind="hold").where(paces.c.next_at > now)
        target = settings.crawler.target_clips
        return Summary(
            {outcome.value: totals[outcome] for outcome in Outcome if totals[outcome]},
            kept,
            db.scalar(waiting.filter_by(step=Step.DOWNLOAD, named=False, asked="")) or 0,
            sources,
            spent_quotas(db),
            {row.host: round(row.next_at - now) for row in db.execute(held)},
            _gate(db),
            _estimate(db, target, kept, settings.crawler.disk_budget_gb) if target else None,
        )


def source_reports(db: sql.Connection, settings: Settings) -> dict[str, SourceReport]:
    place = (videos.c.source, videos.c.outcome)
    counts = db.execute(sql.select(*place, sql.func.count()).group_by(*place)).all()
    failing = sql.select(listings.c.source, listings.c.error).where(listings.c.error != "")
    errors = dict(db.execute(failing).all())
    noted = {row.source: row for row in db.execute(sql.select(reports))}
    found = {}
    for name in dict.fromkeys([*settings.crawler.sources, *(row[0] for row in counts)]):
        row = noted.get(name) if name in settings.crawler.sources else None
        found[name] = SourceReport(
            row.pages if row else 0,
            {outcome: count for source, outcome, count in counts if source == name},
            (row.error or errors.get(name)) if row else None,
            (row.problem or None) if row else None,
        )
    return found


def spent_quotas(db: sql.Connection) -> dict[str, Quota]:
    now = time.time()
    return {
        row.name: Quota(row.spent * (row.until > now), row.allowance, max(0, int(row.until - now)))
        for row in db.execute(sql.select(quotas))
    }


def _gate(db: sql.Connection) -> GateReport:
    """Videos that were not mined count as the randomly picked ones of their side did."""
    gave = videos.c.kept_clips > 0
    is_known = videos.c.outcome == Outcome.MINED
    is_open = (videos.c.step != Step.ENDED) | (videos.c.outcome == Outcome.REJECTED)
    is_random = is_known & (videos.c.explored | ~videos.c.passed)
    parts = (is_known, is_known & gave, is_open, is_random, is_random & gave)
    counts = (sql.func.count().filter(part) for part in parts)
    sides = sql.select(videos.c.passed, sql.func.count(), *counts).group_by(videos.c.passed)
    rows = {row[0]: row[1:] for row in db.execute(sides)}
    passes, rejects = (rows.get(side, (0,) * 6) for side in (True, False))
    kept, lost = _useful(*passes[2:]), _useful(*rejects[2:])
    recall = None
    if rejects[1] and kept is not None and lost is not None and kept + lost:
        recall = round(kept / (kept + lost), 4)
    return GateReport(passes[0], rejects[0], rejects[1], recall)


def _useful(giving: int, unknown: int, drawn: int, drawn_giving: int) -> float | None:
    if not unknown:
        return giving
    return giving + unknown * drawn_giving / drawn if drawn else None


def _estimate(db: sql.Connection, target: int, kept: int, budget_gb: float) -> Estimate:
    if kept >= target:
        return Estimate(target, 0, 0.0, 0.0)
    columns = sql.select(videos.c.downloaded_at, videos.c.kept_clips, videos.c.size_bytes)
    ended = columns.where(videos.c.kept_clips.is_not(None), videos.c.downloaded_at.is_not(None))
    rows = db.execute(ended.order_by(videos.c.downloaded_at.desc()).limit(RECENT)).all()
    clips = sum(row.kept_clips for row in rows)
    if not clips:
        return Estimate(target)
    downloads = -(-(target - kept) * len(rows) // clips)
    gaps = [a - b for a, b in pairwise(row.downloaded_at for row in rows) if a - b < PAUSE_SECONDS]
    disk_gb = downloads * sum(row.size_bytes for row in rows) / len(rows) / 1e9
    seconds = round(downloads * sum(gaps) / len(gaps), 1) if gaps else None
    used_gb = int(db.scalar(sql.select(sql.func.sum(videos.c.size_bytes))) or 0) / 1e9
    return Estimate(target, downloads, seconds, round(disk_gb, 3), used_gb + disk_gb <= budget_gb)
