"""`up` and `serve`."""

import signal
from contextlib import ExitStack, closing, suppress
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from vlogmine import DEFAULT_WORKSPACE
from vlogmine.commands.options import Device, WorkspaceDir, flags

Watch = Annotated[
    list[Path] | None, typer.Option(metavar="DIR", help="Mine what is put into this folder.")
]


def up(
    workspace: WorkspaceDir = DEFAULT_WORKSPACE,
    watch: Watch = None,
    device: Device = None,
    segmenters: Annotated[
        int | None, typer.Option(min=1, help="Copies of the segmenter (default: by the cores).")
    ] = None,
) -> None:
    """Run Kafka, S3 and every service on this machine."""
    from vlogmine.stack.launch import whole_stack
    from vlogmine.terminal import note, say
    from vlogmine.terminal.status import show_addresses
    from vlogmine.workspace.locating import settings_of
    from vlogmine_core.kafka.service import copies_for_half_the_work
    from vlogmine_core.storage.workspace import Workspace

    folder = Workspace(workspace)
    settings = settings_of(folder, flags(device=device, watch=watch))
    copies = segmenters or copies_for_half_the_work(settings)
    # SIGINT too, which a shell sets to be ignored in a background job.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), whole_stack(folder, settings, copies, note) as stack:
        show_addresses({**stack.addresses, "logs": stack.supervisor.logs})
        say("Ready. `vlogmine submit INPUT...` hands over videos, and Ctrl-C stops.", "bold green")
        try:
            stack.supervisor.wait()
        finally:
            note("Stopping.")


def serve(
    service: Annotated[
        Literal["crawler", "segmenter", "classifier", "catalog", "trainer", "ui"],
        typer.Argument(metavar="SERVICE"),
    ],
    workspace: WorkspaceDir = DEFAULT_WORKSPACE,
    watch: Watch = None,
    device: Device = None,
    metrics_port: Annotated[int | None, typer.Option(help="For /metrics and /ready.")] = None,
) -> None:
    """Run the crawler, segmenter, classifier, catalog, trainer or ui."""
    from vlogmine.workers.machine import require_trainer
    from vlogmine.workspace.locating import require_kafka
    from vlogmine_core.kafka.service import running
    from vlogmine_core.storage.workspace import Workspace

    if service == "trainer":
        require_trainer()
    folder = Workspace(workspace)
    chosen = flags(device=device, watch=watch, metrics_port=metrics_port)
    if service == "ui":
        _serve_ui(workspace, chosen)
        return
    settings = require_kafka(folder, chosen, or_grpc=service == "classifier")
    store = folder.open_store(settings.store)
    module = import_module(f"vlogmine_{service}.service")
    with running(service, settings) as process:
        if service == "catalog":
            from vlogmine_catalog.index import Index

            with closing(Index(settings.catalog, folder.database)) as index:
                module.serve(process, store, index)
        elif service == "crawler":
            module.serve(process, store, folder.crawler_database)
        else:
            module.serve(process, store)


def _serve_ui(workspace: Path, chosen: dict[str, Any]) -> None:
    """It consumes no topic, so it runs without Kafka too."""
    import logging

    from vlogmine.dataset.site import served
    from vlogmine.workspace.locating import settings_of
    from vlogmine_catalog.web.listening import listen
    from vlogmine_core.kafka.handling import patiently
    from vlogmine_core.kafka.service import running
    from vlogmine_core.storage.workspace import Workspace

    folder = Workspace(workspace)
    settings = settings_of(folder, chosen)
    with listen(settings.ui) as listener, running("ui", settings) as process, ExitStack() as pages:

        def start() -> str:
            return pages.enter_context(served(folder, settings, listener))

        logging.getLogger("vlogmine.ui").info(
            "pages at %s", patiently(start, "start", process.stop)
        )
        process.run([])
