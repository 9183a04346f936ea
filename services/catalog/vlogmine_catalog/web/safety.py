"""Stands before every route: who may ask, from where, and what a page may load."""

import hmac
import re
from urllib.parse import parse_qs

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vlogmine_catalog.web.site import Site
from vlogmine_core.wire import is_loopback

MAX_BODY_BYTES = 2**20
READING = ("GET", "HEAD")
SIGN_IN = "/sign-in"
PUBLIC = ("/static/site.css", "/static/icon.svg")  # what the sign-in page needs
HOST = re.compile(r"(?P<name>[\w.-]+|\[[\da-fA-F:.]+\])(:(?P<port>\d{1,5}))?", re.ASCII)
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "private, no-cache",
}


class Guard:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app = app
        self._site = site
        self._token = site.settings.ui.token.get_secret_value().strip()
        # Cookies reach every port of a host, so this one does not hold the token itself.
        self._pass = hmac.new(self._token.encode(), b"vlogmine ui", "sha256").hexdigest()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        answer = await self._refusal(Request(scope, receive)) if scope["type"] == "http" else None
        await (answer or self._app)(scope, receive, send_guarded)

    async def _refusal(self, request: Request) -> Response | None:
        host = HOST.fullmatch(request.headers.get("host", ""))
        # Another site can point its own name at this machine, but that name has no cookie.
        if not host or not (self._token or is_loopback(host["name"].lower())):
            return PlainTextResponse("Without ui.token, only localhost is served.", 403)
        if _is_cross_site(request.method, request.headers):
            return PlainTextResponse("Requests from other sites are refused.", 403)
        if "transfer-encoding" in request.headers:
            return PlainTextResponse("A request must state its length.", 411)
        if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return PlainTextResponse("A request may hold 1 MB at most.", 413)
        if self._token and request.scope["path"] not in PUBLIC:
            return await self._demand_token(request, f"vlogmine_{host['port'] or ''}")
        return None

    async def _demand_token(self, request: Request, cookie: str) -> Response | None:
        is_wrong = False
        if request.scope["path"] == SIGN_IN and request.method == "POST":
            form = parse_qs((await request.body()).decode(errors="replace"))
            page = form.get("page", ["/"])[0]
            if _same(form.get("token", [""])[0].strip(), self._token):
                answer = RedirectResponse(page if re.match(r"/[\w?]", page) else "/", 303)
                is_secure = request.url.scheme == "https"
                answer.set_cookie(cookie, self._pass, httponly=True, secure=is_secure)
                return answer
            is_wrong = True
        else:
            page = str(request.url.replace(scheme="", netloc=""))
            scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
            if scheme.lower() == "bearer" and _same(bearer, self._token):
                return None
            if _same(request.cookies.get(cookie, ""), self._pass):
                return None
        refusal = self._site.render(request, "sign_in.html", page=page, is_wrong=is_wrong)
        refusal.status_code, refusal.headers["WWW-Authenticate"] = 401, "Bearer"
        return refusal


def _is_cross_site(method: str, headers: Headers) -> bool:
    """Following a link to a page is the one thing that another site may cause."""
    if site := headers.get("sec-fetch-site"):
        is_link = method in READING and headers.get("sec-fetch-dest") == "document"
        if site not in ("same-origin", "none") and not is_link:
            return True
    # Over plain HTTP beyond loopback, browsers send only this.
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers["host"]


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())
