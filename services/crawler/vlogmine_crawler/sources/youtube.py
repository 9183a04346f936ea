"""YouTube: searches and channels' uploads with an API key, channels' feeds without one."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from typing import Any

import httpx
from pydantic import Field

from vlogmine_core.errors import InputError, PassingError, SetupError
from vlogmine_core.settings import Settings
from vlogmine_core.settings.sources import SourceSettings
from vlogmine_crawler.sources import links
from vlogmine_crawler.sources.answers import Json, numbered, page_of
from vlogmine_crawler.sources.feed import Node, read_feed, title_of
from vlogmine_crawler.sources.licences import YOUTUBE_STANDARD, is_allowed
from vlogmine_crawler.sources.searching import CHANNEL, Service
from vlogmine_crawler.sources.source import Candidate, Outcome, Page, UnavailableError, Web
from vlogmine_crawler.sources.youtube_api import DataApi, StaleTokenError
from vlogmine_crawler.sources.youtube_links import CHANNEL_ID, OFF, VIDEO_ID, candidate_for

PAGE_SIZE = 50  # the most that YouTube gives
LICENCES = {"creativeCommon": "CC-BY", "youtube": YOUTUBE_STANDARD}


class Picture(Json):
    url: str


class Snippet(Json):
    channel_id: str = Field(pattern=f"^{CHANNEL_ID}$")
    title: str = ""
    live_broadcast_content: str = "none"
    thumbnails: dict[str, Picture] = Field(default_factory=dict)


class Details(Json):
    duration: timedelta = timedelta()
    content_rating: dict[str, object] = Field(default_factory=dict)


class Status(Json):
    license: str = ""
    privacy_status: str = ""
    upload_status: str = ""


class Video(Json):
    snippet: Snippet
    content_details: Details = Details()
    status: Status = Status()


class YouTube(Service):
    default_address = "https://www.googleapis.com"

    def __init__(self, own: SourceSettings, settings: Settings, web: Web) -> None:
        if not own.accept_terms:
            raise SetupError(OFF)
        super().__init__(own, settings, web)
        self._api = DataApi(self.address, own, web) if own.key else None
        if own.queries and not self._api:
            raise SetupError("searching YouTube needs an API key in the source's `key`")
        for channel in map(str.strip, own.channels):
            if not re.fullmatch(CHANNEL_ID, channel) and not (self._api and channel[:1] == "@"):
                raise SetupError(f"{channel!r} is no channel id (UC...); an @handle needs a key")

    def is_asked_to_search(self) -> bool:
        return bool(self.own.key) and super().is_asked_to_search()

    def page(self, query: str, cursor: str) -> Page:
        channel = query.removeprefix(CHANNEL) if query.startswith(CHANNEL) else ""
        if not self._api:
            return self._feed(channel)
        try:
            if channel:
                return self._uploads(self._api, channel, cursor)
            return self._search(self._api, query, cursor)
        except StaleTokenError as error:
            return Page([], None, [f"{error}; the next round starts from the top"])

    def check(self) -> str:
        if self._api:
            self._api.list("i18nLanguages", part="snippet")  # one unit, and none of the searches
            return "the key works"
        return super().check() if self.own.channels else "on; no key or channels, so it lists none"

    def _search(self, api: DataApi, query: str, cursor: str) -> Page:
        takes_any = is_allowed(YOUTUBE_STANDARD, self.settings.crawler.licences)
        found = api.list(
            "search",
            part="snippet",
            type="video",
            q=query,
            maxResults=PAGE_SIZE,
            videoLicense="any" if takes_any else "creativeCommon",
            pageToken=cursor,
        )
        ids = {_text_at(item, "id", "videoId"): "" for item in found.items}
        return self._described(api, ids, found.next_page_token or None)

    def _uploads(self, api: DataApi, channel: str, cursor: str) -> Page:
        playlist, _, token = cursor.partition(" ")
        if not playlist:
            which = {"forHandle" if channel.startswith("@") else "id": channel}
            items = api.list("channels", part="contentDetails", **which).items
            if not items:
                raise UnavailableError("deleted", "no such channel")
            playlist = _text_at(items[0], "contentDetails", "relatedPlaylists", "uploads")
        found = api.list(
            "playlistItems",
            part="contentDetails,status",
            playlistId=playlist,
            maxResults=PAGE_SIZE,
            pageToken=token,
        )
        ids = {
            _text_at(item, "contentDetails", "videoId"): _text_at(item, "status", "privacyStatus")
            for item in found.items
        }
        onward = f"{playlist} {found.next_page_token}" if found.next_page_token else None
        return self._described(api, ids, onward)

    def _described(self, api: DataApi, privacy: Mapping[str, str], cursor: str | None) -> Page:
        """Only `videos.list` has the licence and length. It leaves out what is gone or private."""
        ids = ",".join(one for one in privacy if re.fullmatch(VIDEO_ID, one))
        items = (
            api.list("videos", part="snippet,contentDetails,status", id=ids).items if ids else []
        )
        videos = {_text_at(item, "id"): item for item in items}

        def convert(video_id: str) -> list[Candidate]:
            if video_id in videos:
                return [_candidate(video_id, Video.model_validate(videos[video_id]))]
            outcome: Outcome = "private" if privacy[video_id] == "private" else "deleted"
            return [replace(_bare(video_id, ""), unavailable=outcome)]

        return page_of(numbered(privacy), convert, self.own, cursor)

    def _feed(self, channel: str) -> Page:
        site = self.address if self.own.location else "https://www.youtube.com"
        response = self.web.get(f"{site}/feeds/videos.xml", {"channel_id": channel})
        if response.status_code == httpx.codes.NOT_FOUND:
            raise PassingError("the server answered 404, as YouTube's feeds do at times")

        def convert(entry: Node) -> list[Candidate]:
            cover = (entry.get("media_thumbnail") or [{}])[0].get("url", "")
            found = _bare(entry.get("yt_videoid", ""), cover)
            return [replace(found, uploader=channel, title=title_of(entry))]

        return page_of(numbered(read_feed(response)[1]), convert, self.own)


def _bare(video_id: str, cover: str) -> Candidate:
    if not re.fullmatch(VIDEO_ID, video_id):
        raise InputError("has no video id")
    return candidate_for(video_id, links.usable_url(cover))


def _candidate(video_id: str, video: Video) -> Candidate:
    cover = video.snippet.thumbnails.get("high")
    return replace(
        _bare(video_id, cover.url if cover else ""),
        uploader=video.snippet.channel_id,  # as in yt-dlp's sidecars, so both get one split
        licence=LICENCES.get(video.status.license, ""),
        title=video.snippet.title,
        duration_seconds=video.content_details.duration.total_seconds(),
        follow=CHANNEL + video.snippet.channel_id,
        unavailable=_outcome(video),
    )


def _outcome(video: Video) -> Outcome | None:
    if video.status.privacy_status == "private":
        return "private"
    if video.status.upload_status in ("deleted", "failed"):
        return "deleted"
    if video.snippet.live_broadcast_content in ("live", "upcoming"):
        return "live"
    needs_sign_in = video.content_details.content_rating.get("ytRating") == "ytAgeRestricted"
    return "blocked" if needs_sign_in or video.status.upload_status == "rejected" else None


def _text_at(item: Any, *path: str) -> str:
    for name in path:
        item = item.get(name) if isinstance(item, dict) else None
    return item if isinstance(item, str) else ""
