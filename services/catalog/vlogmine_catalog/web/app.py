"""Puts the pages together."""

from importlib import resources
from pathlib import PurePath

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException as Refusal

from vlogmine_catalog.review import routes as review
from vlogmine_catalog.statistics import routes as statistics
from vlogmine_catalog.web import details, grid, media, status
from vlogmine_catalog.web.footage import Footage
from vlogmine_catalog.web.safety import Guard
from vlogmine_catalog.web.site import Site
from vlogmine_core.errors import InputError, VlogmineError

STATIC_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def create_app(site: Site, footage: Footage | None = None) -> FastAPI:
    app = FastAPI(openapi_url=None)  # whose pages would load scripts from another site
    app.add_middleware(Guard, site=site)
    app.include_router(media.router(site, footage or Footage(site.store)))
    for pages in (grid, details, review, statistics, status):
        app.include_router(pages.router(site))
    static = {
        file.name: file.read_bytes()
        for file in (resources.files("vlogmine_catalog") / "templates").iterdir()
        if PurePath(file.name).suffix in STATIC_TYPES
    }

    @app.get("/static/{name}")
    async def static_file(name: str) -> Response:
        if name not in static:
            raise HTTPException(404, "There is no such file.")
        return Response(static[name], media_type=STATIC_TYPES[PurePath(name).suffix])

    def explain(request: Request, status: int, detail: object) -> Response:
        """A page for a person, and JSON for a script."""
        if "text/html" not in request.headers.get("accept", ""):
            return JSONResponse({"detail": detail}, status)
        page = site.render(request, "error.html", status=status, detail=detail)
        page.status_code = status
        return page

    @app.exception_handler(Refusal)
    def refused(request: Request, error: Refusal) -> Response:
        return explain(request, error.status_code, error.detail)

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> Response:
        faults = (f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
        return explain(request, 422, "; ".join(faults))

    @app.exception_handler(VlogmineError)
    def failed(request: Request, error: VlogmineError) -> Response:
        return explain(request, 400 if isinstance(error, InputError) else 503, str(error))

    return app
