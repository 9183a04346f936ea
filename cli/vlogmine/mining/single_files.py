"""`segment` and `label`: one record for each file, and nothing stored."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path

from vlogmine.workers import jobs
from vlogmine.workers.machine import prepare_models, share_cores
from vlogmine_core.errors import InputError
from vlogmine_core.identity import printable
from vlogmine_core.records import Record
from vlogmine_core.settings import Settings
from vlogmine_core.storage.store import Store
from vlogmine_core.workers import Report, Workers, notes_to

Outcomes = Iterator[tuple[Path, Record | InputError]]


def segment_files(paths: Sequence[Path], settings: Settings, workers: Workers) -> Outcomes:
    return _each(partial(jobs.segment_file, settings), paths, settings, workers, lambda _: None)


def label_files(
    paths: Sequence[Path],
    settings: Settings,
    store: Store,
    workers: Workers,
    note: Callable[[str], None],
    draw: Path | None = None,
) -> Outcomes:
    note = cache(note)  # each worker says the same of each file
    prepare_models(settings, workers, note)
    _, threads = share_cores(settings, len(paths))
    job = partial(jobs.label_file, settings, store, threads, draw and draw.absolute())
    return _each(job, paths, settings, workers, note)


def _each(
    job: Callable[[Path, Report], Record],
    paths: Sequence[Path],
    settings: Settings,
    workers: Workers,
    note: Callable[[str], None],
) -> Outcomes:
    """Yields in the order of `paths`, whichever ends first."""
    ended: dict[Path, Record | InputError] = {}
    # Absolute, since a worker that is kept between calls has an older working directory.
    running = workers.run(
        job,
        dict.fromkeys(path.absolute() for path in paths),
        settings.limits.stall_seconds,
        notes_to(note),
    )
    for path in {path.absolute(): path for path in paths}.values():
        while path.absolute() not in ended:
            ended.update([next(running)])
        outcome = ended.pop(path.absolute())
        if isinstance(outcome, InputError):
            yield path, outcome
        else:
            yield path, {**outcome, "source": printable(path)}
