"""What a format has to provide: it is one file, or the layout of a folder."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from vlogmine_catalog.exporting.census import Census
from vlogmine_catalog.exporting.choosing import ChosenClip
from vlogmine_catalog.exporting.targets import Folder
from vlogmine_core.records import Record


class Item(NamedTuple):
    clip: ChosenClip
    line: bytes  # the record as JSON
    record: Record


@dataclass(frozen=True)
class Job:
    items: Iterable[Item]  # to be read once
    census: Census  # whole once the items have been read
    scratch: Path
    has_video: bool


class Description(NamedTuple):
    """For the card."""

    header: Mapping[str, object]
    contents: str


@dataclass(frozen=True)
class FileFormat:
    write: Callable[[Job, BinaryIO], Description]


@dataclass(frozen=True)
class Layout:
    file_of: Callable[[ChosenClip], str]  # where its MP4 file is put when it has been cut
    write: Callable[[Job, Folder], Description]
    # For a format that packs MP4 files: names the packs that hold only these clips, after it has
    # taken what they need out of the others.
    salvage: Callable[[Folder, Collection[str]], Iterable[str]] = lambda *_: ()
