"""RSS, Atom and Media RSS feeds."""

import html
import io
import re
from dataclasses import replace
from typing import Any

import feedparser
import httpx

from vlogmine_core.errors import InputError, PassingError
from vlogmine_core.settings import Settings
from vlogmine_core.settings.sources import SourceSettings
from vlogmine_crawler.sources import links, youtube_links
from vlogmine_crawler.sources.answers import numbered, page_of, require_ok
from vlogmine_crawler.sources.source import Candidate, Page, Source, Web

MOST_PAGES = 200  # also ends a ring of `next` links
Node = dict[str, Any]  # feedparser's view of a feed or an entry


class NotAFeedError(InputError):
    def __init__(self, message: str = "not an RSS or Atom feed") -> None:
        super().__init__(message)


class Feed(Source):
    def __init__(self, own: SourceSettings, settings: Settings, web: Web) -> None:
        super().__init__(own, settings, web)
        self._url = links.address_of(own, settings)

    def page(self, query: str, cursor: str) -> Page:
        number, _, url = (cursor or f"1 {self._url}").partition(" ")
        response = self.web.get(url)
        if response.status_code == httpx.codes.NOT_FOUND and youtube_links.is_youtube(url):
            raise PassingError("the server answered 404, as YouTube's feeds do at times")
        feed, entries = read_feed(response)
        base = str(response.url)
        older = self._next(feed, base) if entries and int(number) < MOST_PAGES else ""
        return page_of(
            numbered(entries),
            lambda entry: [self._candidate(entry, feed, base)],
            self.own,
            f"{int(number) + 1} {older}" if older else None,
        )

    def _next(self, feed: Node, base: str) -> str:
        """A paged feed's older entries (RFC 5005)."""
        url = links.usable_url(_link(feed, "next"), base)
        is_off = youtube_links.is_youtube(url) and not youtube_links.is_on(self.settings)
        return "" if url == base or is_off else url

    def _candidate(self, entry: Node, feed: Node, base: str) -> Candidate:
        media = [*entry.get("media_content", []), *entry.get("enclosures", [])]
        videos = [one for one in media if _is_video(one, base)]
        best: Node = min(videos, key=self._rank, default={})
        page = entry.get("media_player", {}).get("url") or entry.get("link", "")
        if not videos and any(one.get("type", "").startswith("audio/") for one in media):
            raise InputError("sound only")
        if not videos and not page:
            raise InputError("links to no video or page")
        url = links.web_url(_url_of(best) or page, base)
        found = links.candidate_at(url, self.settings, is_file=bool(videos))
        pictures = [one.get("url", "") for one in entry.get("media_thumbnail", [])]
        pictures = pictures or [entry.get("image", {}).get("href", "")]
        path, _, signature = found.url.partition("?")
        # The title too, since some feeds give all their entries one id.
        lasting = f"{path} {entry['id']} {title_of(entry)}" if signature and entry.get("id") else ""
        return replace(
            found,
            entry=lasting and links.digest(lasting),
            uploader=self._uploader(entry, feed, found.url),
            licence=_licence(entry) or _licence(feed),
            title=title_of(entry),
            duration_seconds=seconds_in(best.get("duration") or entry.get("itunes_duration", "")),
            thumbnails=found.thumbnails or links.thumbnails_among(pictures, base),
        )

    def _rank(self, media: Node) -> tuple[bool, bool, int]:
        """Of one video's renditions, an MP4 of the greatest height within the cap goes first."""
        stated = re.fullmatch("[0-9]{1,6}", media.get("height", ""))
        spare = self.settings.crawler.max_height - int(stated[0] if stated else 0)
        return spare < 0, "mp4" not in media.get("type", ""), abs(spare)

    def _uploader(self, entry: Node, feed: Node, url: str) -> str:
        """Without an author, the feed counts as one uploader, so that it stays in one split."""
        if youtube_links.is_youtube(url) and entry.get("yt_channelid"):
            return str(entry["yt_channelid"])
        author = entry.get("author") or feed.get("author")
        unnamed = self.own.uploader or links.uploader_on(self._url, links.digest(self._url))
        return links.uploader_on(self._url, author) if author else unnamed


def read_feed(response: httpx.Response) -> tuple[Node, list[Node]]:
    require_ok(response)
    headers = {"content-location": str(response.url)}
    headers["content-type"] = response.headers.get("Content-Type", "application/xml")
    try:
        # A stream, because feedparser first tries even bytes as the name of a file.
        parsed = feedparser.parse(
            io.BytesIO(response.content), response_headers=headers, sanitize_html=False
        )
    except (ValueError, LookupError, OverflowError, AssertionError, AttributeError) as error:
        raise NotAFeedError from error
    if not parsed.get("version"):
        raise NotAFeedError
    return parsed.feed, parsed.entries


def title_of(entry: Node) -> str:
    title: str = entry.get("title", "")
    is_markup = "html" in entry.get("title_detail", {}).get("type", "")
    return html.unescape(re.sub(r"<[^<>]*>", "", title)) if is_markup else title


def seconds_in(text: str) -> float | None:
    """Seconds, MM:SS or HH:MM:SS."""
    if not re.fullmatch(r"([0-9]{1,9}:){0,2}[0-9]{1,9}(\.[0-9]+)?", text.strip()):
        return None
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(text.split(":"))))


def _url_of(media: Node) -> str:
    return str(media.get("url") or media.get("href") or "")


def _is_video(media: Node, base: str) -> bool:
    kind, url = media.get("type", "").lower(), _url_of(media)
    if not url or kind.startswith("video/"):
        return bool(url)
    # feedparser says text/html of a link that states no type.
    if kind not in ("", "application/octet-stream", "application/mp4", "text/html"):
        return False  # sound, a picture, a torrent or a player
    return links.is_video_file(links.usable_url(url, base))


def _link(node: Node, relation: str) -> str:
    found = (link.get("href", "") for link in node.get("links", []) if link.get("rel") == relation)
    return next(found, "")


def _licence(node: Node) -> str:
    stated = node.get("media_license", {})
    return str(stated.get("href") or stated.get("content") or _link(node, "license"))
