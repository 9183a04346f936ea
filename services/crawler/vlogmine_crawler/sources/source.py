"""What every source is, and what it may ask of the web."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, Protocol

import httpx

from vlogmine_core.errors import InputError, PassingError
from vlogmine_core.settings import Settings
from vlogmine_core.settings.sources import SourceSettings

Outcome = Literal["deleted", "private", "live", "blocked"]


@dataclass(frozen=True)
class Candidate:
    """A video that a source lists. Every field but `fetch` may be a stranger's text."""

    url: str  # one spelling for one video, since it is also the key of what was seen
    # file: read in place. s3: copied. http: the URL is the video file. ytdlp: it is its page.
    fetch: Literal["file", "s3", "http", "ytdlp"]
    uploader: str = ""  # a stable id that no other site's uploader shares, where there is one
    licence: str = ""  # an SPDX id where one fits; empty if unknown
    title: str = ""
    duration_seconds: float | None = None
    thumbnails: Sequence[str] = ()  # up to four URLs
    follow: str = ""  # the query with which this source lists the uploader's other videos
    unavailable: Outcome | None = None  # if the listing already says so
    entry: str = ""  # a digest that lasts, where the URL may be signed anew at each reading


@dataclass(frozen=True)
class Page:
    """A short or empty page is not the last: only a cursor of None says that."""

    candidates: Sequence[Candidate]
    cursor: str | None = None
    problems: Sequence[str] = ()  # entries that were left out, each with its cause


class UnavailableError(InputError):
    def __init__(self, outcome: Outcome, detail: str = "") -> None:
        super().__init__(outcome, detail)
        self.outcome, self.detail = outcome, detail

    def __str__(self) -> str:
        return f"{self.outcome}: {self.detail}" if self.detail else self.outcome


class WaitError(PassingError):
    """A rate limit or a spent quota. Nothing is wrong with the query or the video."""

    def __init__(
        self,
        outcome: Literal["rate_limited", "quota_exhausted"],
        until: float,
        is_guess: bool = False,
    ) -> None:
        super().__init__(outcome, until, is_guess)
        self.outcome, self.until = outcome, until  # seconds since 1970
        self.is_guess = is_guess  # the server has just refused, and named no time

    def __str__(self) -> str:
        return self.outcome.replace("_", " ")


class Web(Protocol):
    """Keeps each host's rate limit, refuses private addresses, and bounds time and size."""

    def get(
        self,
        url: str,
        params: Mapping[str, str | int | Sequence[str]] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> httpx.Response:
        """The whole answer, whatever its status, after redirects. `headers` do not follow those.

        Raises a WaitError for a 429 and for a Retry-After, a PassingError for a failed connection,
        and an InputError for a refused address or an oversized body.
        """

    def spend(self, quota: str, units: int, allowance: int, until: float) -> None:
        """Counts against an allowance that renews at `until`, or raises a WaitError."""

    def ytdlp(self, url: str, options: Mapping[str, object]) -> dict[str, object]:
        """yt-dlp's `extract_info`, without a download and under the same rules.

        Raises an UnavailableError, a WaitError, a PassingError or an InputError.
        """


class Source(ABC):
    # What the operator lists from their own disk is named directly, and skips the thumbnail gate.
    named: ClassVar[bool] = False
    searches: ClassVar[bool] = False  # it takes the search queries

    def __init__(self, own: SourceSettings, settings: Settings, web: Web) -> None:
        """Connects to nothing. Raises a SetupError for settings that cannot work."""
        self.own, self.settings, self.web = own, settings, web

    def listings(self) -> Sequence[str]:
        """The queries that it has of its own, such as its one feed or its channels."""
        return [] if self.searches else [""]

    def hosts(self) -> Sequence[str]:
        """The hosts that the operator named by choosing it. They may be private."""
        return [host] if (host := httpx.URL(self.own.location).host) else []

    @abstractmethod
    def page(self, query: str, cursor: str) -> Page:
        """The first page has an empty cursor. Raises a WaitError, PassingError or InputError."""

    def check(self) -> str:
        """For `doctor`: a line on what works, by the cheapest call. Raises as `page` does."""
        return f"lists {len(self.page(next(iter(self.listings()), 'routine'), '').candidates)}"
