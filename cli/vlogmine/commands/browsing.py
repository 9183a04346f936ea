"""`ui`."""

import signal
import threading
from contextlib import suppress
from typing import Annotated

import typer

from vlogmine import DEFAULT_WORKSPACE
from vlogmine.commands.options import WorkspaceDir


def ui(
    workspace: WorkspaceDir = DEFAULT_WORKSPACE,
    host: Annotated[
        str | None, typer.Option(help="Where to listen. Beyond loopback, set VLOGMINE_UI__TOKEN.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(help="The port (default: 8080, or a free one); 0 picks one.")
    ] = None,
) -> None:
    """Browse, search and review the clips in a web browser."""
    from vlogmine.dataset.site import served
    from vlogmine.terminal import note, say
    from vlogmine.workspace.locating import settings_of
    from vlogmine_catalog.web.listening import listen
    from vlogmine_core.storage.workspace import Workspace

    folder = Workspace(workspace)
    settings = settings_of(folder, {"ui": {"host": host, "port": port}})
    # SIGINT too, which a shell sets to be ignored in a background job.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with listen(settings.ui, or_any_port="port" not in settings.ui.model_fields_set) as listener:
        folder.require()
        with suppress(KeyboardInterrupt), served(folder, settings, listener) as address:
            say(address)
            note("Open that address in a browser. Ctrl-C stops.")
            threading.Event().wait()
