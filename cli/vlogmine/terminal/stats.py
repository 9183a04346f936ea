"""The figures of `stats`, for a person at a terminal."""

from itertools import islice

from vlogmine.terminal import say
from vlogmine_catalog.statistics.figures import basis_of
from vlogmine_core.records import Record

MOST_SHOWN = 6
HEADINGS = {
    "objects": "Objects",
    "verbs": "Verbs",
    "hand_state": "Hand states",
    "scene": "Scenes",
    "view": "Views",
}


def show_stats(figures: Record) -> None:
    if not figures["clips"]:
        say("No clips to count.")
        return
    length, size, uploaders = figures["length"], figures["resolution"], figures["uploaders"]
    _row("Clips", f"{figures['clips']:,}", f"median {length['median_seconds']:.1f} s")
    _row("Videos", f"{figures['videos']:,}")
    _row("Hours", f"{figures['hours']:,.2f}")
    _row("Frames", f"{figures['frames']:,}")
    mean = f"{size['mean_width']:.0f}x{size['mean_height']:.0f}"
    _row("Resolution", mean, f"on average; {size['vga_share']:.0%} are VGA or larger")
    unnamed = f"{uploaders['unnamed']:,} of them are videos with no named uploader"
    _row("Uploaders", f"{uploaders['count']:,}", unnamed if uploaders["unnamed"] else "")
    _row("  Gini", f"{uploaders['gini']:.2f}", "of clips over uploaders")
    if repeat := uploaders["frames_until_repeat"]:
        _row("  Recurrence", f"{repeat:.1f}", "random frames until the same uploader recurs")
    _list("Splits", [f"{name} {count:,}" for name, count in figures["splits"].items()])
    say("")
    say(f"Labels of {figures['labelled_clips']:,} clips; model-labelled unless people answered")
    for name, heading in HEADINGS.items():
        counts = figures["labels"][name]
        _list(heading, [f"{label} {count:,}" for label, count in counts.items() if count])
    pairs = figures["verb_co_occurrence"]
    _list("Verb pairs", [f"{' + '.join(pair['verbs'])} {pair['score']:.2f}" for pair in pairs], 3)
    _list("By people", [f"{task} {count:,}" for task, count in figures["by_people"].items()])
    if categories := figures["categories"]:
        low, high = categories["interval"]
        unseen = round(categories["estimate"]) - categories["seen"]
        say("")
        rest = f"{categories['seen']:,} seen, about {unseen} unseen"
        _row(
            "Categories", f"{categories['estimate']:.0f}", f"{rest} (95%: {low:.0f} to {high:.0f})"
        )
        say(basis_of(categories))


def _row(heading: str, figure: str, remark: str = "") -> None:
    say(f"{heading:<14}{figure:>11}  {remark}".rstrip())


def _list(heading: str, entries: list[str], most: int = MOST_SHOWN) -> None:
    if entries:
        more = f", and {len(entries) - most} more" if len(entries) > most else ""
        say(f"{heading:<14}{', '.join(islice(entries, most))}{more}")
