"""What every page is handed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fastapi import HTTPException, Request
from fastapi.responses import HTMLResponse

from vlogmine_catalog.index import Index
from vlogmine_catalog.inventory import Entry
from vlogmine_catalog.reading import Catalog
from vlogmine_catalog.search import Search
from vlogmine_catalog.templating import templates
from vlogmine_core.records import Record
from vlogmine_core.settings import Settings
from vlogmine_core.storage.store import Store


@dataclass(frozen=True)
class Site:
    store: Store
    index: Index
    catalog: Catalog
    search: Search
    settings: Settings
    retry: Callable[[], str] | None = None  # runs the failures again, and says how that went

    def render(self, request: Request, template: str, **values: Any) -> HTMLResponse:
        page = templates().get_template(template)
        return HTMLResponse(page.render(request=request, on_disk=False, **values))

    def clip(self, clip_id: str) -> Record:
        """An id from an address reaches the store only through this or `video`."""
        if not (found := self.catalog.clips([clip_id])):
            raise HTTPException(404, "The catalog has no such clip.")
        return found[0]

    def video(self, video_id: str) -> Entry:
        if not (entry := self.catalog.video(video_id)):
            raise HTTPException(404, "The catalog has no such video.")
        return entry
