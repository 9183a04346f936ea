"""Hands a workspace to the catalog's web pages, with what they cannot do by themselves."""

import json
import logging
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from vlogmine.workspace.opening import Opened, opened
from vlogmine_core.errors import SetupError, VlogmineError
from vlogmine_core.settings import Settings
from vlogmine_core.storage.workspace import Workspace
from vlogmine_core.wire import is_loopback

log = logging.getLogger("vlogmine.ui")
STOP_SECONDS = 10
LOAD_SECONDS = 120


class Retry:
    """`vlogmine retry` in a process of its own, which finds out anew whether `up` is running."""

    def __init__(self, workspace: Workspace) -> None:
        self._command = [sys.executable, "-P", "-m", "vlogmine", "retry", "--json"]
        self._command += ["--workspace", str(workspace.root)]
        self._process: subprocess.Popen[str] | None = None

    def __call__(self) -> str:
        self._process = subprocess.Popen(
            self._command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,  # Ctrl-C reaches it once, through `close`
        )
        report, messages = self._process.communicate()
        if not report:
            last = messages.strip().rpartition("\n")[2].removeprefix("Error: ")
            raise SetupError(last or f"it ended with status {self._process.returncode}")
        run = json.loads(report)
        done = (
            f"{run['queued']} handed to the services" if run["queued"] else f"{run['mined']} mined"
        )
        return f"The last retry: {done}, {len(run['failures'])} failed again."

    def close(self) -> None:
        if self._process:
            self._process.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(STOP_SECONDS)
            self._process.kill()


@contextmanager
def served(workspace: Workspace, settings: Settings, listener: socket.socket) -> Iterator[str]:
    """Gives the pages' address."""
    from vlogmine.learning.late_labels import labelling
    from vlogmine_catalog.web.listening import address
    from vlogmine_catalog.web.server import serving
    from vlogmine_catalog.web.site import Site

    if not is_loopback(settings.ui.host):
        log.warning("The token crosses the network unencrypted, unless a proxy adds TLS.")
    with opened(workspace, settings) as place, closing(Retry(workspace)) as retry:

        def republish() -> None:
            """So that these two do not go on showing a clip that people flagged or dropped."""
            if workspace.index_page.exists() or workspace.clips_file.exists():
                place.publish()

        place.index.sync(place.store)
        site = Site(place.store, place.index, place.catalog, place.search(), place.settings, retry)
        revision = place.index.mark()
        try:
            with _warming_up(place), labelling(place), serving(site, listener, republish):
                yield address(settings.ui.host, listener.getsockname()[1])
        finally:
            try:
                if revision != place.index.mark():
                    republish()
            except VlogmineError as error:
                log.warning("clips.jsonl and index.html lack the last changes: %s", error)


@contextmanager
def _warming_up(place: Opened) -> Iterator[None]:
    """Loads the text model, for which the first search would wait some seconds."""
    from vlogmine.dataset.search import embed_texts
    from vlogmine_catalog.selection import Selection

    def load() -> None:
        with suppress(VlogmineError):  # a search tries again, and says what is wrong
            if place.catalog.count(Selection()):
                embed_texts(place.settings, ["hands"])

    loading = threading.Thread(target=load, daemon=True)
    loading.start()
    try:
        yield
    finally:
        if loading.is_alive():  # to exit while ONNX Runtime loads would abort the process
            log.warning("Waiting for the text model to finish loading.")
            loading.join(LOAD_SECONDS)
