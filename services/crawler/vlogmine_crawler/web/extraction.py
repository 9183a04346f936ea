"""Runs yt-dlp under the crawler's rules, and names what its errors mean."""

import logging
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from yt_dlp import YoutubeDL
from yt_dlp.networking.exceptions import HTTPError, TransportError
from yt_dlp.utils import YoutubeDLError

from vlogmine_core.errors import InputError, PassingError, VlogmineError
from vlogmine_crawler.sources.source import Outcome, UnavailableError
from vlogmine_crawler.web.client import TIMEOUT_SECONDS, host_of
from vlogmine_crawler.web.guard import Guard, RefusedError, guarded, proxy_remark
from vlogmine_crawler.web.pacing import Pacer

SITE_HOLD_SECONDS = 3600  # what YouTube's message states
# yt-dlp has only words for these. The first that fits counts: YouTube starts most of them with
# "Video unavailable".
RATE_LIMITED = re.compile(r"(?i)try again later|rate.?limit|not a bot|captcha|anti-bot")
UNAVAILABLE: dict[Outcome, str] = {
    "private": r"private|members|sign in|log ?in|logged.in|registered users|password|Error 401",
    "live": r"live event|premieres? (in|will)|is (currently )?live",
    "blocked": r"your country|your location|geo.?restrict|blocked|copyright|DRM|Error (403|451)",
    "deleted": r"removed|deleted|terminated|video (is )?unavailable|no longer|Error (404|410)",
}
PASSING = r"Error (408|5\d\d)|network error|timed out|giving up|bytes, expected|any data|fragment"

_silent = logging.Logger("yt-dlp")  # its errors are raised too
_silent.addHandler(logging.NullHandler())
RULES = {
    "logger": _silent,
    "noprogress": True,
    "color": "no_color",
    "cachedir": False,
    "proxy": "",  # which would hide the address from the guard
    "enable_file_urls": False,
    "geo_bypass": False,  # by default it forges X-Forwarded-For
    "socket_timeout": TIMEOUT_SECONDS,
    "ignoreerrors": False,
}


class Extractor(YoutubeDL):  # type: ignore[misc]
    def __init__(
        self, options: Mapping[str, object], pacer: Pacer, on_request: Callable[[], None]
    ) -> None:
        self._pacer, self._on_request = pacer, on_request
        self.fault: VlogmineError | None = None  # yt-dlp may swallow it, or put it in other words
        self.lost_connection = False
        super().__init__({**options, **RULES})

    def build_request_director(self, handlers: Any, preferences: Any = None) -> Any:
        """curl connects where the guard cannot see, and is there to pass for a browser."""
        plain = [handler for handler in handlers if handler.RH_KEY in ("Requests", "Urllib")]
        return super().build_request_director(plain, preferences)

    def urlopen(self, request: Any) -> Any:
        url = request if isinstance(request, str) else getattr(request, "url", "")
        url = url or request.full_url
        self._on_request()
        try:
            if not url.lower().startswith(("http:", "https:", "data:", "//")):
                raise RefusedError("cannot be downloaded: not an http or https URL")
            with guarded(None):
                self._pacer.take_turn(host_of(url))
            try:
                return super().urlopen(request)
            except HTTPError as error:
                with guarded(None):
                    self._pacer.heed(
                        host_of(url), error.status, error.response.headers.get("Retry-After")
                    )
                raise
        except TransportError:
            self.lost_connection = True
            raise
        except VlogmineError as error:
            self.fault = error
            raise


@contextmanager
def extractor(
    url: str,
    options: Mapping[str, object],
    pacer: Pacer,
    guard: Guard,
    on_request: Callable[[], None],
) -> Iterator[Extractor]:
    """Raises our errors in place of yt-dlp's. `url` is the page, whose site a limit is about."""
    if not url.lower().startswith(("http://", "https://")):
        raise RefusedError("cannot be downloaded: not an http or https URL")
    with Extractor(options, pacer, on_request) as ydl:
        try:
            with guarded(guard):
                yield ydl
        except YoutubeDLError as error:
            if fault := guard.refusal or ydl.fault:
                raise fault from None
            if RATE_LIMITED.search(_words(str(error))):
                raise pacer.hold(host_of(url), time.time() + SITE_HOLD_SECONDS) from None
            if ydl.lost_connection:
                cause = _words(str(error)) + proxy_remark(url)
                raise PassingError(f"the download failed: {cause}") from None
            raise meaning_of(str(error)) from None


def meaning_of(message: str) -> InputError:
    words = _words(message)
    if "Unsupported URL" in words:
        return InputError("Unsupported URL: yt-dlp finds no video there")
    if re.search(PASSING, words, re.IGNORECASE):
        return PassingError(f"the download failed: {words}")
    for outcome, pattern in UNAVAILABLE.items():
        if re.search(pattern, words, re.IGNORECASE):
            return UnavailableError(outcome, words)
    return InputError(f"yt-dlp: {words}")


def _words(message: str) -> str:
    """Without the video's id and URLs, which may hold any word, or a key."""
    message = re.sub(r"^(ERROR: )*\s*(\[[^\]]*\] (\S+: )?)?| \(caused by .*", "", message)
    return " ".join(re.sub(r"\w+://\S+", "", message).split())[:300]
