"""`mine`, `submit` and `retry`."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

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
from vlogmine.terminal import print_json

if TYPE_CHECKING:
    from vlogmine.mining.runs import Run, Runner, Watcher
    from vlogmine.workspace.opening import Opened

Inputs = Annotated[
    list[str], typer.Argument(metavar="INPUT...", help="Videos, folders, lists and URLs.")
]
LabelAll = Annotated[bool, typer.Option("--label-all", help="Label dropped clips too.")]
Uploader = Annotated[str | None, typer.Option(help="Who made the videos; decides their split.")]
Licence = Annotated[str | None, typer.Option(help="Their licence, for the records.")]
Wait = Annotated[bool, typer.Option("--wait", help="Return when the services have ended them.")]


def mine(
    inputs: Inputs,
    workspace: WorkspaceDir = DEFAULT_WORKSPACE,
    label_all: LabelAll = False,
    dense: Dense = False,
    anticipate: Anticipate = False,
    uploader: Uploader = None,
    licence: Licence = None,
    max_clip_seconds: MaxClip = None,
    min_interaction: Annotated[
        float | None, typer.Option(help="Drop clips that score lower, from 0 to 1.")
    ] = None,
    device: Device = None,
    workers: WorkerCount = None,
    as_json: AsJson = False,
) -> None:
    """Turn videos into labelled clips, on this machine."""
    from vlogmine.mining.inputs import find_videos
    from vlogmine.mining.miner import Miner
    from vlogmine_core.events_pb2 import Video

    asked = Video(uploader=uploader, licence=licence, label_all=label_all, found_by="mine")
    asked.dense, asked.anticipate = dense, anticipate
    found = find_videos(inputs, asked)
    chosen = flags(workers, device, max_clip_seconds, min_interaction)
    carry_out(lambda *setting: Miner(*setting).take(*found), workspace, chosen, as_json)


def submit(
    inputs: Inputs,
    workspace: WorkspaceDir = DEFAULT_WORKSPACE,
    wait: Wait = False,
    label_all: LabelAll = False,
    dense: Dense = False,
    anticipate: Anticipate = False,
    uploader: Uploader = None,
    licence: Licence = None,
    as_json: AsJson = False,
) -> None:
    """Hand videos to the running services."""
    from vlogmine.mining.inputs import find_videos
    from vlogmine.mining.submitter import Submitter
    from vlogmine.workspace.locating import require_kafka
    from vlogmine_core.events_pb2 import Video
    from vlogmine_core.storage.workspace import Workspace

    asked = Video(uploader=uploader, licence=licence, label_all=label_all, found_by="submit")
    asked.dense, asked.anticipate = dense, anticipate
    found = find_videos(inputs, asked)
    require_kafka(Workspace(workspace))
    carry_out(
        lambda place, watcher: Submitter(place, watcher, wait).take(*found), workspace, {}, as_json
    )


def retry(
    workspace: WorkspaceDir = DEFAULT_WORKSPACE,
    wait: Wait = False,
    device: Device = None,
    workers: WorkerCount = None,
    as_json: AsJson = False,
) -> None:
    """Run the failures again."""
    from vlogmine.mining import retrying
    from vlogmine_core.storage.workspace import Workspace

    def start(place: "Opened", watcher: "Watcher") -> "Run":
        return retrying.retry(runner_for(place, watcher, wait))

    Workspace(workspace).require()
    carry_out(start, workspace, flags(workers, device), as_json)


def runner_for(place: "Opened", watcher: "Watcher", wait: bool) -> "Runner":
    """The services where they run, else this machine."""
    from vlogmine.mining.miner import Miner
    from vlogmine.mining.submitter import Submitter

    has_services = bool(place.settings.kafka.servers)
    return Submitter(place, watcher, wait) if has_services else Miner(place, watcher)


def carry_out(
    start: Callable[["Opened", "Watcher"], "Run"], root: Path, chosen: dict[str, Any], as_json: bool
) -> None:
    from vlogmine.terminal.progress import TerminalWatcher
    from vlogmine.terminal.status import show_run
    from vlogmine.workspace.locating import settings_of
    from vlogmine.workspace.opening import opened
    from vlogmine_core.storage.workspace import Workspace

    workspace = Workspace(root)
    with opened(workspace, settings_of(workspace, chosen)) as place, TerminalWatcher() as watcher:
        run = start(place, watcher)
    if as_json:
        print_json(asdict(run))
    else:
        show_run(run)
    raise typer.Exit(SOME_INPUT_FAILED if run.failures else 0)
