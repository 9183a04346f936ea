"""Erases a video or an uploader from all that a workspace holds, for the command and for Python."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from filelock import FileLock

from vlogmine import DEFAULT_WORKSPACE
from vlogmine.forgetting.names import erasure_for
from vlogmine.mining.inputs import PathLike
from vlogmine.workspace.locating import settings_of
from vlogmine.workspace.opening import Opened, erasing_mark, opened
from vlogmine_catalog.forgetting import Holdings, bar, erase, re_uploads, widened
from vlogmine_catalog.statistics.page import remove_page
from vlogmine_core.erasure_pb2 import Erasure
from vlogmine_core.identity import is_local, name_of, path_of
from vlogmine_core.storage import keys
from vlogmine_core.storage.erasures import delete_objects
from vlogmine_core.storage.store import load, save
from vlogmine_core.storage.workspace import Workspace
from vlogmine_crawler.state.forgetting import erase_rows, listed_by
from vlogmine_crawler.state.tables import State


@dataclass(frozen=True)
class Forgotten:
    """What one call erased."""

    kind: str  # video or uploader
    videos: int
    clips: int  # kept and dropped
    sources: list[str]
    files_left: list[str]  # the user's own, which are never deleted
    re_uploads: list[str]  # other videos that show the same, and stay


def forget(
    source: PathLike,
    workspace: PathLike = DEFAULT_WORKSPACE,
    *,
    uploader: bool = False,
    **settings: Any,
) -> Forgotten:
    """Erases a video, by its path, URL, id or a clip's id, or an uploader, and bars it for good.

    With `uploader`, the source is an uploader, who need not be known yet.
    """
    folder = Workspace(Path(workspace))
    folder.require()
    with opened(folder, settings_of(folder, settings)) as place, _erasing(place) as state:
        erasure, report = _plan(os.fspath(source), uploader, place, state)
        key = f"{keys.ERASURES}{os.urandom(16).hex()}.pb"
        erasing_mark(folder).touch()
        save(place.store, key, erasure)  # from here on, another command can finish it
        _carry_out(key, erasure, place, state)
    return report


def _plan(name: str, is_uploader: bool, place: Opened, state: State) -> tuple[Erasure, Forgotten]:
    held = Holdings.of(place.index, place.store)
    named = erasure_for(name, is_uploader, held, place.store, state)
    erasure = widened(named, held, listed_by(named.uploaders, state))
    return erasure, _report(erasure, held)


def finish_erasures(place: Opened) -> None:
    """Those that were interrupted. It waits for one that is still going on."""
    with _erasing(place) as state:
        for key in place.store.keys(keys.ERASURES):
            try:
                erasure = load(place.store, key, Erasure)
            except KeyError:  # its own command, on another machine, has just ended
                continue
            erasing_mark(place.workspace).touch()
            _carry_out(key, erasure, place, state)


@contextmanager
def _erasing(place: Opened) -> Iterator[State]:
    """One process at a time. It gives the crawler's database."""
    mark = erasing_mark(place.workspace)
    with (
        FileLock(f"{mark}.lock"),
        place.crawler_state() as state,
    ):
        yield state
        if not place.store.keys(keys.ERASURES):
            mark.unlink(missing_ok=True)


def _carry_out(key: str, erasure: Erasure, place: Opened, state: State) -> None:
    """Every step can be repeated."""
    store, workspace = place.store, place.workspace
    while True:  # until nothing has arrived between the last look and the bars
        bar(erasure, store)
        held = Holdings.of(place.index, store)
        wider = widened(erasure, held, listed_by(erasure.uploaders, state))
        if wider == erasure:
            break
        save(store, key, erasure := wider)
    erase_rows(erasure, state)
    erase(erasure, held, store)
    if store is not workspace.folder:  # the pictures that index.html shows
        delete_objects(erasure.video_ids, workspace.folder)
    place.index.sync(store)
    place.search().prune()
    if workspace.clips_file.exists() or workspace.index_page.exists():
        place.publish()
    remove_page(workspace)
    for reading in (place.index.reading, state.reading):
        _drop_free_pages(reading())
    store.delete(key)


def _drop_free_pages(reading: AbstractContextManager[sql.Connection]) -> None:
    """They may hold rows that were deleted or rewritten long ago."""
    with reading as db:
        if db.dialect.name == "sqlite":
            db.exec_driver_sql("VACUUM")


def _report(erasure: Erasure, held: Holdings) -> Forgotten:
    ids, videos = set(erasure.video_ids), held.videos()
    urls = sorted({video.url for video in videos if keys.digest(video.url) in erasure.places})
    return Forgotten(
        kind="uploader" if erasure.uploaders else "video",
        videos=len(ids & {video.id for video in videos}),
        clips=sum(len(held.manifests[each].footage.clips) for each in ids & held.manifests.keys()),
        sources=[name_of(url) for url in urls],
        files_left=[
            name_of(url) for url in urls if is_local(url) and os.path.lexists(path_of(url))
        ],
        re_uploads=[name_of(copy.video.url) for copy in re_uploads(erasure, held)],
    )
