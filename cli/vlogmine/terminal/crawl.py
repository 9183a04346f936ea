"""How the crawl stands, for a person at a terminal."""

from vlogmine.terminal import say
from vlogmine_crawler.state.summary import Estimate, Summary


def show_crawl(summary: Summary) -> None:
    def row(title: str, count: object, text: str = "", style: str | None = None) -> None:
        say(f"{title:<18}{count:>7}  {text}".rstrip(), style)

    row("Listed", sum(summary.outcomes.values()), f"which gave {summary.kept_clips} kept clips")
    for outcome, count in summary.outcomes.items():
        row(f"  {outcome}", count)
    if summary.over_uploader_share:
        hint = "their uploaders have had their share (crawler.max_uploader_share)"
        row("Held back", summary.over_uploader_share, hint)
    if summary.gate.recall is not None:
        hint = f"estimated from {summary.gate.audited} rejects that were mined anyway"
        row("Gate's recall", f"{summary.gate.recall:.0%}", hint)
    if summary.estimate:
        hint = _way_to(summary.estimate)
        row("Target", summary.estimate.target_clips, hint)
    for name, source in summary.sources.items():
        remark = source.error or (f"left out {source.problem}" if source.problem else "")
        row(f"Source {name}", sum(source.outcomes.values()), remark, source.error and "red")
    for name, quota in summary.quotas.items():
        row("Quota", quota.spent, f"of {quota.allowance}, {name}")
    for host, seconds in summary.held_hosts.items():
        row("Rate limited", "", f"{host}, for {_span(seconds)}")


def _way_to(estimate: Estimate) -> str:
    if not estimate.downloads:
        return "reached" if estimate.downloads == 0 else "an estimate needs a first kept clip"
    time = f", {_span(estimate.seconds)}" if estimate.seconds is not None else ""
    disk_gb = estimate.disk_gb or 0
    warning = "" if estimate.fits_disk_budget else ", which is past crawler.disk_budget_gb"
    return f"about {estimate.downloads} more downloads{time} and {disk_gb:,.1f} GB{warning}"


def _span(seconds: float) -> str:
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s"
