"""Turns the URLs and names that strangers wrote into candidates' fields."""

import hashlib
from pathlib import PurePosixPath

import httpx

from vlogmine_core.errors import InputError, SetupError
from vlogmine_core.settings import Settings
from vlogmine_core.settings.sources import SourceSettings
from vlogmine_core.video.suffixes import VIDEO_SUFFIXES
from vlogmine_crawler.sources import youtube_links
from vlogmine_crawler.sources.source import Candidate

LONGEST_URL = 4096
# Wikimedia's and the Internet Archive's pages end in the name of the file that they show.
PAGE_PATHS = ("/wiki/", "/details/")


def web_url(text: str, base: str = "") -> str:
    """A whole http(s) URL without its fragment. No message repeats it: it may hold a secret."""
    try:
        url = httpx.URL(base).join(text.strip()) if base else httpx.URL(text.strip())
        is_web = text.strip() and url.scheme in ("http", "https") and url.host
    except (httpx.InvalidURL, ValueError) as error:
        raise InputError("not a valid URL") from error
    if not is_web or "%" in url.host:
        raise InputError("not an http or https URL")
    if url.userinfo:
        raise InputError("a URL with a password is refused: URLs are kept in events and records")
    if len(str(url)) > LONGEST_URL:
        raise InputError(f"a URL of over {LONGEST_URL} characters")
    return str(url).partition("#")[0]


def allowed_url(text: str, settings: Settings) -> str:
    """As `web_url`, and on YouTube only where that is turned on."""
    url = web_url(text)
    if youtube_links.is_youtube(url) and not youtube_links.is_on(settings):
        raise InputError(youtube_links.OFF)
    return url


def address_of(own: SourceSettings, settings: Settings, default: str = "") -> str:
    """A source's `location`, where that is on the web."""
    try:
        return allowed_url(own.location or default, settings)
    except InputError as error:
        raise SetupError(f"this location cannot be used: {error}") from error


def is_video_file(url: str) -> bool:
    path = httpx.URL(url).path
    return PurePosixPath(path).suffix.lower() in VIDEO_SUFFIXES and not path.startswith(PAGE_PATHS)


def candidate_at(url: str, settings: Settings, is_file: bool = False) -> Candidate:
    """What a URL alone says of a video."""
    url = allowed_url(url, settings)
    if not youtube_links.is_youtube(url):
        return Candidate(url, "http" if is_file or is_video_file(url) else "ytdlp")
    if not (video_id := youtube_links.video_id_in(url)):
        raise InputError("a YouTube URL that names no single video; give it a source of its own")
    return youtube_links.candidate_for(video_id)


def usable_url(text: str | None, base: str = "") -> str:
    """Empty for a bad link that a video can do without."""
    try:
        return web_url(text or "", base)
    except InputError:
        return ""


def thumbnails_among(links: list[str], base: str = "") -> list[str]:
    """Up to four, evenly spread."""
    urls = list(dict.fromkeys(url for link in links if (url := usable_url(link, base))))
    return urls if len(urls) <= 4 else [urls[(2 * n + 1) * len(urls) // 8] for n in range(4)]


def uploader_on(site: str, name: str) -> str:
    """Names repeat from site to site. An e-mail address is not kept, only its digest."""
    name = name.strip().strip("/")
    if "@" in name.rpartition("/")[2][1:]:
        name = digest(name.lower())
    return f"{httpx.URL(site).host.removeprefix('www.')}/{name}" if name else ""


def uploader_at(profile: str) -> str:
    """The same for an account's page, whichever source met it."""
    return uploader_on(profile, httpx.URL(profile).raw_path.decode())


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()[:16]
