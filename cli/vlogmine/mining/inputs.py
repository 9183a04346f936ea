"""Turns what a user typed into files and URLs."""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from vlogmine_core.errors import SetupError
from vlogmine_core.events_pb2 import Video
from vlogmine_core.identity import printable
from vlogmine_core.settings.sources import SourceSettings
from vlogmine_core.video.suffixes import VIDEO_SUFFIXES
from vlogmine_crawler.intake.folders import Listing, list_files
from vlogmine_crawler.sources import source_for

PathLike = str | os.PathLike[str]
UNLISTED = "unlisted"  # the `fetch` of a failure that stands for a typed URL, not for a video


@dataclass(frozen=True)
class Typed:
    """An input that must be read to learn which videos it stands for."""

    own: SourceSettings
    asked: Video


def find_files(inputs: Iterable[PathLike], suffixes: Collection[str] = VIDEO_SUFFIXES) -> Listing:
    """A call that names no file at all is wrong; one bad name among others is a failed input."""
    names = [os.fspath(name) for name in inputs]
    if any(map(_is_url, names)):
        raise SetupError("only `mine` and `submit` take URLs")
    return _require_any(_list(names, suffixes), names)


def find_videos(
    inputs: Iterable[PathLike], asked: Video
) -> tuple[list[Video], Listing, list[Typed]]:
    """A copy of `asked` for each video file, what else the folders held, and the other inputs."""
    names = [os.fspath(name) for name in inputs]
    if any(re.match(r"\w+://[^/?#]*@", name) for name in names):
        raise SetupError("a URL with a password is refused: URLs are kept in events and records")
    sources = {name: own for name in names if (own := _source_for(name))}
    urls = [printable(name) for name in names if _is_url(name) and name not in sources]
    paths = [name for name in names if not _is_url(name) and name not in sources]
    listing = _list(paths, VIDEO_SUFFIXES)
    if not urls and not sources:
        _require_any(listing, names)
    # Not resolved, so that a link keeps the name that the user knows.
    files = (Path(os.path.normpath(path.absolute())).as_uri() for path in listing.files)
    videos = [Video(url=url) for url in dict.fromkeys([*files, *urls])]
    for video in videos:
        video.MergeFrom(asked)
    return videos, listing, [Typed(own, asked) for own in sources.values()]


def _source_for(name: str) -> SourceSettings | None:
    """None too for what the plain path reports best: a missing list, or a broken URL."""
    if _is_url(name):
        from vlogmine_crawler.sources.links import is_video_file  # a file does without httpx
        from vlogmine_crawler.web.client import host_of

        url = printable(name)
        return source_for(url) if host_of(url) and not is_video_file(url) else None
    own = source_for(name)
    return own if own and (own.kind != "list" or os.access(own.location, os.F_OK)) else None


def _is_url(name: str) -> bool:
    return bool(re.match(r"https?://", name, re.IGNORECASE))


def _list(names: list[str], suffixes: Collection[str]) -> Listing:
    if "" in names:  # an unset shell variable would otherwise mean the current folder
        raise SetupError("an input's name is empty")
    # `make mine VIDEOS=~/videos` hands the tilde on in some shells.
    return list_files((Path(n).expanduser() if n[:2] == "~/" else Path(n) for n in names), suffixes)


def _require_any(listing: Listing, names: list[str]) -> Listing:
    if not listing.files:
        causes = [f"{printable(path)}: {cause}" for path, cause in listing.unreadable.items()]
        raise SetupError("; ".join(causes) or f"no videos in {printable(', '.join(names))}")
    return listing
