"""The Internet Archive: its scraping API finds items, and its metadata API their files."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Annotated
from urllib.parse import quote

from pydantic import BeforeValidator, Field, ValidationError

from vlogmine_core.errors import InputError, PassingError
from vlogmine_core.settings import Settings
from vlogmine_core.settings.sources import SourceSettings
from vlogmine_core.video.suffixes import VIDEO_SUFFIXES
from vlogmine_crawler.sources import links
from vlogmine_crawler.sources.answers import Json, page_of, plain, read_json, require_ok
from vlogmine_crawler.sources.feed import seconds_in
from vlogmine_crawler.sources.searching import CHANNEL, Service
from vlogmine_crawler.sources.source import Candidate, Page, Web

SCRAPE_SIZE = 100  # the least that the Archive gives
ITEMS_A_PAGE = 10  # each costs a call, and a page that fails is asked for again
REMEMBERED_ITEMS = 20_000
CREATOR = "creator:"
H264_FORMATS = ("h.264", "h.264 ia")  # the Archive's own copies, smaller than most originals

# Any field of an item may be repeated, and then comes as a list.
Text = Annotated[
    str, BeforeValidator(lambda value: next(iter(value), "") if isinstance(value, list) else value)
]


class Fault(Json):
    error: str = ""


class Hit(Json):
    identifier: str = ""


class Hits(Json):
    items: list[Hit]
    cursor: str | None = None


class Metadata(Json):
    title: Text = ""
    creator: Text = ""
    uploader: Text = ""
    licenseurl: Text = ""
    restricted: Text | bool = Field("", alias="access-restricted-item")


class File(Json):
    name: str
    format: Text = ""
    original: Text = ""
    length: Text = ""
    private: Text | bool = ""


class Item(Json):
    metadata: Metadata | None = None
    files: list[File] = Field(default_factory=list)
    is_dark: bool = Field(False, alias="is_dark")
    error: str = ""


class Archive(Service):
    default_address = "https://archive.org"

    def __init__(self, own: SourceSettings, settings: Settings, web: Web) -> None:
        super().__init__(own, settings, web)
        # Queries overlap and collections are read again, and each item costs a call.
        self._known = lru_cache(REMEMBERED_ITEMS)(lambda name: tuple(self._videos_of(name)))

    def page(self, query: str, cursor: str) -> Page:
        """The cursor holds the items that are left of one answer, and the Archive's own cursor."""
        waiting, onward = json.loads(cursor) if cursor else ([], "")
        if not waiting:
            try:
                hits = self._scrape(query, onward)
            except InputError as error:
                if onward and re.search(r"(?i)\bcursor\b", str(error)):
                    return Page([], None, [f"{error}; the next round starts from the top"])
                raise
            waiting, onward = [hit.identifier for hit in hits.items], hits.cursor
        now, later = waiting[:ITEMS_A_PAGE], waiting[ITEMS_A_PAGE:]
        rest = json.dumps([later, onward]) if later or onward else None
        return page_of(zip(now, now, strict=True), self._known, self.own, rest)

    def check(self) -> str:
        return f"lists {len(self._scrape(next(iter(self.listings()), 'routine'), '').items)} items"

    def _scrape(self, query: str, cursor: str) -> Hits:
        params: dict[str, str | int] = {"q": _lucene(query), "fields": "identifier"}
        params |= {"sorts": "publicdate desc", "count": SCRAPE_SIZE}
        params |= {"cursor": cursor} if cursor else {}
        response = self.web.get(f"{self.address}/services/search/v1/scrape", params)
        with suppress(ValidationError):  # an error may come with the status 200
            if error := Fault.model_validate_json(response.content).error:
                require_ok(response, error)
                raise PassingError(f"the Archive answered: {plain(error)}")
        return read_json(response, Hits)

    def _videos_of(self, identifier: str) -> Iterator[Candidate]:
        if not re.fullmatch(r"[A-Za-z0-9@_][\w.-]*", identifier, re.ASCII):
            raise InputError("not an identifier")
        response = self.web.get(f"{self.address}/metadata/{identifier}")
        require_ok(response)
        if response.content.strip() in (b"[]", b"{}"):  # its word for an item that is gone
            item = Item.model_validate({})
        elif response.content.lstrip().startswith(b"{"):
            item = Item.model_validate_json(response.content)  # a fault costs this item only
        else:
            item = read_json(response, Item)
        if item.error:
            raise InputError(f"the Archive answered: {plain(item.error)}")
        if item.is_dark or not item.metadata:
            page = f"{self.address}/details/{identifier}"
            yield Candidate(page, "ytdlp", unavailable="blocked" if item.is_dark else "deleted")
            return
        families = _families(item.files)
        if not families:
            raise InputError("has no video file")
        for name, files in families.items():
            title = item.metadata.title + (f": {name}" if len(families) > 1 else "")
            yield self._candidate(identifier, item.metadata, files, title)

    def _candidate(
        self, identifier: str, about: Metadata, files: list[File], title: str
    ) -> Candidate:
        def url_of(file: File) -> str:
            return links.web_url(f"{self.address}/download/{identifier}/{quote(file.name)}")

        best = min(filter(_is_video, files), key=_rank)
        frames = sorted(url_of(file) for file in files if file.format == "Thumbnail")
        return Candidate(
            url_of(best),
            "http",
            uploader=links.uploader_on(self.address, about.uploader or about.creator),
            licence=about.licenseurl,
            title=title,
            duration_seconds=seconds_in(best.length),
            thumbnails=links.thumbnails_among(frames),
            follow=about.creator and CREATOR + about.creator,
            unavailable="private" if _is_set(best.private) or _is_set(about.restricted) else None,
        )


def _lucene(query: str) -> str:
    """Words are quoted, so that no query and no creator's name is read as search syntax."""

    def quoted(text: str) -> str:
        return '"' + re.sub(r'["\\]', " ", text) + '"'

    if query.startswith(CHANNEL):
        wanted = f"collection:{quoted(query.removeprefix(CHANNEL))}"
    elif query.startswith(CREATOR):
        wanted = f"creator:{quoted(query.removeprefix(CREATOR))}"
    else:
        wanted = " AND ".join(map(quoted, query.split()))
    return f"mediatype:movies AND ({wanted})"


def _families(files: list[File]) -> dict[str, list[File]]:
    """Each uploaded video with the copies and frames that the Archive made of it."""
    families = defaultdict(list)
    for file in files:
        if ".." not in file.name.split("/"):
            families[file.original or file.name].append(file)
    return {name: family for name, family in families.items() if any(map(_is_video, family))}


def _is_video(file: File) -> bool:
    return PurePosixPath(file.name).suffix.lower() in VIDEO_SUFFIXES


def _rank(file: File) -> tuple[bool, bool, bool]:
    return _is_set(file.private), file.format.lower() not in H264_FORMATS, bool(file.original)


def _is_set(flag: str | bool) -> bool:
    return str(flag).lower() == "true"
