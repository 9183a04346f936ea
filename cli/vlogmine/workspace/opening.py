"""Opens a workspace for a command, whichever runner made it and whether or not `up` is running."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vlogmine.stack.addresses import running_addresses
from vlogmine.workspace.locating import needs_own_s3, reached, settings_of, with_addresses
from vlogmine_catalog.index import Index
from vlogmine_catalog.inventory import Inventory, take_inventory
from vlogmine_core.errors import OutageError, SetupError
from vlogmine_core.settings import Settings
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import Store, atomic_write
from vlogmine_core.storage.workspace import Workspace

if TYPE_CHECKING:
    from vlogmine_catalog.reading import Catalog
    from vlogmine_catalog.search import Search
    from vlogmine_crawler.state.tables import State


@dataclass(frozen=True)
class Opened:
    workspace: Workspace
    settings: Settings
    store: Store
    index: Index

    @cached_property
    def catalog(self) -> "Catalog":
        """As the index stands; `index.sync` brings that up to date."""
        from vlogmine_catalog.reading import Catalog

        return Catalog(self.index)

    def search(self) -> "Search":
        """Keep it for further searches. The text model is loaded by the first that needs it."""
        from vlogmine.dataset.search import embed_texts
        from vlogmine_catalog.search import Search

        folder = self.workspace.folder.root / ".search"
        return Search(self.catalog, self.store, folder, partial(embed_texts, self.settings))

    def crawler_state(self) -> "closing[State]":
        from vlogmine_crawler.state.tables import State

        return closing(State(self.settings, self.workspace.crawler_database))

    def inventory(self) -> Inventory:
        self.index.sync(self.store)
        return take_inventory(self.index)

    def publish(self) -> Inventory:
        """Writes clips.jsonl and the pages, unless they show this state of the index already."""
        from filelock import FileLock  # which `status` does without

        inventory, workspace = self.inventory(), self.workspace
        receipt = workspace.folder.root / ".published"
        with FileLock(f"{receipt}.lock"):  # or an older state could be written over a newer one
            revision = self.index.mark()
            with suppress(FileNotFoundError):
                if receipt.read_text() == f"{revision} {_published(workspace)}":
                    return inventory
            self._write_out(inventory)
            workspace.write(receipt, f"{revision} {_published(workspace)}")
        if self.store.stamp_of(keys.MANIFESTS, keys.SOURCES):
            self.index.sync(self.store)  # notes that stamp, which spares `status` a listing
        return inventory

    def _write_out(self, inventory: Inventory) -> None:
        from vlogmine_catalog.pages import write_pages
        from vlogmine_catalog.selection import Selection

        with atomic_write(self.workspace.clips_file, self.workspace.folder.scratch) as file:
            file.writelines(line + b"\n" for line in self.catalog.lines(Selection(fate="all")))
        write_pages(self.workspace, inventory, self.store, self.settings.classifier.cache_dir)


@contextmanager
def opened(workspace: Workspace, settings: Settings, new_index: bool = False) -> Iterator[Opened]:
    workspace.create(settings.store)
    with (
        reached(workspace, settings) as (settings, store),
        closing(Index(settings.catalog, workspace.database)) as index,
    ):
        if new_index:
            index.clear()
        yield _without_forgotten(Opened(workspace, settings, store, index))


@contextmanager
def index_of(workspace: Workspace, flags: dict[str, Any] | None = None) -> Iterator[Index]:
    """For commands that only read. While `up`'s S3 server is away, the index answers alone."""
    workspace.require()
    settings = settings_of(workspace, flags)
    with closing(Index(settings.catalog, workspace.database)) as index:
        is_local = needs_own_s3(settings)
        will_do = is_local and not erasing_mark(workspace).exists() and index.is_current()
        if is_local and (running_addresses(workspace) or will_do or _is_new(workspace)):
            settings = with_addresses(workspace, settings, running_addresses(workspace))
            if not needs_own_s3(settings):
                with suppress(OutageError):
                    store = workspace.open_store(settings.store)
                    _without_forgotten(Opened(workspace, settings, store, index))
                    index.sync(store)
        else:
            with opened(workspace, settings) as place:
                index.sync(place.store)
        yield index


def erasing_mark(workspace: Workspace) -> Path:
    """It is there while an erasure is unfinished, which a store that is away cannot tell."""
    return workspace.folder.root / ".erasing"


def _without_forgotten(place: Opened) -> Opened:
    """No command may show or export what an interrupted `forget` has left."""
    if erasing_mark(place.workspace).exists() or place.store.keys(keys.ERASURES):
        try:
            from vlogmine.forgetting.erasing import finish_erasures  # which is seldom needed

            finish_erasures(place)
        except ModuleNotFoundError as error:  # in the image of one service
            raise SetupError(
                f"a `forget` is unfinished, and {error.name} is not installed here; "
                "`vlogmine status` finishes it where all of vlogmine is"
            ) from error
    return place


def _is_new(workspace: Workspace) -> bool:
    return not (workspace.stack / "s3").exists()


def _published(workspace: Workspace) -> str:
    """Changes if one of the files is edited or deleted."""
    files = [workspace.clips_file, workspace.index_page, *workspace.pages.glob("*.html")]
    return f"{len(files)} {sum(file.stat().st_mtime_ns for file in files)}"
