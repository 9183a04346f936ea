"""Exports from a workspace, for the command and for Python."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from vlogmine import DEFAULT_WORKSPACE
from vlogmine.dataset.keywords import selection_and_settings
from vlogmine.mining.inputs import PathLike
from vlogmine.workspace.locating import settings_of
from vlogmine.workspace.opening import index_of, opened
from vlogmine_catalog.exporting.exporter import run_export
from vlogmine_catalog.exporting.request import MOST_CLIPS, Export, FormatName, Request, format_for
from vlogmine_catalog.reading import Catalog
from vlogmine_core.storage.workspace import Workspace


def export(
    to: PathLike,
    workspace: PathLike = DEFAULT_WORKSPACE,
    *,
    format: FormatName | None = None,
    max_per_uploader: int | None = None,
    no_duplicates: bool = False,
    metadata_only: bool = False,
    **filters: Any,
) -> Export:
    """Writes the clips that pass the filters, which are those of `clips`, as a data set.

    Other keywords are settings. A bad video does not raise: it is in `Export.failures`.
    """
    selection, settings = selection_and_settings(filters)
    format = format_for(Path(to), format)
    request = Request(Path(to), format, selection, max_per_uploader, no_duplicates, metadata_only)
    return export_from(Workspace(Path(workspace)), request, settings)


def export_from(
    workspace: Workspace,
    request: Request,
    flags: dict[str, Any],
    on_progress: Callable[[float], None] = lambda _: None,
) -> Export:
    if not request.has_video:
        with index_of(workspace, flags) as index:
            return run_export(request, Catalog(index))
    from vlogmine.workers.machine import share_cores
    from vlogmine_catalog.exporting.media import Cutter

    workspace.require()
    with opened(workspace, settings_of(workspace, flags)) as place:
        place.index.sync(place.store)
        workers, _ = share_cores(place.settings, MOST_CLIPS)
        cutter = Cutter(place.store, place.settings.limits, workers, on_progress)
        return run_export(request, place.catalog, cutter)
