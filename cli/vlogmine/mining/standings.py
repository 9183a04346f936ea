"""Tells a run what became of one of the crawler's candidates."""

from vlogmine.mining.runs import Runner
from vlogmine_crawler.discovery.candidates import Standing
from vlogmine_crawler.state.outcomes import WORTH_A_RETRY, Outcome, Step


def report_standing(runner: Runner, entry: Standing) -> None:
    """A candidate that a rule turned away has not failed."""
    url, text = entry.video.url, ": ".join(filter(None, [entry.outcome, entry.detail]))
    runner.reported.add(url)
    if entry.outcome == Outcome.MINED:
        runner.mined += 1
        runner.watcher.end(url, f"mined, kept clips: {entry.kept_clips}")
    elif entry.outcome == Outcome.REJECTED:
        hint = "crawler.min_thumbnail_score"
        runner.watcher.end(url, f"rejected: its thumbnails score {entry.score:.2f} ({hint})")
    elif entry.outcome in WORTH_A_RETRY:
        runner.report_failure(url, entry.detail)
    elif entry.step == Step.ENDED or entry.outcome == Outcome.LIVE:
        runner.watcher.end(url, text)
    elif runner.has_services:
        runner.queued += 1
    else:
        runner.report_failure(url, f"{text}; the same command goes on with it later")
