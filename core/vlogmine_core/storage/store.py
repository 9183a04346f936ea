"""The object store, which is the truth about a workspace."""

import os
import shutil
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol, Self, TypeVar

from google.protobuf.message import DecodeError

from vlogmine_core.errors import InputError, SetupError
from vlogmine_core.storage import keys

FORMAT_VERSION = 1
SETTLED_NS = 3 * 10**9  # longer than a tick of any file system's clock


class Versioned(Protocol):
    """A Protobuf message that is stored."""

    format_version: int

    def SerializeToString(self, *, deterministic: bool) -> bytes: ...

    @classmethod
    def FromString(cls, data: bytes, /) -> Self: ...


Stored = TypeVar("Stored", bound=Versioned)


class ObjectInfo(NamedTuple):
    size: int
    stamp: str  # changes whenever the object does


class Store(ABC):
    """Readers see an old object or the new one, never a part. A missing one is a KeyError."""

    @abstractmethod
    def put(self, key: str, data: bytes) -> None: ...

    @abstractmethod
    def create(self, key: str, data: bytes) -> bool:
        """Writes only if there is no such object. Of several who try at once, one hears True."""

    @abstractmethod
    def put_file(self, key: str, path: Path) -> None: ...

    @abstractmethod
    def get(self, key: str) -> bytes: ...

    @abstractmethod
    def local_file(self, key: str) -> AbstractContextManager[Path]:
        """The object as a file with the key's suffix, to be read only."""

    @abstractmethod
    def info(self, key: str) -> ObjectInfo: ...

    @abstractmethod
    def listing(self, prefix: str) -> dict[str, ObjectInfo]:
        """The objects under a prefix that ends in a slash."""

    @abstractmethod
    def delete(self, key: str) -> None:
        """Deleting a missing object is no error."""

    def keys(self, prefix: str) -> list[str]:
        return sorted(self.listing(prefix))

    def stamp_of(self, *prefixes: str) -> str | None:
        """Changes whenever an object directly under one does. None if only a listing can tell."""
        return None

    def exists(self, key: str) -> bool:
        try:
            self.info(key)
        except KeyError:
            return False
        return True


class FolderStore(Store):
    def __init__(self, root: Path) -> None:
        self.root = root
        self.scratch = root / ".partial"

    def put(self, key: str, data: bytes) -> None:
        with atomic_write(self._path(key), self.scratch) as file:
            file.write(data)

    def create(self, key: str, data: bytes) -> bool:
        try:
            with atomic_write(self._path(key), self.scratch, replace=False) as file:
                file.write(data)
        except FileExistsError:
            return False
        return True

    def put_file(self, key: str, path: Path) -> None:
        with path.open("rb") as original, atomic_write(self._path(key), self.scratch) as file:
            shutil.copyfileobj(original, file)

    def get(self, key: str) -> bytes:
        try:
            return self._path(key).read_bytes()
        except FileNotFoundError:
            raise KeyError(key) from None

    def local_file(self, key: str) -> AbstractContextManager[Path]:
        self.info(key)
        return nullcontext(self._path(key))

    def info(self, key: str) -> ObjectInfo:
        try:
            return _info(self._path(key).stat())
        except FileNotFoundError:
            raise KeyError(key) from None

    def listing(self, prefix: str) -> dict[str, ObjectInfo]:
        found = {}
        for key, file in _files(self._path(prefix), prefix):
            try:
                found[key] = _info(file.stat())
            except FileNotFoundError:  # deleted since the folder was read
                continue
        return found

    def keys(self, prefix: str) -> list[str]:
        return sorted(key for key, _ in _files(self._path(prefix), prefix))

    def stamp_of(self, *prefixes: str) -> str | None:
        """Objects are only ever renamed into place, and that changes their folder's times."""
        passed_ns = time.time_ns() - SETTLED_NS
        with suppress(FileNotFoundError):  # any later write shows that the disk's clock has ticked
            passed_ns = max(passed_ns, self.scratch.stat().st_ctime_ns)
        try:
            folders = [self._path(prefix).stat() for prefix in prefixes]
        except FileNotFoundError:
            return None
        if any(folder.st_ctime_ns >= passed_ns for folder in folders):
            return None  # another change in the same tick would not show
        return " ".join(f"{folder.st_ino}-{folder.st_ctime_ns}" for folder in folders)

    def delete(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        if key.startswith("/") or ".." in key.split("/"):
            raise InputError(f"{key!r} is not a key of the store")
        return self.root / key


def _info(status: os.stat_result) -> ObjectInfo:
    return ObjectInfo(status.st_size, f"{status.st_ino}-{status.st_mtime_ns}-{status.st_size}")


def _files(folder: Path | str, prefix: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """With their keys."""
    start = prefix.removesuffix("/") + "/" if prefix else ""
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith("."):  # file managers leave hidden files behind
                continue
            if entry.is_dir():
                yield from _files(entry.path, start + entry.name)
            else:
                yield start + entry.name, entry


@contextmanager
def atomic_write(path: Path, scratch: Path, replace: bool = True) -> Iterator[BinaryIO]:
    """A kill or a power cut leaves the old file or the whole new one. `scratch` is on its disk."""
    scratch.mkdir(parents=True, exist_ok=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = scratch / uuid.uuid4().hex
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        (os.replace if replace else os.link)(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def save(store: Store, key: str, message: Versioned) -> None:
    store.put(key, _packed(message))


def save_once(store: Store, key: str, message: Versioned) -> bool:
    return store.create(key, _packed(message))


def _packed(message: Versioned) -> bytes:
    message.format_version = FORMAT_VERSION
    return message.SerializeToString(deterministic=True)


def load(store: Store, key: str, kind: type[Stored]) -> Stored:
    try:
        message = kind.FromString(store.get(key))
    except DecodeError:
        message = kind()
    if message.format_version == 0:
        is_remade = key.startswith((keys.MANIFESTS, keys.SOURCES))
        remedy = "; restore it, or delete it and mine its video again" * is_remade
        raise InputError(f"the stored object {key} is damaged{remedy}")
    if message.format_version > FORMAT_VERSION:
        raise SetupError(f"{key} was written by a newer vlogmine; upgrade to open this workspace")
    return message
