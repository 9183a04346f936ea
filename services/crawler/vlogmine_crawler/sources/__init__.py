"""The sources, one a file. A new one is named in `KINDS`, and its kind in the settings."""

import os
import pkgutil
import re
from pathlib import Path
from typing import TYPE_CHECKING

from vlogmine_core.settings.sources import Kind, SourceSettings

if TYPE_CHECKING:
    from vlogmine_core.settings import Settings
    from vlogmine_crawler.sources.source import Source, Web

KINDS: dict[Kind, str] = {
    "folder": "folder:Folder",
    "s3": "s3:S3Prefix",
    "list": "list_file:ListFile",
    "feed": "feed:Feed",
    "peertube": "peertube:PeerTube",
    "archive": "archive:Archive",
    "youtube": "youtube:YouTube",
    "ytdlp": "ytdlp:Ytdlp",
}
LIST_SUFFIXES = frozenset({".csv", ".list", ".tsv", ".txt"})


def open_source(own: SourceSettings, settings: "Settings", web: "Web") -> "Source":
    """Connects to nothing. Raises a SetupError for settings that cannot work."""
    kind: type[Source] = pkgutil.resolve_name(f"{__name__}.{KINDS[own.kind]}")
    return kind(own, settings, web)


def source_for(text: str) -> SourceSettings | None:
    """The source that a typed input stands for; None for a video file or a folder."""
    if re.match(r"https?://", text, re.IGNORECASE):
        return SourceSettings(kind="ytdlp", location=text)
    if re.match(r"s3://", text, re.IGNORECASE):
        return SourceSettings(kind="s3", location=text)
    if Path(text).suffix.lower() in LIST_SUFFIXES:
        path = absolute_path(text)
        if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where access is denied)
            return SourceSettings(kind="list", location=os.fspath(path))
    return None


def absolute_path(text: str, folder: Path = Path()) -> Path:
    """Links are not resolved, so that a file keeps the name that the user knows."""
    path = Path(text).expanduser() if text[:2] == "~/" else folder / text
    return Path(os.path.normpath(path.absolute()))
