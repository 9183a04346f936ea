"""Describes a workspace's clips, for the command and for Python."""

from pathlib import Path
from typing import Any

from vlogmine import DEFAULT_WORKSPACE
from vlogmine.dataset.keywords import selection_and_settings
from vlogmine.mining.inputs import PathLike
from vlogmine.workspace.locating import settings_of
from vlogmine.workspace.opening import opened
from vlogmine_catalog.selection import Selection
from vlogmine_catalog.statistics.columns import Columns
from vlogmine_catalog.statistics.figures import describe
from vlogmine_core.records import Record
from vlogmine_core.storage.workspace import Workspace


def stats(workspace: PathLike = DEFAULT_WORKSPACE, **filters: Any) -> Record:
    """The figures of `stats --json`. It takes the same filters and settings as `clips`."""
    return figures_of(Workspace(Path(workspace)), *selection_and_settings(filters))


def figures_of(workspace: Workspace, selection: Selection, flags: dict[str, Any]) -> Record:
    workspace.require()
    with opened(workspace, settings_of(workspace, flags)) as place:
        place.index.sync(place.store)
        columns = Columns.read(place.catalog, place.store)
        return describe(columns, columns.rows(selection, place.catalog))
