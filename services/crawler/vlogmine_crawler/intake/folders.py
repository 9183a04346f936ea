"""Finds the video files among the files and folders that a user names."""

import os
import stat
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from vlogmine_core.storage.workspace import MARKER
from vlogmine_core.video.suffixes import VIDEO_SUFFIXES


@dataclass
class Listing:
    files: list[Path] = field(default_factory=list)
    unreadable: dict[Path, str] = field(default_factory=dict)  # with the cause
    ignored: int = 0


def list_files(inputs: Iterable[Path], suffixes: Collection[str] = VIDEO_SUFFIXES) -> Listing:
    """A named file is taken whatever its name; a folder is searched by suffix, at any depth."""
    listing = Listing()
    listing.files = [*map(Path, dict.fromkeys(file_names(inputs, listing, suffixes)))]
    return listing


def file_names(
    inputs: Iterable[Path], rest: Listing, suffixes: Collection[str] = VIDEO_SUFFIXES
) -> Iterator[str]:
    """As text, since a Path costs more than finding its file. What is left out goes to `rest`."""
    for path in inputs:
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where access is denied)
            yield from _search(str(path), suffixes, rest)
        elif _is_file(str(path), rest):
            yield str(path)


def _search(root: str, suffixes: Collection[str], rest: Listing) -> Iterator[str]:
    visited: set[str] = set()
    waiting = [(root, os.path.realpath(root))]
    while waiting:
        folder, real = waiting.pop()
        entries = {} if real in visited else _entries(folder, rest)  # a loop of links
        if MARKER in entries:  # a workspace's own previews
            continue
        visited.add(real)
        below = []
        for name, entry in sorted(entries.items()):
            path = entry.path if folder != "." else name  # as a Path spells it
            # macOS leaves a hidden `._a.mp4` beside each video that it copies to a shared disk.
            is_hidden, is_link = name.startswith("."), entry.is_symlink()
            if os.path.isdir(path) if is_link else entry.is_dir():  # noqa: PTH112
                if not is_hidden:
                    below.append((path, os.path.realpath(path) if is_link else f"{real}/{name}"))
            elif is_hidden or name[name.rfind(".") :].lower() not in suffixes:
                rest.ignored += 1
            elif entry.is_file(follow_symlinks=False) or _is_file(path, rest):
                yield path
        waiting += reversed(below)


def _entries(folder: str, rest: Listing) -> dict[str, os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry for entry in entries}
    except OSError as error:
        rest.unreadable[Path(folder)] = f"cannot be read: {error.strerror}"
        return {}


def _is_file(name: str, rest: Listing) -> bool:
    path = Path(name)
    try:
        if stat.S_ISREG(path.stat().st_mode):
            return True
        rest.unreadable[path] = "not a regular file"
    except OSError as error:
        rest.unreadable[path] = f"cannot be read: {error.strerror}"
    return False
