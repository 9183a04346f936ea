"""Shows how a run goes, on standard error."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import Self

from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from vlogmine.mining.runs import Watcher
from vlogmine.terminal import console, note
from vlogmine_core.identity import is_local, name_of, path_of
from vlogmine_core.times import clock

USUAL_BYTES = 10**8  # the weight of a URL, whose size is not known beforehand
MIN_PERCENT = 2  # before that, the time left is a wild guess


def _new_bar() -> Progress:
    return Progress(
        "{task.description}",
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        "left",
        console=console(stderr=True),
        transient=True,
        refresh_per_second=2,
        speed_estimate_period=300,
        disable=not console(stderr=True).is_terminal,
    )


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Gives a function that takes the share that is done."""
    bar = _new_bar()
    task = bar.add_task(title, total=1)
    with nullcontext() if bar.disable else bar:
        yield lambda share: bar.update(task, completed=share)


class TerminalWatcher(Watcher):
    """A bar weighted by file size, and a line for each video, which is all that a log gets."""

    def __init__(self) -> None:
        self._bar = _new_bar()
        self._sizes: dict[str, int] = {}
        self._shares: dict[str, float] = {}
        self._ended = 0
        self._notes: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._sizes and not self._bar.disable:
            self._bar.stop()

    def begin(self, urls: Sequence[str]) -> None:
        self._sizes = dict.fromkeys(urls, USUAL_BYTES)
        for url in filter(is_local, urls):
            with suppress(OSError):  # the run itself reports a file that has gone
                self._sizes[url] = 1 + path_of(url).stat().st_size
        self._task = self._bar.add_task("Mining", total=sum(self._sizes.values()))
        self._bar.start()

    def note(self, text: str) -> None:
        if text not in self._notes:
            self._notes.add(text)
            note(text)

    def advance(self, url: str, share: float) -> None:
        before = self._shares.get(url, 0.0)
        if share > before and url in self._sizes:
            self._shares[url] = share
            self._bar.advance(self._task, (share - before) * self._sizes[url])

    def end(self, url: str, outcome: str, failed: bool = False) -> None:
        place = ""
        if url in self._sizes:
            self.advance(url, 1.0)
            self._ended += 1
            task = self._bar.tasks[0]
            is_known = task.percentage >= MIN_PERCENT and self._ended < len(self._sizes)
            seconds = task.time_remaining if is_known else None
            left = f", {clock(seconds)} left" if seconds and self._bar.disable else ""
            place = f"[{self._ended}/{len(self._sizes)}{left}] "
        if failed:
            note(f"{place}{name_of(url)}: failed: {outcome}", "red")
        else:
            note(f"{place}{name_of(url).rpartition('/')[2]}: {outcome}")
