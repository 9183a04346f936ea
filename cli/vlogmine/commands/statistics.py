"""`stats`."""

from typing import TYPE_CHECKING

from vlogmine import DEFAULT_WORKSPACE
from vlogmine.commands.filters import with_selection
from vlogmine.commands.options import AsJson, WorkspaceDir
from vlogmine.terminal import print_json, say

if TYPE_CHECKING:
    from vlogmine_catalog.selection import Selection


@with_selection
def stats(
    selection: "Selection", workspace: WorkspaceDir = DEFAULT_WORKSPACE, as_json: AsJson = False
) -> None:
    """Describe the data set, and write a page with plots."""
    from vlogmine.dataset.stats import figures_of
    from vlogmine_catalog.statistics.page import write_page
    from vlogmine_core.storage.workspace import Workspace

    folder = Workspace(workspace)
    figures = figures_of(folder, selection, {})
    page = write_page(figures, selection, folder)
    if as_json:
        print_json(figures | {"page": page})
        return
    from vlogmine.terminal.stats import show_stats

    show_stats(figures)
    say("")
    say(f"Plots: {page.as_uri()}")
