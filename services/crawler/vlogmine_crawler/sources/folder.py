"""The video files in a folder, at any depth."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from vlogmine_core.errors import InputError, SetupError
from vlogmine_core.identity import printable
from vlogmine_core.settings import Settings
from vlogmine_core.settings.sources import SourceSettings
from vlogmine_crawler.intake.folders import list_files
from vlogmine_crawler.sources import absolute_path
from vlogmine_crawler.sources.answers import page_of
from vlogmine_crawler.sources.source import Candidate, Page, Source, Web


class LocalSource(Source):
    """One whose location is a path."""

    named = True

    def __init__(self, own: SourceSettings, settings: Settings, web: Web) -> None:
        super().__init__(own, settings, web)
        if not own.location or "://" in own.location:
            raise SetupError(f"a source of kind {own.kind} needs a path as its location")
        self.path = absolute_path(own.location)

    def hosts(self) -> Sequence[str]:
        return []


class Folder(LocalSource):
    def page(self, query: str, cursor: str) -> Page:
        candidates, problems = files_at(self.path)
        page = page_of([("", candidates)], list, self.own)
        return replace(page, problems=problems)


def files_at(path: Path) -> tuple[list[Candidate], list[str]]:
    """A file or a folder's videos, and what in that folder cannot be read."""
    listing = list_files([path])
    problems = [f"{printable(where)}: {cause}" for where, cause in listing.unreadable.items()]
    if path in listing.unreadable:
        raise InputError(problems[0])
    return [Candidate(file.as_uri(), "file") for file in listing.files], problems
