"""Finds the video files among the files and folders that a user names."""

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from vlogmine_core.suffixes import VIDEO_SUFFIXES
from vlogmine_core.workspace import MARKER


@dataclass
class Listing:
    files: list[Path] = field(default_factory=list)
    unreadable: dict[Path, str] = field(default_factory=dict)  # with the cause
    ignored: int = 0


def list_files(inputs: Iterable[Path], suffixes: Collection[str] = VIDEO_SUFFIXES) -> Listing:
    """A named file is taken whatever its name; a folder is searched by suffix, at any depth."""
    listing = Listing()
    for path in inputs:
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where access is denied)
            _search(path, suffixes, listing)
        else:
            _take(path, listing)
    listing.files = list(dict.fromkeys(listing.files))
    return listing


def _search(root: Path, suffixes: Collection[str], listing: Listing) -> None:
    def on_error(error: OSError) -> None:
        listing.unreadable[Path(error.filename)] = f"cannot be read: {error.strerror}"

    visited: set[Path] = set()
    for parent, folders, names in os.walk(root, onerror=on_error, followlinks=True):
        real = Path(parent).resolve()
        if real in visited or MARKER in names:  # a loop of links, or a workspace's own previews
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(folder for folder in folders if not folder.startswith("."))
        for name in sorted(names):
            path = Path(parent, name)
            # macOS leaves a hidden `._a.mp4` beside each video that it copies to a shared disk.
            if name.startswith(".") or path.suffix.lower() not in suffixes:
                listing.ignored += 1
            else:
                _take(path, listing)


def _take(path: Path, listing: Listing) -> None:
    try:
        path.stat()
    except OSError as error:
        listing.unreadable[path] = f"cannot be read: {error.strerror}"
        return
    if path.is_file():
        listing.files.append(path)
    else:
        listing.unreadable[path] = "not a regular file"
