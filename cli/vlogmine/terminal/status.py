"""What a run did, and how the workspace stands."""

from typing import TYPE_CHECKING, Any

from vlogmine.terminal import say
from vlogmine_core.times import clock

if TYPE_CHECKING:
    from vlogmine.mining.runs import Run
    from vlogmine_catalog.funnel import Funnel
    from vlogmine_crawler.state.summary import Summary

MOST_LISTED = 20


def show_run(run: "Run") -> None:
    if run.forgotten:
        say(f"Skipped {run.forgotten} as forgotten.")
    if run.queued:
        say(f"Submitted {run.queued}, skipped {run.skipped} as done, failed {len(run.failures)}.")
        say("`status` follows them, and `export` writes their clips.")
        return
    say(f"Mined {run.mined}, skipped {run.skipped} as done, failed {len(run.failures)}.")
    say("")
    show_status(run.crawl, run.funnel)
    say("")
    say(f"Clips: {run.clips_file}")
    say(f"Watch: {run.index_page.as_uri()}")


def show_status(crawl: "Summary | None", funnel: "Funnel") -> None:
    if crawl:
        from vlogmine.terminal.crawl import show_crawl

        show_crawl(crawl)
        say("")
    show_funnel(funnel)


def show_funnel(funnel: "Funnel") -> None:
    say(f"{'Videos':<18}{funnel.videos:>7}  {clock(funnel.video_seconds)}")
    say(f"{'Segments':<18}{funnel.segments:>7}")
    say(f"{'Kept':<18}{funnel.kept:>7}  {clock(funnel.kept_seconds)}", "bold green")
    say(f"{'Dropped':<18}{sum(funnel.dropped.values()):>7}")
    for reason, count in funnel.dropped.items():
        say(f"  {reason:<16}{count:>7}")
    copies = [f"{copy} is {first}" for copy, first in funnel.duplicates.items()]
    failures = [f"{failure.source}: {failure.cause}" for failure in funnel.failures]
    _show_list("Duplicates", "an exact copy is mined once", copies)
    _show_list("Replaced", "the file has changed, so its old clips are not listed", funnel.replaced)
    _show_list("Unfinished", "in progress, or stopped in mid-run", funnel.unfinished)
    _show_list("Failed", "`retry` runs them again", failures, "red")


def show_addresses(addresses: dict[str, Any]) -> None:
    for name, value in addresses.items():
        say(f"{name:<12}{' '.join(value) if isinstance(value, list) else value}")


def _show_list(title: str, hint: str, lines: list[str], style: str | None = None) -> None:
    if lines:
        say(f"{title:<18}{len(lines):>7}  {hint}", style)
    for line in lines[:MOST_LISTED]:
        say(f"  {line}")
    if len(lines) > MOST_LISTED:
        say(f"  and {len(lines) - MOST_LISTED} more; `status --json` lists them all")
