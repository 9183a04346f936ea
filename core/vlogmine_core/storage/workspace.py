"""The folder that holds all state: settings, the store, and what `mine` writes for people."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vlogmine_core import settings
from vlogmine_core.errors import SetupError
from vlogmine_core.settings.servers import StoreSettings
from vlogmine_core.storage.store import FORMAT_VERSION, FolderStore, Store, atomic_write

MARKER = ".vlogmine"  # in the folder of objects
LOCAL_S3 = "the S3 server that `up` starts"
ABANDONED_SECONDS = 600


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        # The store, or with S3 a copy of the pictures that the pages show.
        self.folder = FolderStore(self.root / "objects")
        self.settings_file = self.root / settings.FILE_NAME
        self.clips_file = self.root / "clips.jsonl"
        self.index_page = self.root / "index.html"
        self.pages = self.root / "pages"
        self.database = self.root / "catalog.sqlite"
        self.crawler_database = self.root / "crawler.sqlite"
        self.stack = self.root / "stack"
        self._marker = self.folder.root / MARKER

    def exists(self) -> bool:
        return self._marker.exists()

    def require(self) -> None:
        if not self.exists():
            raise SetupError(f"{self.root} is not a workspace yet; `mine` or `up` makes one")

    def create(self, store: StoreSettings) -> None:
        """Makes what is missing, and clears what a killed process left."""
        try:
            if not self._marker.exists():
                self._refuse_to_overwrite()
                marker = {"format_version": FORMAT_VERSION, "store": _describe(store)}
                self.write(self._marker, json.dumps(marker))
            if not self.settings_file.exists():
                self.write(self.settings_file, settings.template())
        except OSError as error:
            raise SetupError(f"cannot use {self.root} as a workspace: {error.strerror}") from error
        for partial in self.folder.scratch.glob("*"):
            with suppress(FileNotFoundError):  # a running service has just finished with it
                if time.time() - partial.stat().st_mtime > ABANDONED_SECONDS:
                    partial.unlink()

    def write(self, path: Path, text: str) -> None:
        with atomic_write(path, self.folder.scratch) as file:
            file.write(text.encode())

    def own_store(self, asked: StoreSettings) -> StoreSettings:
        """A workspace keeps its first store: with another, all its videos would seem lost."""
        if not self._marker.exists():
            return asked
        try:
            marker = json.loads(self._marker.read_text())
        except (OSError, ValueError) as error:
            raise SetupError(f"cannot read {self._marker}: {error}") from error
        if marker["format_version"] > FORMAT_VERSION:
            raise SetupError(f"{self.root} was made by a newer vlogmine; upgrade to open it")
        if marker["store"] == LOCAL_S3 and "kind" not in asked.model_fields_set:
            asked = asked.model_copy(update={"kind": "s3"})
        if marker["store"] != _describe(asked):
            raise SetupError(
                f"{self.root} keeps its objects in {marker['store']}, but the settings name "
                f"{_describe(asked)}; correct [store], or use a new workspace"
            )
        return asked

    def open_store(self, store: StoreSettings) -> Store:
        if store.kind == "folder":
            return self.folder
        from vlogmine_core.storage.s3_store import S3Store  # slow to import

        if not store.endpoint:
            raise SetupError("no S3 server is running: start `vlogmine up`, or set store.endpoint")
        return S3Store(store)

    @contextmanager
    def mining(self) -> Iterator[None]:
        """Two runs of `mine` would only do each other's work."""
        from filelock import FileLock, Timeout  # slow to import

        lock = FileLock(self.folder.root / ".lock", blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise SetupError(f"another run is mining into {self.root}") from None
        try:
            yield
        finally:
            lock.release()

    def _refuse_to_overwrite(self) -> None:
        ours = (self.clips_file, self.index_page, self.database, self.pages, self.stack)
        for path in (*ours, self.folder.root):
            used = path.is_file() or set(path.glob("*")) - {self.folder.scratch}
            if used and not self._marker.exists():  # or another process has just made it
                raise SetupError(f"{path} is in the way of a new workspace; choose another")


def _describe(store: StoreSettings) -> str:
    if store.kind == "folder":
        return "a folder"
    return f"the S3 bucket {store.bucket}" if store.endpoint else LOCAL_S3
