"""The crawler's one way to the web: paced, guarded, and bounded in time and size."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

import httpx

from vlogmine_core.errors import InputError, PassingError
from vlogmine_core.settings import Settings
from vlogmine_core.workers import Report
from vlogmine_crawler.state.tables import State
from vlogmine_crawler.web.apart import Apart
from vlogmine_crawler.web.guard import Guard, RefusedError, guarded, proxy_remark
from vlogmine_crawler.web.pacing import Pacer

TIMEOUT_SECONDS = 30
REST_SECONDS = 45  # after a timeout, so that a silent host does not take all of the time
PAGE_SECONDS = 120
PAGE_BYTES = 32 * 10**6
MOST_REDIRECTS = 10
_certificates = cache(httpx.create_ssl_context)


class GuardedWeb:
    """See `sources.source.Web`."""

    def __init__(
        self,
        settings: Settings,
        state: State,
        named_hosts: Sequence[str],
        on_wait: Callable[[], None] = lambda: None,
    ) -> None:
        self.named_hosts = list(named_hosts)
        self.pacer = Pacer(state, settings.crawler, on_wait)
        self._settings, self._state = settings, state
        # Not a Client, which logs each URL with any key in it, and would use a proxy that hides
        # the address from the guard.
        self._transport = httpx.HTTPTransport(verify=_certificates())
        self._agent = f"vlogmine/{version('vlogmine')}"
        self._apart = Apart(settings.limits.stall_seconds)

    def close(self) -> None:
        self._transport.close()
        self._apart.close()

    def get(
        self,
        url: str,
        params: Mapping[str, str | int | Sequence[str]] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> httpx.Response:
        with self.stream(url, params, headers) as response:
            deadline, body = time.monotonic() + PAGE_SECONDS, bytearray()
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > PAGE_BYTES:
                    raise InputError(f"the answer is larger than {PAGE_BYTES // 10**6} MB")
                if time.monotonic() > deadline:
                    raise PassingError(f"the answer took more than {PAGE_SECONDS} s")
        response.headers.pop("Content-Encoding", None)  # or it would be decoded again
        return httpx.Response(
            response.status_code,
            headers=response.headers,
            content=bytes(body),
            request=response.request,
        )

    @contextmanager
    def stream(
        self,
        url: str,
        params: Mapping[str, str | int | Sequence[str]] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Iterator[httpx.Response]:
        """As `get`, with the body unread."""
        try:
            place = httpx.URL(url).copy_merge_params(params) if params else httpx.URL(url)
            for _ in range(MOST_REDIRECTS + 1):
                with closing(self._send(place, headers or {})) as response:
                    if not response.has_redirect_location:
                        yield response
                        return
                place = place.join(response.headers["Location"])
                # The others may hold a key.
                headers = {k: v for k, v in (headers or {}).items() if k == "Accept-Encoding"}
            raise InputError("cannot be downloaded: too many redirects")
        except (httpx.InvalidURL, UnicodeError) as error:
            raise InputError("cannot be downloaded: not a valid URL") from error
        except httpx.LocalProtocolError:  # its text quotes the header, which may be a key
            raise InputError("a header of the request is not valid") from None
        except httpx.HTTPError as error:
            is_cut_off = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            cause = (str(error) or repr(error)) + (proxy_remark(str(place)) if is_cut_off else "")
            raise PassingError(f"the download failed: {cause}") from error

    def spend(self, quota: str, units: int, allowance: int, until: float) -> None:
        self.pacer.spend(quota, units, allowance, until)

    def ytdlp(self, url: str, options: Mapping[str, object]) -> dict[str, object]:
        job = partial(_extract, self._settings, self._state.sqlite_file, self.named_hosts, url)
        return self._apart.call(job, dict(options))

    def _send(self, url: httpx.URL, headers: Mapping[str, str]) -> httpx.Response:
        if url.scheme not in ("http", "https") or not url.host:
            raise RefusedError("cannot be downloaded: not an http or https URL")
        sent = httpx.Headers({"User-Agent": self._agent, "Accept": "*/*"})
        sent.update({"Accept-Encoding": "gzip"})
        sent.update(headers)
        timeout = httpx.Timeout(TIMEOUT_SECONDS).as_dict()
        request = httpx.Request("GET", url, headers=sent, extensions={"timeout": timeout})
        self.pacer.take_turn(url.host)
        try:
            with guarded(Guard(self.named_hosts, self._settings)):
                response = self._transport.handle_request(request)
        except httpx.TimeoutException:
            self.pacer.hold(url.host, time.time() + REST_SECONDS)
            raise
        response.request = request
        try:
            self.pacer.heed(url.host, response.status_code, response.headers.get("Retry-After"))
        except BaseException:
            response.close()
            raise
        return response


def host_of(url: str) -> str:
    """Empty if it has none."""
    try:
        return httpx.URL(url).host
    except (httpx.InvalidURL, UnicodeError):
        return ""


def _extract(
    settings: Settings,
    database_file: Path,
    named_hosts: Sequence[str],
    url: str,
    options: dict[str, object],
    report: Report,
) -> dict[str, object]:
    from vlogmine_crawler.web.extraction import extractor  # slow to import

    with closing(State(settings, database_file)) as state:
        pacer = Pacer(state, settings.crawler, lambda: report(0.0))
        guard = Guard(named_hosts, settings)
        with extractor(url, options, pacer, guard, lambda: report(0.0)) as ydl:
            info: dict[str, object] = ydl.sanitize_info(ydl.extract_info(url, download=False))
    return info or {}
