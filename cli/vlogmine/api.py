"""The Python API. Each call takes settings as keywords, nested as in settings.toml."""

import logging
import os
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from vlogmine import DEFAULT_WORKSPACE
from vlogmine.dataset.keywords import selection_and_settings
from vlogmine.mining.inputs import PathLike, find_videos
from vlogmine.mining.miner import Miner
from vlogmine.mining.runs import Run, Watcher
from vlogmine.mining.single_files import Outcomes, label_files, segment_files
from vlogmine.workspace.locating import reached, settings_of
from vlogmine.workspace.opening import index_of, opened
from vlogmine_catalog.reading import Catalog
from vlogmine_core.errors import InputError
from vlogmine_core.events_pb2 import Video
from vlogmine_core.identity import name_of, printable
from vlogmine_core.records import Record
from vlogmine_core.settings import load_settings
from vlogmine_core.storage.workspace import Workspace
from vlogmine_core.workers import Workers

log = logging.getLogger("vlogmine")
_this_thread = threading.local()


class _LogWatcher(Watcher):
    def note(self, text: str) -> None:
        log.info("%s", text)

    def end(self, url: str, outcome: str, failed: bool = False) -> None:
        log.log(logging.WARNING if failed else logging.INFO, "%s: %s", name_of(url), outcome)


def mine(
    inputs: PathLike | Iterable[PathLike],
    workspace: PathLike = DEFAULT_WORKSPACE,
    *,
    label_all: bool = False,
    dense: bool = False,
    anticipate: bool = False,
    uploader: str | None = None,
    licence: str | None = None,
    **settings: Any,
) -> Run:
    """Mines files, folders, lists and URLs. A bad one does not raise: it is in `Run.failures`."""
    folder = Workspace(Path(workspace))
    asked = Video(uploader=uploader, licence=licence, label_all=label_all, found_by="mine")
    asked.dense, asked.anticipate = dense, anticipate
    found = find_videos([inputs] if isinstance(inputs, str | os.PathLike) else inputs, asked)
    with opened(folder, settings_of(folder, settings)) as place:
        return Miner(place, _LogWatcher()).take(*found)


def segment(video: PathLike, workspace: PathLike = DEFAULT_WORKSPACE, **settings: Any) -> Record:
    """The edits and segments of one video, as `segment --json` prints them."""
    chosen = load_settings(Path(workspace), settings)
    return _only(segment_files([Path(video)], chosen, _worker()))


def label(
    file: PathLike,
    workspace: PathLike = DEFAULT_WORKSPACE,
    *,
    dense: bool = False,
    anticipate: bool = False,
    draw: PathLike | None = None,
    **settings: Any,
) -> Record:
    """The labels of one image, or of one video taken as one clip.

    `draw` is a folder for pictures of the hands.
    """
    folder, pictures = Workspace(Path(workspace)), None if draw is None else Path(draw)
    passes = {name: True for name, on in (("dense", dense), ("anticipate", anticipate)) if on}
    settings["classifier"] = {**(settings.get("classifier") or {}), **passes}
    with reached(folder, settings_of(folder, settings)) as (chosen, store):
        note = _LogWatcher().note
        return _only(label_files([Path(file)], chosen, store, _worker(), note, pictures))


def clips(workspace: PathLike = DEFAULT_WORKSPACE, **filters: Any) -> Iterator[Record]:
    """The records of the kept clips that pass the filters, which are the fields of `Selection`.

    They are read as they are asked for. Other keywords are settings.
    """
    selection, settings = selection_and_settings(filters)

    def read() -> Iterator[Record]:
        with index_of(folder, settings) as index:
            yield from Catalog(index).records(selection)

    folder = Workspace(Path(workspace))
    folder.require()
    return read()


def search(
    text: str | None = None,
    workspace: PathLike = DEFAULT_WORKSPACE,
    *,
    like: str | None = None,
    limit: int = 20,
    **filters: Any,
) -> list[Record]:
    """The clips that best match a text, or the clip with the id `like`, each with its `score`.

    It takes the same filters and settings as `clips`.
    """
    from vlogmine.dataset.search import find_clips

    selection, settings = selection_and_settings(filters)
    folder = Workspace(Path(workspace))
    return find_clips(folder, settings, text, like, selection, limit, _LogWatcher().note)


def _worker() -> Workers:
    """Kept between calls, so that a loop loads the models once. A forked child gets its own."""
    if getattr(_this_thread, "pid", None) != os.getpid():
        _this_thread.pid, _this_thread.workers = os.getpid(), Workers(1)
    workers: Workers = _this_thread.workers
    return workers


def _only(outcomes: Outcomes) -> Record:
    [(path, outcome)] = outcomes
    if isinstance(outcome, InputError):
        raise InputError(f"{printable(path)}: {outcome}")
    return outcome
