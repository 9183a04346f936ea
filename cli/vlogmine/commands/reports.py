"""`status`, `reindex` and `doctor`."""

from dataclasses import asdict

import typer

from vlogmine import DEFAULT_WORKSPACE
from vlogmine.commands.options import AsJson, Device, WorkspaceDir, flags
from vlogmine.terminal import print_json, say


def status(workspace: WorkspaceDir = DEFAULT_WORKSPACE, as_json: AsJson = False) -> None:
    """Show the funnel, the failures, the crawl and, under `up`, the addresses."""
    from vlogmine.mining.summary import crawl_summary
    from vlogmine.stack.addresses import running_addresses
    from vlogmine.workspace.locating import settings_of
    from vlogmine.workspace.opening import index_of
    from vlogmine_catalog.funnel import Funnel
    from vlogmine_catalog.inventory import take_inventory
    from vlogmine_core.storage.workspace import Workspace

    place = Workspace(workspace)
    with index_of(place) as index:
        funnel = Funnel.of(take_inventory(index))
    crawl = crawl_summary(place, settings_of(place))
    addresses = running_addresses(place)
    is_up = addresses.pop("ready", False) and "kafka" in addresses
    if as_json:
        more = {"crawl": crawl and asdict(crawl), "addresses": addresses if is_up else None}
        print_json(asdict(funnel) | more)
        return
    from vlogmine.terminal.status import show_addresses, show_status

    show_status(crawl, funnel)
    if is_up:
        say("")
        show_addresses(addresses)


def reindex(workspace: WorkspaceDir = DEFAULT_WORKSPACE) -> None:
    """Rebuild the index, clips.jsonl and the pages from the store."""
    from vlogmine.workspace.locating import settings_of
    from vlogmine.workspace.opening import opened
    from vlogmine_catalog.funnel import Funnel
    from vlogmine_core.storage.workspace import Workspace

    folder = Workspace(workspace)
    folder.require()
    with opened(folder, settings_of(folder), new_index=True) as place:
        say(f"Indexed {Funnel.of(place.publish()).videos} videos.")


def doctor(
    workspace: WorkspaceDir = DEFAULT_WORKSPACE, device: Device = None, as_json: AsJson = False
) -> None:
    """Check the set-up."""
    from vlogmine.doctor import examine
    from vlogmine_core.storage.workspace import Workspace

    checks = examine(Workspace(workspace), flags(device=device))
    healthy = all(check.ok for check in checks)
    if as_json:
        print_json({"ok": healthy, "checks": [asdict(check) for check in checks]})
    else:
        for check in checks:
            line = f"{'ok' if check.ok else 'FAIL':<6}{check.name:<10} {check.detail}"
            say(line, None if check.ok else "red")
    raise typer.Exit(0 if healthy else 1)
