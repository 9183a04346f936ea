"""`crawl`."""

from typing import TYPE_CHECKING, Annotated

import typer

from vlogmine import DEFAULT_WORKSPACE
from vlogmine.commands.mining import Wait, carry_out, runner_for
from vlogmine.commands.options import AsJson, Device, WorkerCount, WorkspaceDir, flags

if TYPE_CHECKING:
    from vlogmine.mining.runs import Run, Watcher
    from vlogmine.workspace.opening import Opened


def crawl(
    workspace: WorkspaceDir = DEFAULT_WORKSPACE,
    downloads: Annotated[
        int | None, typer.Option(min=0, help="Stop after this many; 0 only lists and scores.")
    ] = None,
    wait: Wait = False,
    device: Device = None,
    workers: WorkerCount = None,
    as_json: AsJson = False,
) -> None:
    """Find new videos in the configured sources, and mine the promising ones."""
    from vlogmine.mining import discovery
    from vlogmine_core.errors import SetupError

    def start(place: "Opened", watcher: "Watcher") -> "Run":
        if not place.settings.crawler.sources:
            raise SetupError(
                f"no sources: add a [crawler.sources.NAME] table to {place.workspace.settings_file}"
            )
        if downloads is not None and place.settings.kafka.servers:
            raise SetupError("the services are running, and --downloads cannot hold them back")
        return discovery.crawl(runner_for(place, watcher, wait), downloads)

    carry_out(start, workspace, flags(workers, device), as_json)
