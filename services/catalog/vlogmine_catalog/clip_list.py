"""Writes clip records as JSON Lines: clips.jsonl, and exports."""

import sys
from pathlib import Path
from typing import BinaryIO

from vlogmine_catalog.index import Index
from vlogmine_catalog.reading import Catalog
from vlogmine_catalog.selection import Selection
from vlogmine_core.errors import SetupError
from vlogmine_core.store import atomic_write

RECORD_START = b'{"format_version": '


def write_clip_list(file: BinaryIO, index: Index, dropped_too: bool) -> int:
    """Returns the number of clips written."""
    written = 0
    for line in Catalog(index).lines(Selection(fate="all" if dropped_too else "kept")):
        file.write(line + b"\n")
        written += 1
    return written


def export_clip_list(path: Path, index: Index, dropped_too: bool) -> int:
    """Replaces an earlier export, and no other file."""
    if str(path) == "-":
        return write_clip_list(sys.stdout.buffer, index, dropped_too)
    try:
        if path.exists() and not (path.is_file() and _is_clip_list(path)):
            raise SetupError(f"{path} exists and is not an earlier export")
        with atomic_write(path, path.parent) as file:
            return write_clip_list(file, index, dropped_too)
    except OSError as error:
        raise SetupError(f"cannot write {path}: {error.strerror}") from error


def _is_clip_list(path: Path) -> bool:
    with path.open("rb") as file:
        first = file.readline(200)
    return not first or (first.startswith(RECORD_START) and b'"clip_id"' in first)
