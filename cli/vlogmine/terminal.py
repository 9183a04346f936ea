"""What a person sees in the terminal. Messages go to standard error, results to output."""

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from rich.console import Console

from vlogmine_core.identity import printable
from vlogmine_core.records import Record, likeliest
from vlogmine_core.times import clock

if TYPE_CHECKING:
    from vlogmine.runs import Run
    from vlogmine_catalog.funnel import Funnel

MOST_LISTED = 20
results = Console(soft_wrap=True, markup=False, emoji=False, highlight=False)
messages = Console(stderr=True, soft_wrap=True, markup=False, emoji=False, highlight=False)


def say(text: str, style: str | None = None, console: Console = results) -> None:
    """File names stay text: control characters are spelled out, not sent to the terminal."""
    plain = re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: ascii(found[0])[1:-1], printable(text))
    console.print(plain, style=style)


def show_run(run: "Run") -> None:
    if run.forgotten:
        say(f"Skipped {run.forgotten} as forgotten.")
    if run.queued:
        say(f"Submitted {run.queued}, skipped {run.skipped} as done, failed {len(run.failures)}.")
        say("`status` follows them, and `export` writes their clips.")
        return
    say(f"Mined {run.mined}, skipped {run.skipped} as done, failed {len(run.failures)}.")
    say("")
    if run.crawl:
        from vlogmine.crawl_report import show_crawl

        show_crawl(run.crawl)
        say("")
    show_funnel(run.funnel)
    say("")
    say(f"Clips: {run.clips_file}")
    say(f"Watch: {run.index_page.as_uri()}")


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


def note(text: str) -> None:
    say(text, console=messages)


def _show_list(title: str, hint: str, lines: list[str], style: str | None = None) -> None:
    if lines:
        say(f"{title:<18}{len(lines):>7}  {hint}", style)
    for line in lines[:MOST_LISTED]:
        say(f"  {line}")
    if len(lines) > MOST_LISTED:
        say(f"  and {len(lines) - MOST_LISTED} more; `status --json` lists them all")


def show_segments(record: Record) -> None:
    say(f"{record['source']} ({record['duration_seconds']:.2f} s)", "bold")
    edits = [(edit, edit["kind"]) for edit in record["transitions"]]
    segments = [
        (part, f"  {part['graphic'] or part['camera']}{', sped up' if part['sped_up'] else ''}")
        for part in record["segments"]
    ]
    for span, text in sorted(edits + segments, key=lambda row: row[0]["start_seconds"]):
        start, end = span["start_seconds"], span["end_seconds"]
        say(f"{start:10.3f} {f'{end:10.3f}' if end > start else '':10}  {text}")


def _hand_lines(record: Record) -> Iterator[str]:
    if record["hand_visibility"]:
        seen, cut = record["hand_visibility"], record["hands_cut"]
        yield f"seen in {seen:.0%} of frames; {cut:.0%} are cut by the edge"
    for track in record["tracks"] or ():
        spans = (f"{c['start_seconds']:.1f}-{c['end_seconds']:.1f} s" for c in track["contacts"])
        yield f"hand {track['track']} touches: {', '.join(spans) or 'never'}"
    if future := record["hand_states"][-1].get("future"):
        states = ", ".join(f"+{each['frames']} {each['state']}" for each in future["states"])
        yield f"next: {states or 'no states until future_states is trained; --draw shows the maps'}"
    if pictures := record.get("pictures"):
        yield f"drawn in {pictures[0]}" + f" and {len(pictures) - 1} more" * (len(pictures) > 1)


def show_labels(record: Record) -> None:
    def listed(scores: Mapping[str, float], most: int) -> str:
        return ", ".join(f"{name} {score:.2f}" for name, score in likeliest(scores, most).items())

    states = [sample["state"] for sample in record["hand_states"]]
    say(record["source"], "bold")
    say(f"  interaction  {record['interaction']:.2f}")
    say(f"  objects      {listed(record['objects'], 3)}")
    say(f"  verbs        {listed(record['verbs'], 5)}")
    say(f"  hands        {listed({s: states.count(s) / len(states) for s in states}, 3)}")
    for line in _hand_lines(record):
        say(f"  {'':<13}{line}")
    say(f"  scene        {listed(record['scene'], 1)}")
    say(f"  view         {record['view']}")
