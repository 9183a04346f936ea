"""The status page: the funnel, the failures and their retry, and the models."""

import threading
from collections.abc import Callable
from functools import cache, lru_cache

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from vlogmine_catalog.funnel import Funnel
from vlogmine_catalog.inventory import take_inventory
from vlogmine_catalog.web.site import Site
from vlogmine_core import shipped
from vlogmine_core.answers.tasks import TASKS
from vlogmine_core.errors import VlogmineError
from vlogmine_core.learning_pb2 import ModelVersion
from vlogmine_core.storage import keys
from vlogmine_core.storage.registry import ENCODER, Registry

MOST_LISTED = 100


class Retries:
    """One at a time, in the background, since mining outlasts any request."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.running = threading.Lock()
        self.outcome = ""

    def start(self, retry: Callable[[], str]) -> None:
        if self.running.acquire(blocking=False):
            threading.Thread(target=self._run, args=(retry,), daemon=True).start()

    def _run(self, retry: Callable[[], str]) -> None:
        try:
            self.outcome = retry()
            self._site.index.sync(self._site.store)
        except VlogmineError as error:
            self.outcome = f"The retry stopped: {error}"
        finally:
            self.running.release()


def router(site: Site) -> APIRouter:
    routes, retries = APIRouter(), Retries(site)
    registry = Registry(site.store)

    @lru_cache(1)
    def versions(*_stored: str) -> list[ModelVersion]:
        """An open page keeps asking, and a version never changes."""
        return registry.versions()[::-1]

    @routes.get("/status")
    def status(request: Request) -> Response:
        is_retrying = retries.running.locked()  # first, or an old funnel could pass for its result
        return site.render(
            request,
            "status.html",
            funnel=Funnel.of(take_inventory(site.index)),
            most=MOST_LISTED,
            can_retry=site.retry is not None,
            is_retrying=is_retrying,
            outcome=retries.outcome,
            as_shipped=_as_shipped(),
            champions=registry.champions(),
            versions=versions(*site.store.keys(keys.VERSIONS)),
        )

    @routes.post("/status/retry")
    def retry() -> Response:
        if site.retry is None:
            raise HTTPException(404, "This server cannot run failures again.")
        retries.start(site.retry)
        return RedirectResponse("/status", 303)

    return routes


@cache
def _as_shipped() -> dict[str, str | None]:
    """Each model's version before any training, if it has one."""
    files = {name: shipped.head_file(name) for name in TASKS}
    heads = {name: shipped.version_of(f) if f.exists() else None for name, f in files.items()}
    return {**heads, ENCODER: shipped.feature_space()}
