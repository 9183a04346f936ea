"""The stats page of `ui`. Its address takes the filters of the grid."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlencode

from fastapi import APIRouter, FastAPI, Request, Response

from vlogmine_catalog.statistics.keeping import Statistics
from vlogmine_catalog.statistics.page import values_of
from vlogmine_catalog.web.asking import Asked
from vlogmine_catalog.web.site import Site


def router(site: Site) -> APIRouter:
    statistics = Statistics(site.catalog, site.store)

    @asynccontextmanager
    async def warmed(_: FastAPI) -> AsyncIterator[None]:
        statistics.refresh()
        yield

    routes = APIRouter(lifespan=warmed)

    @routes.get("/stats")
    def stats(request: Request) -> Response:
        selection = Asked.of(request.query_params).selection
        figures, is_behind = statistics.of(selection)
        values = values_of(figures, selection)

        def address(*added: tuple[str, str], without: tuple[str, str] | None = None) -> str:
            """The query of this selection, with a filter more or less."""
            pairs = [pair for pair in values["filters"] if pair != without]
            return urlencode([*dict.fromkeys([*pairs, *added])])

        return site.render(request, "stats.html", **values, is_behind=is_behind, address=address)

    return routes
