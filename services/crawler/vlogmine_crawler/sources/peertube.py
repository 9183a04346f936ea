"""A PeerTube instance, or a search index of many such as Sepia Search."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote

import httpx
from pydantic import ValidationError

from vlogmine_core.errors import InputError
from vlogmine_crawler.sources import links
from vlogmine_crawler.sources.answers import Json, numbered, page_of, read_json, require_ok
from vlogmine_crawler.sources.licences import is_allowed
from vlogmine_crawler.sources.searching import CHANNEL, Service
from vlogmine_crawler.sources.source import Candidate, Outcome, Page

PAGE_SIZE = 100  # the most that PeerTube gives
MOST_RESULTS = 1000  # of one search, as in the paper
ACCOUNT = "account:"
PUBLIC, UNLISTED = 1, 2
LICENCES = {
    1: "CC-BY",
    2: "CC-BY-SA",
    3: "CC-BY-ND",
    4: "CC-BY-NC",
    5: "CC-BY-NC-SA",
    6: "CC-BY-NC-ND",
    7: "CC0-1.0",
    8: "CC-PDM-1.0",
    9: "All-Rights-Reserved",
}


class Constant(Json):
    id: int | None = None
    label: str | None = None


class Account(Json):
    url: str


class Video(Json):
    url: str
    name: str = ""
    duration: float | None = None
    is_live: bool = False
    nsfw: bool = False
    licence: Constant = Constant()
    privacy: Constant = Constant()
    account: Account
    preview_url: str | None = None
    preview_path: str | None = None
    thumbnail_path: str | None = None


class Results(Json):
    total: int
    data: list[object]


class Problem(Json):
    detail: str = ""


class PeerTube(Service):
    def page(self, query: str, cursor: str) -> Page:
        start = int(cursor or 0)
        params: dict[str, str | int | Sequence[str]] = {"start": start, "count": PAGE_SIZE}
        params |= {"nsfw": "false", "sort": "-publishedAt", **self._licence_filter()}
        if query.startswith((CHANNEL, ACCOUNT)):
            url, most = self._uploads_url(query), float("inf")
        else:
            url, most = f"{self.address}/api/v1/search/videos", MOST_RESULTS
            params["search"] = query
        response = self.web.get(url, params)
        with suppress(ValidationError):
            require_ok(response, Problem.model_validate_json(response.content).detail)
        results = read_json(response, Results)
        end = start + PAGE_SIZE
        return page_of(
            numbered(results.data, start),
            lambda entry: [self._candidate(Video.model_validate(entry), url)],
            self.own,
            str(end) if end < min(results.total, most) else None,
        )

    def _uploads_url(self, query: str) -> str:
        """An account is asked for at its home, since an index lists none."""
        if query.startswith(CHANNEL):
            channel = quote(query.removeprefix(CHANNEL), safe="@")
            return f"{self.address}/api/v1/video-channels/{channel}/videos"
        profile = httpx.URL(links.web_url(query.removeprefix(ACCOUNT)))
        name = quote(profile.path.rpartition("/")[2], safe="@")
        return str(profile.join(f"/api/v1/accounts/{name}/videos"))

    def _licence_filter(self) -> dict[str, list[str]]:
        """Saves pages. The server cannot be asked for videos that state no licence."""
        allowed = self.settings.crawler.licences
        if is_allowed(self.own.licence, allowed):
            return {}
        ids = [str(number) for number, name in LICENCES.items() if is_allowed(name, allowed)]
        return {"licenceOneOf": ids} if ids else {}

    def _candidate(self, video: Video, base: str) -> Candidate:
        if video.nsfw:
            raise InputError("marked as sensitive")
        unavailable: Outcome | None = None
        if video.is_live or video.privacy.id not in (None, PUBLIC, UNLISTED):
            unavailable = "live" if video.is_live else "private"
        profile = links.web_url(video.account.url)
        picture = video.preview_url or video.preview_path or video.thumbnail_path
        return replace(
            links.candidate_at(video.url, self.settings),
            uploader=links.uploader_at(profile),
            licence=LICENCES.get(video.licence.id or 0, video.licence.label or ""),
            title=video.name,
            duration_seconds=video.duration,
            thumbnails=links.thumbnails_among([picture or ""], base),
            follow=ACCOUNT + profile,
            unavailable=unavailable,
        )
