"""Downloads a video from its page with yt-dlp, once what the page reveals has been checked."""

from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from vlogmine_core.errors import InputError, PassingError, SetupError
from vlogmine_core.events_pb2 import Video
from vlogmine_core.settings import Settings
from vlogmine_core.settings.sources import SourceSettings
from vlogmine_crawler.discovery.screening import check_length, check_licence
from vlogmine_crawler.downloads.allowance import Allowance
from vlogmine_crawler.sources import open_source, youtube_links
from vlogmine_crawler.sources.source import UnavailableError
from vlogmine_crawler.state.tables import State
from vlogmine_crawler.web.client import GuardedWeb, host_of
from vlogmine_crawler.web.extraction import extractor
from vlogmine_crawler.web.guard import Guard
from vlogmine_crawler.web.pacing import Pacer

# One stream, since joining sound to it would take ffmpeg, and no stage listens.
STREAM = "bestvideo*[protocol~='^(https?|m3u8(_native)?|http_dash_segments)$']"
OPTIONS: dict[str, object] = {
    "format": f"{STREAM}[vcodec~='^(avc|h264)']/{STREAM}",
    "format_sort_force": True,
    "external_downloader": {"default": "native"},
    "noplaylist": True,
    "extract_flat": "in_playlist",
    "playlist_items": "1:2",  # enough to know a playlist
    "retries": 2,
    "fragment_retries": 2,
    "skip_unavailable_fragments": False,  # by default it leaves a hole and reports success
    "continuedl": False,
}


class _Answered(GuardedWeb):
    """Lets the source read a page that has been fetched already, as it reads those it lists."""

    info: dict[str, object]

    def ytdlp(self, url: str, options: Mapping[str, object]) -> dict[str, object]:
        return self.info


def download_from_site(
    video: Video, path: Path, settings: Settings, state: State, on_progress: Callable[[float], None]
) -> Video:
    """Returns the uploader, licence and title that the page gives."""
    rules = settings.crawler
    pacer = Pacer(state, rules, lambda: on_progress(0.0))
    with closing(_Answered(settings, state, video.named_hosts)) as web:
        try:
            source = open_source(SourceSettings(kind="ytdlp", location=video.url), settings, web)
        except SetupError as error:  # YouTube has been turned off since
            raise InputError(str(error)) from None
        pacer.take_turn(host_of(video.url), "download")
        allowance = Allowance(rules, on_progress)

        def hear(news: dict[str, Any]) -> None:
            allowance.check(news.get("downloaded_bytes") or 0, news.get("total_bytes") or 0)

        options = OPTIONS | {"format_sort": [f"res:{rules.max_height}"], "progress_hooks": [hear]}
        options |= youtube_links.ytdlp_options(settings)
        guard = Guard(video.named_hosts, settings)
        with extractor(video.url, options, pacer, guard, allowance.check) as ydl:
            info = web.info = _only_video(ydl.extract_info(video.url, download=False))
            page = source.page("", "")
            if not page.candidates:
                raise InputError("; ".join(page.problems) or "no video was found there")
            found = page.candidates[0]
            if found.unavailable or info.get("is_live"):
                raise UnavailableError(found.unavailable or "live")
            check_length(found.duration_seconds, settings)
            check_licence(video.licence or found.licence, settings)
            allowance.begin(int(info.get("filesize") or 0))
            # Not `download`, which names files after the title and runs other programs on them.
            is_whole, _ = ydl.dl(str(path), info)
    if not (is_whole and path.is_file()):
        raise PassingError("the download failed: yt-dlp left no whole file")
    return Video(uploader=found.uploader, licence=found.licence, title=found.title)


def _only_video(info: dict[str, Any] | None) -> dict[str, Any]:
    entries = list(info.get("entries") or [info]) if info else []
    if len(entries) != 1 or "format_id" not in entries[0]:
        raise InputError("a list of videos, not one video; give it a source of its own")
    only: dict[str, Any] = entries[0]
    return only
