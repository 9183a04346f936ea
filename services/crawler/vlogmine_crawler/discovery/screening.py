"""Decides from a listing's word alone whether a video may be fetched, and makes its event."""

import re
from collections.abc import Sequence

from vlogmine_core.errors import InputError
from vlogmine_core.events_pb2 import Video
from vlogmine_core.identity import is_local
from vlogmine_core.settings import Settings
from vlogmine_core.times import SECOND
from vlogmine_crawler.sources import licences
from vlogmine_crawler.sources.answers import plain
from vlogmine_crawler.sources.links import LONGEST_URL
from vlogmine_crawler.sources.source import Candidate, Source, UnavailableError
from vlogmine_crawler.state.outcomes import DeclinedError, Outcome
from vlogmine_crawler.web.client import host_of

WRONG_LICENCE = "its licence is {} (crawler.licences)"


def video_of(candidate: Candidate, source: Source, query: str) -> Video:
    """Raises an InputError for an entry that this source has no right to name."""
    url = candidate.url
    if candidate.fetch in ("http", "ytdlp"):
        fits = bool(re.match(r"https?://[^/?#@]+([/?#]|$)", url, re.IGNORECASE) and host_of(url))
    else:
        fits = source.named and (is_local(url) if candidate.fetch == "file" else url[:5] == "s3://")
    if not (fits and url.isprintable() and len(url) <= LONGEST_URL):
        raise InputError("an entry is not at an http or https URL without a password")
    video = Video(
        url=url,
        uploader=plain(candidate.uploader),
        licence=plain(candidate.licence) or None,
        title=plain(candidate.title) or None,
        found_by=source.own.kind,
        query=plain(query),
    )
    if candidate.fetch != "file":
        video.fetch = candidate.fetch
        video.named_hosts.extend(_named_hosts(source, url))
    return video


def screen(candidate: Candidate, video: Video, settings: Settings) -> None:
    """Raises the reason why it is not to be downloaded."""
    if candidate.unavailable:
        raise UnavailableError(candidate.unavailable)
    check_length(candidate.duration_seconds, settings)
    # yt-dlp's listings leave the licence out, so the download looks again.
    if candidate.fetch != "file" and (video.licence or candidate.fetch != "ytdlp"):
        check_licence(video.licence, settings)


def check_licence(licence: str, settings: Settings) -> None:
    if not licences.is_allowed(licence, settings.crawler.licences):
        raise DeclinedError(Outcome.WRONG_LICENCE, WRONG_LICENCE.format(licence or "unknown"))


def is_allowed_now(refusal: str, settings: Settings) -> bool:
    """By the words of `check_licence`, which may be the only record of what a page stated."""
    before, after = WRONG_LICENCE.split("{}")
    licence = refusal.removeprefix(before).removesuffix(after)
    return licences.is_allowed(licence, settings.crawler.licences)


def check_length(seconds: float | None, settings: Settings) -> None:
    try:
        settings.limits.check_length(int(min(1e9, max(0, seconds or 0)) * SECOND))
    except InputError as error:
        raise DeclinedError(Outcome.TOO_LONG, str(error)) from None


def _named_hosts(source: Source, url: str) -> Sequence[str]:
    return [host_of(url)] if source.named else source.hosts()
