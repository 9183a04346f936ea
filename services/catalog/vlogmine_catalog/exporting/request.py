"""What an export is asked for, and what came of it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from vlogmine_catalog.inventory import Failure
from vlogmine_catalog.selection import Selection
from vlogmine_core.errors import SetupError

FormatName = Literal["jsonl", "parquet", "folder", "webdataset", "vlog"]
SINGLE_FILES = ("jsonl", "parquet")
STANDARD_OUTPUT = Path("-")
MOST_CLIPS = 2**31 - 1


def format_for(to: Path, asked: FormatName | None) -> FormatName:
    if not asked and to.suffix.lower() == ".csv":
        raise SetupError("no format is one CSV file; `folder` writes clips.csv, also without video")
    return asked or ("parquet" if to.suffix.lower() == ".parquet" else "jsonl")


@dataclass(frozen=True)
class Request:
    to: Path
    format: FormatName = "jsonl"
    selection: Selection = field(default_factory=Selection)
    max_per_uploader: int | None = None
    no_duplicates: bool = False
    metadata_only: bool = False

    def __post_init__(self) -> None:
        if self.format not in (names := get_args(FormatName)):
            raise SetupError(f"there is no format {self.format!r}; there are {', '.join(names)}")
        if self.max_per_uploader is not None and not 1 <= self.max_per_uploader <= MOST_CLIPS:
            raise SetupError(f"the cap for each uploader must be from 1 to {MOST_CLIPS}")
        if self.to == STANDARD_OUTPUT and self.format != "jsonl":
            raise SetupError(f"only jsonl goes to standard output; give {self.format} a path")

    @property
    def has_video(self) -> bool:
        return not (self.metadata_only or self.format in SINGLE_FILES)


@dataclass(frozen=True)
class Export:
    to: Path
    format: FormatName
    clips: int
    seconds: float
    card: Path | None  # none on standard output
    reused: int = 0  # MP4 files that an earlier run had made
    failures: list[Failure] = field(default_factory=list)  # videos whose clips are missing
