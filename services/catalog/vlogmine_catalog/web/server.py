"""Runs the pages on a port, and keeps them up with the store."""

import logging
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import sqlalchemy as sql
import uvicorn

from vlogmine_catalog.schema import clips
from vlogmine_catalog.web.app import create_app
from vlogmine_catalog.web.footage import Footage
from vlogmine_catalog.web.site import Site
from vlogmine_core.errors import SetupError, VlogmineError
from vlogmine_core.outcomes import DropReason

log = logging.getLogger("vlogmine.ui")
POLL_SECONDS = 1.0
REST = 20  # times as long as a look at the store took, so that a large one does not slow pages
MOST_REST_SECONDS = 30.0
DRAIN_SECONDS = 2


@contextmanager
def serving(
    site: Site, listener: socket.socket, on_flags: Callable[[], object] = lambda: None
) -> Iterator[None]:
    """Answers while the block runs. `on_flags` hears that a clip's flag was set or lifted."""
    # asyncio does not set it on a socket that it is handed, and each answer would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    footage, stop = Footage(site.store), threading.Event()
    config = uvicorn.Config(
        create_app(site, footage),
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    server = uvicorn.Server(config)
    answering = threading.Thread(target=server.run, args=([listener],), daemon=True)
    following = threading.Thread(target=_follow, args=(site, footage, on_flags, stop), daemon=True)
    answering.start()
    following.start()
    try:
        while not server.started:
            if not answering.is_alive():
                raise SetupError("the web server did not start")
            time.sleep(0.01)
        yield
    finally:
        stop.set()
        server.should_exit = True
        for thread in (answering, following):
            thread.join(DRAIN_SECONDS + 1)
        footage.drop_idle_copies(0)


def _follow(
    site: Site, footage: Footage, on_flags: Callable[[], object], stop: threading.Event
) -> None:
    revision, fault, rest = "", "", 0.0
    flagged: set[str] = set()
    while not stop.wait(rest):
        began = time.monotonic()
        try:
            site.index.sync(site.store)
            if revision == (mark := site.index.mark()):  # so that was the cost of looking alone
                rest = min(max(POLL_SECONDS, REST * (time.monotonic() - began)), MOST_REST_SECONDS)
            else:
                if flagged != (now := _flagged(site)):
                    on_flags()
                site.search.sync()
                revision, flagged = mark, now
            fault = ""
        except Exception as error:  # the pages go on, with the index as it stands
            if fault != (fault := str(error)):
                is_known = isinstance(error, VlogmineError)
                log.warning("cannot follow the store: %s", error, exc_info=not is_known)
        footage.drop_idle_copies()
        rest = max(rest, POLL_SECONDS)


def _flagged(site: Site) -> set[str]:
    with site.catalog.reading() as db:
        query = sql.select(clips.c.id).where(clips.c.drop_reason == DropReason.FLAGGED.value)
        return set(db.scalars(query))
