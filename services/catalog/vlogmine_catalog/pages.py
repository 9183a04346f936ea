"""Writes index.html and its further pages. They open from disk and each stays small."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from jinja2.bccache import Bucket, FileSystemBytecodeCache

from vlogmine_catalog.cards import Links, card
from vlogmine_catalog.funnel import Funnel
from vlogmine_catalog.inventory import Inventory
from vlogmine_catalog.reading import Catalog
from vlogmine_catalog.selection import Selection
from vlogmine_catalog.templating import templates
from vlogmine_core.records import Record
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import Store
from vlogmine_core.storage.workspace import Workspace

PAGE_SIZE = 96
MOST_PAGES = 20  # of each shelf, so that a large catalog does not slow every run of `mine`


@dataclass(frozen=True)
class Shelf:
    """The kept clips or the dropped ones, in pages. The index shows the first page of each."""

    name: Literal["kept", "dropped"]
    count: int

    @property
    def shown(self) -> int:
        return min(self.count, MOST_PAGES * PAGE_SIZE)

    @property
    def page_count(self) -> int:
        return max(1, math.ceil(self.shown / PAGE_SIZE))


class _Compiled(FileSystemBytecodeCache):
    """Compiling the templates takes longer than all else that a small run writes."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # a container's cache folder may be read-only
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


def write_pages(workspace: Workspace, inventory: Inventory, store: Store, cache_dir: Path) -> None:
    catalog, funnel = Catalog(inventory.index), Funnel.of(inventory)
    compiled = _Compiled(str(cache_dir / "templates"))
    template = templates().overlay(bytecode_cache=compiled).get_template("clips.html")

    @cache
    def source_of(video_id: str) -> str | None:
        entry = catalog.video(video_id)
        return entry.url if entry and entry.manifest.footage.media.plays_in_browser else None

    def link(key: str, root: str) -> str | None:
        if not workspace.folder.exists(key):  # a page on disk cannot reach into S3
            try:
                workspace.folder.put(key, store.get(key))
            except KeyError:  # a preview of a clip that was kept after its video went
                return None
        return f"{root}{workspace.folder.root.name}/{key}"

    def card_of(record: Record, root: str) -> Record:
        source, clip_id = source_of(record["video_id"]), record["clip_id"]
        preview = link(keys.preview(clip_id), root) if record["kept"] and not source else None
        return card(record, Links(link(keys.poster(clip_id), root), source, preview))

    def write(path: Path, root: str, number: int, shown: list[Shelf]) -> None:
        sections = []
        for shelf in shown:
            records = catalog.page(Selection(fate=shelf.name), (number - 1) * PAGE_SIZE, PAGE_SIZE)
            sections.append((shelf, [card_of(record, root) for record in records]))
        values = {"funnel": funnel, "sections": sections, "number": number, "root": root}
        workspace.write(path, template.render(values, on_disk=True))

    shelves = [
        Shelf("kept", catalog.count(Selection(fate="kept"))),
        Shelf("dropped", catalog.count(Selection(fate="dropped"))),
    ]
    stale = {page for shelf in shelves for page in workspace.pages.glob(f"{shelf.name}-*.html")}
    for shelf in shelves:
        for number in range(2, shelf.page_count + 1):
            page = workspace.pages / f"{shelf.name}-{number}.html"
            write(page, "../", number, [shelf])
            stale.discard(page)
    write(workspace.index_page, "", 1, shelves)
    for page in stale:
        page.unlink(missing_ok=True)
