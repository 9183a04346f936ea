"""`search`."""

from typing import TYPE_CHECKING, Annotated

import typer

from vlogmine import DEFAULT_WORKSPACE
from vlogmine.commands.filters import with_selection
from vlogmine.commands.options import AsJson, WorkspaceDir
from vlogmine.terminal import note, print_json, say

if TYPE_CHECKING:
    from vlogmine_catalog.selection import Selection
    from vlogmine_core.records import Record


@with_selection
def search(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="TEXT", help="What the clips should show.")
    ] = None,
    like: Annotated[
        str | None, typer.Option(metavar="CLIP", help="A clip's id, instead of a text.")
    ] = None,
    limit: Annotated[int, typer.Option(help="The most clips to list.")] = 20,
    workspace: WorkspaceDir = DEFAULT_WORKSPACE,
    as_json: AsJson = False,
    *,
    selection: "Selection",
) -> None:
    """Find clips by a text, or by their likeness to a clip. The best comes first."""
    from vlogmine.dataset.search import find_clips
    from vlogmine_core.storage.workspace import Workspace

    text = " ".join(words) if words else None
    found = find_clips(Workspace(workspace), {}, text, like, selection, limit, note)
    for record in found:
        if as_json:
            print_json(record)
        else:
            say(_line(record))
    if not found:
        note("No clip passes the filters.")


def _line(record: "Record") -> str:
    from vlogmine_core.times import clock

    span = f"{clock(record['start_seconds'])}-{clock(record['end_seconds'])}"
    return f"{record['score']:6.3f}  {record['clip_id']}  {span:>11}  {record['source']}"
