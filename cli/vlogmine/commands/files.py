"""`segment` and `label`."""

from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vlogmine import DEFAULT_WORKSPACE
from vlogmine.commands.options import (
    SOME_INPUT_FAILED,
    Anticipate,
    AsJson,
    Dense,
    Device,
    MaxClip,
    WorkerCount,
    WorkspaceDir,
    flags,
)
from vlogmine.terminal import note, print_json
from vlogmine_core.errors import InputError
from vlogmine_core.video.suffixes import IMAGE_SUFFIXES, VIDEO_SUFFIXES

if TYPE_CHECKING:
    from vlogmine.mining.single_files import Outcomes
    from vlogmine_core.records import Record
    from vlogmine_crawler.intake.folders import Listing


def segment(
    videos: Annotated[list[str], typer.Argument(metavar="VIDEO...", help="Videos and folders.")],
    workspace: WorkspaceDir = DEFAULT_WORKSPACE,
    max_clip_seconds: MaxClip = None,
    workers: WorkerCount = None,
    as_json: AsJson = False,
) -> None:
    """Find edits and camera motion only."""
    from vlogmine.mining.inputs import find_files
    from vlogmine.mining.single_files import segment_files
    from vlogmine.terminal.records import show_segments
    from vlogmine.workers.machine import share_cores
    from vlogmine_core.settings import load_settings
    from vlogmine_core.workers import Workers

    settings = load_settings(workspace, flags(workers, max_clip_seconds=max_clip_seconds))
    listing = find_files(videos)
    with Workers(share_cores(settings, len(listing.files))[0]) as pool:
        outcomes = segment_files(listing.files, settings, pool)
        _print_each(listing, outcomes, print_json if as_json else show_segments)


def label(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Images, videos and folders.")
    ],
    workspace: WorkspaceDir = DEFAULT_WORKSPACE,
    dense: Dense = False,
    anticipate: Anticipate = False,
    draw: Annotated[
        Path | None, typer.Option(metavar="DIR", file_okay=False, help="For pictures of the hands.")
    ] = None,
    device: Device = None,
    workers: WorkerCount = None,
    as_json: AsJson = False,
) -> None:
    """Label each image or video as one clip."""
    from vlogmine.mining.inputs import find_files
    from vlogmine.mining.single_files import label_files
    from vlogmine.terminal.records import show_labels
    from vlogmine.workers.machine import share_cores
    from vlogmine.workspace.locating import reached, settings_of
    from vlogmine_core.storage.workspace import Workspace
    from vlogmine_core.workers import Workers

    folder = Workspace(workspace)
    listing = find_files(files, VIDEO_SUFFIXES | IMAGE_SUFFIXES)
    chosen = flags(workers, device, dense=dense, anticipate=anticipate)
    with (
        reached(folder, settings_of(folder, chosen)) as (settings, store),
        Workers(share_cores(settings, len(listing.files))[0]) as pool,
    ):
        outcomes = label_files(listing.files, settings, store, pool, note, draw)
        _print_each(listing, outcomes, print_json if as_json else show_labels)


def _print_each(listing: "Listing", outcomes: "Outcomes", show: Callable[["Record"], None]) -> None:

    failed = False
    unreadable = ((path, InputError(cause)) for path, cause in listing.unreadable.items())
    for path, outcome in chain(unreadable, outcomes):
        if isinstance(outcome, InputError):
            failed = True
            note(f"{path}: failed: {outcome}", "red")
        else:
            show(outcome)
    raise typer.Exit(SOME_INPUT_FAILED if failed else 0)
