"""`export`."""

from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from vlogmine import DEFAULT_WORKSPACE
from vlogmine.commands.filters import with_selection
from vlogmine.commands.options import SOME_INPUT_FAILED, AsJson, WorkerCount, WorkspaceDir, flags
from vlogmine.terminal import note, print_json

if TYPE_CHECKING:
    from vlogmine_catalog.selection import Selection


@with_selection
def export(
    selection: "Selection",
    to: Annotated[
        Path, typer.Option(help="The file or folder to write; for jsonl, - is standard output.")
    ],
    format_name: Annotated[
        Literal["jsonl", "parquet", "folder", "webdataset", "vlog"] | None,
        typer.Option(
            "--format",
            help="By default jsonl, or parquet for such a name. The other three are folders, "
            "with MP4 files.",
        ),
    ] = None,
    metadata_only: Annotated[
        bool, typer.Option("--metadata-only", help="URLs, times and labels, but no MP4 files.")
    ] = False,
    max_per_uploader: Annotated[
        int | None, typer.Option(metavar="CLIPS", help="A cap for each uploader.")
    ] = None,
    no_duplicates: Annotated[
        bool, typer.Option("--no-duplicates", help="Leave out re-uploads of the same video.")
    ] = False,
    workers: WorkerCount = None,
    workspace: WorkspaceDir = DEFAULT_WORKSPACE,
    as_json: AsJson = False,
) -> None:
    """Write the kept clips, or a selection, as a data set. Run it again to resume."""
    from vlogmine.dataset.export import export_from
    from vlogmine.terminal.progress import progress_bar
    from vlogmine_catalog.exporting.request import Request, format_for
    from vlogmine_core.storage.workspace import Workspace

    format_name = format_for(to, format_name)
    request = Request(to, format_name, selection, max_per_uploader, no_duplicates, metadata_only)
    bar = progress_bar("Cutting") if request.has_video else nullcontext(lambda _: None)
    with bar as advance:
        done = export_from(Workspace(workspace), request, flags(workers), advance)
    if as_json and done.card:
        print_json(asdict(done))
    else:
        for failure in done.failures:
            note(f"{failure.source}: failed: {failure.cause}", "red")
        reused = f" ({done.reused} were there already)" if done.reused else ""
        note(f"Wrote {done.clips} clips to {to}{reused}.")
    raise typer.Exit(SOME_INPUT_FAILED if done.failures else 0)
