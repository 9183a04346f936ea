"""Any URL: a video file, a feed, or a video, playlist or channel that yt-dlp knows."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

import httpx
from pydantic import BaseModel, ConfigDict, Field

from vlogmine_core.errors import InputError, PassingError
from vlogmine_core.settings import Settings
from vlogmine_core.settings.sources import SourceSettings
from vlogmine_crawler.sources import links, youtube_links
from vlogmine_crawler.sources.answers import numbered, page_of
from vlogmine_crawler.sources.feed import Feed, NotAFeedError
from vlogmine_crawler.sources.source import Candidate, Outcome, Page, Source, Web

PAGE_SIZE = 200  # large, since yt-dlp walks most sites' lists from the top for each page
FEED_SUFFIXES = (".atom", ".rss", ".xml")
FEED = "feed "  # starts a feed's cursor
LIST_EXTRACTORS = re.compile(r"(Tab|Playlist|Channel|User|Album|Collection)$")
OUTCOMES: dict[str | None, Outcome] = {
    "is_live": "live",
    "is_upcoming": "live",
    "post_live": "live",
    "private": "private",
    "needs_auth": "blocked",
    "premium_only": "blocked",
    "subscriber_only": "blocked",
    # All that a YouTube playlist says of them is this title.
    "[Private video]": "private",
    "[Deleted video]": "deleted",
}


class Info(BaseModel):
    """The fields that matter here of yt-dlp's description of a video or a playlist."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    kind: str | None = Field(None, alias="_type")
    id: str | None = None
    ie_key: str | None = None
    extractor_key: str | None = None
    url: str | None = None
    webpage_url: str | None = None
    protocol: str | None = None
    direct: bool | None = None
    title: str | None = None
    duration: float | None = None
    license: str | None = None
    thumbnail: str | None = None
    thumbnails: list[dict[str, object]] | None = None
    channel_id: str | None = None
    channel_url: str | None = None
    uploader: str | None = None
    uploader_id: str | None = None
    uploader_url: str | None = None
    live_status: str | None = None
    availability: str | None = None
    playlist_count: int | None = None


class Ytdlp(Source):
    def __init__(self, own: SourceSettings, settings: Settings, web: Web) -> None:
        super().__init__(own, settings, web)
        self._url = links.address_of(own, settings)

    def page(self, query: str, cursor: str) -> Page:
        """A query is an uploader's page. A cursor is the offset, then the lists that are left."""
        url = links.allowed_url(query or self._url, self.settings)
        if cursor.startswith(FEED) or PurePosixPath(httpx.URL(url).path).suffix in FEED_SUFFIXES:
            return self._feed(url, cursor.removeprefix(FEED))
        if links.is_video_file(url):
            return page_of(
                [("", url)], lambda _: [links.candidate_at(url, self.settings)], self.own
            )
        offset, *lists = json.loads(cursor) if cursor else (0, url)
        try:
            found = self._extract(links.allowed_url(lists[0], self.settings), offset)
        except PassingError:
            raise
        except InputError as error:
            if lists[0] != url:  # one list of a channel's many
                return Page([], json.dumps([0, *lists[1:]]) if lists[1:] else None, [str(error)])
            if type(error) is not InputError:  # deleted, private or refused
                raise
            return self._feed_or(url, error)  # yt-dlp knows no Atom
        if found.get("extractor_key") == "Generic" and "://" in str(found.get("id")):
            return self._feed(url, "")  # RSS, whose id is its URL. yt-dlp reads no licence there
        return self._page(found, offset, lists, is_top=lists[0] == url)

    def _extract(self, url: str, offset: int) -> dict[str, object]:
        options: dict[str, object] = {
            "extract_flat": "in_playlist",
            "playlist_items": f"{offset + 1}:{offset + PAGE_SIZE}",
            "noplaylist": True,  # a video's URL that also names a playlist means the video
            **youtube_links.ytdlp_options(self.settings),
        }
        if youtube_links.is_youtube(url):
            # A channel's own URL is a list of its tabs, and the offset would skip those.
            url = re.sub(r"(\.com/(@|c/|channel/|user/)[^/?]+)/?(\?.*)?$", r"\1/videos", url)
        return self.web.ytdlp(url, options)

    def _page(self, found: dict[str, object], offset: int, lists: list[str], is_top: bool) -> Page:
        entries = found.get("entries")
        if not isinstance(entries, list):
            entries, found = [found], {"playlist_count": 1}
        outer = Info.model_validate(found)

        def convert(entry: object) -> list[Candidate]:
            info = Info.model_validate(entry)
            if info.kind != "playlist" and not LIST_EXTRACTORS.search(info.ie_key or ""):
                return [self._candidate(info, outer)]
            inner = links.allowed_url(info.webpage_url or info.url or "", self.settings)
            if not is_top or inner in lists:
                raise InputError("a list inside a list; give it a source of its own")
            lists.append(inner)
            return []

        page = page_of(numbered(entries, offset), convert, self.own)
        end = offset + PAGE_SIZE
        if entries and end < (outer.playlist_count or end + 1):
            return replace(page, cursor=json.dumps([end, *lists]))
        return replace(page, cursor=json.dumps([0, *lists[1:]]) if lists[1:] else None)

    def _candidate(self, info: Info, outer: Info) -> Candidate:
        # One of several videos on a page has only its file's URL to itself.
        is_flat = info.kind in ("url", "url_transparent")
        is_bare = not is_flat and info.webpage_url in (None, outer.webpage_url)
        url = info.url if is_flat or is_bare else info.webpage_url
        is_file = bool(info.direct or (is_bare and info.protocol in ("http", "https")))
        if info.extractor_key == "Youtube":  # also where another site's page embeds it
            url = f"https://youtu.be/{info.id}"
        found = links.candidate_at(url or "", self.settings, is_file)
        # A playlist's owner need not have made its videos, but a channel's did.
        homes = tuple(filter(None, (outer.channel_url, outer.uploader_url)))
        maker = outer if (outer.webpage_url or "").startswith(homes) else info
        profile = links.usable_url(maker.uploader_url)
        channel = links.usable_url(maker.channel_url) or profile
        # The last is the best, and the others are mostly its smaller copies.
        picture = info.thumbnail or str((info.thumbnails or [{}])[-1].get("url", ""))
        marks = (info.live_status, info.availability, info.title if is_flat else None)
        return replace(
            found,
            uploader=_uploader(maker, found.url, profile or channel),
            licence=info.license or "",
            title=info.title or "",
            duration_seconds=info.duration,
            thumbnails=found.thumbnails or links.thumbnails_among([picture]),
            follow=channel,
            unavailable=next(filter(None, map(OUTCOMES.get, marks)), None),
        )

    def _feed(self, url: str, cursor: str) -> Page:
        own = self.own.model_copy(update={"kind": "feed", "location": url})
        page = Feed(own, self.settings, self.web).page("", cursor)
        return replace(page, cursor=page.cursor and FEED + page.cursor)

    def _feed_or(self, url: str, error: InputError) -> Page:
        with suppress(NotAFeedError):
            return self._feed(url, "")
        raise error


def _uploader(info: Info, url: str, profile: str) -> str:
    if youtube_links.is_youtube(url):
        return info.channel_id or ""
    if profile:
        return links.uploader_at(profile)
    return links.uploader_on(url, info.channel_id or info.uploader_id or info.uploader or "")
