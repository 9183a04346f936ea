"""The grid of clips: filtered, searched by text, or ordered by likeness to one clip."""

import math

from fastapi import APIRouter, Request, Response

from vlogmine_catalog.web.asking import Asked
from vlogmine_catalog.web.playing import served_cards
from vlogmine_catalog.web.site import Site
from vlogmine_core.errors import VlogmineError

PAGE_SIZE = 60
MOST_FOUND = 300


def router(site: Site) -> APIRouter:
    routes = APIRouter()

    @routes.get("/")
    def grid(request: Request) -> Response:
        asked = Asked.of(request.query_params)
        selection, view = asked.selection, asked.view
        matching = site.catalog.count(selection)
        example = site.clip(view.like) if view.like and not view.q else None
        scores: dict[str, float] = {}
        fault = ""
        try:
            if example:
                scores = dict(site.search.like(view.like, selection, MOST_FOUND))
            elif view.q:
                scores = dict(site.search.by_text(view.q, selection, MOST_FOUND))
        except VlogmineError as error:
            fault = str(error)
        is_search = bool(example or view.q)
        total = len(scores) if is_search else matching
        page_count = max(1, math.ceil(total / PAGE_SIZE))
        number = min(view.page, page_count)
        offset = (number - 1) * PAGE_SIZE
        if is_search:
            records = site.catalog.clips(list(scores)[offset : offset + PAGE_SIZE])
        else:
            records = site.catalog.page(selection, offset, PAGE_SIZE)
        return site.render(
            request,
            "grid.html",
            asked=asked,
            cards=served_cards(site, records),
            scores=scores,
            example=example and served_cards(site, [example])[0],
            fault=fault,
            matching=matching,
            total=total,
            is_cut_short=len(scores) == MOST_FOUND < matching,
            number=number,
            page_count=page_count,
            facets=site.catalog.facets(),
        )

    @routes.get("/count")
    def count(request: Request) -> int:
        """An open grid asks this, to learn of new clips."""
        return site.catalog.count(Asked.of(request.query_params).selection)

    return routes
