"""Where an export is written. Only files that an export made are ever replaced or removed."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple

from filelock import FileLock, Timeout

from vlogmine_core.errors import SetupError
from vlogmine_core.storage.store import atomic_write

FORMAT_VERSION = 1
STATE = ".vlogmine-export"


class Owned(NamedTuple):
    """A file that an export made."""

    name: str
    size: int
    modified_ns: int
    sha256: str
    clips: list[str]  # those whose video it holds
    first_frame: int | None  # of a single clip, in its source


@contextmanager
def scratch_for(target: Path, state: Path) -> Iterator[Path]:
    """A folder for unfinished files, emptied of what a killed run left. One run at a time."""
    scratch = state / "partial"
    state.mkdir(parents=True, exist_ok=True)
    lock = FileLock(state / "lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise SetupError(f"another export is writing {target}") from None
    try:
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        lock.release()


@contextmanager
def scratch_beside(file: Path) -> Iterator[Path]:
    state = file.with_name(f".{file.name}{STATE}")
    is_ours = False
    try:
        with scratch_for(file, state) as scratch:
            is_ours = True
            yield scratch
    finally:
        if is_ours:
            shutil.rmtree(state, ignore_errors=True)


@contextmanager
def claim(root: Path, kind: str) -> Iterator["Folder"]:
    """The folder must be new, empty or an earlier export of this kind."""
    if os.path.lexists(root) and not (root / STATE).is_dir() and not _is_empty(root):
        raise SetupError(f"{root} exists and is not an earlier export; choose a new folder")
    with scratch_for(root, root / STATE) as scratch:
        yield Folder(root, kind, scratch)


class Folder:
    """A journal notes each file before it gets its name, so a kill leaves none unaccounted for."""

    def __init__(self, root: Path, kind: str, scratch: Path) -> None:
        self.root, self.scratch = root, scratch
        self.files: dict[str, Owned] = {}
        self.chosen_by = ""  # a digest of the filters; the next `keep_only` notes a new one
        self._kind = kind
        self._journal = root / STATE / "journal"
        noted = {owned.name: owned for owned in self._read_journal()}
        for name, owned in noted.items():
            if os.path.lexists(root / name):
                self.files[name] = self._verified(owned)
        self._rewrite_journal()

    def clips(self) -> set[str]:
        """Those whose video it holds."""
        return {clip_id for owned in self.files.values() for clip_id in owned.clips}

    def require_free(self, name: str) -> None:
        if name not in self.files and os.path.lexists(self.root / name):
            raise SetupError(f"{self.root / name} exists and is not from an export; move it away")

    def add(
        self, name: str, made: Path, clips: Iterable[str] = (), first_frame: int | None = None
    ) -> None:
        """Moves a finished file in from `scratch`."""
        self.require_free(name)
        with made.open("r+b") as file:
            os.fsync(file.fileno())
            status, digest = made.stat(), hashlib.file_digest(file, "sha256").hexdigest()
        owned = Owned(name, status.st_size, status.st_mtime_ns, digest, [*clips], first_frame)
        with self._journal.open("ab") as journal:
            journal.write(_line(owned))
            journal.flush()
            os.fsync(journal.fileno())
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        made.replace(self.root / name)
        self.files[name] = owned

    @contextmanager
    def writing(self, name: str, clips: Iterable[str] = ()) -> Iterator[BinaryIO]:
        partial = self.scratch / name.replace("/", "-")
        with partial.open("wb") as file:
            yield file
        self.add(name, partial, clips)

    def remove(self, names: Iterable[str]) -> None:
        for name in list(names):
            (self.root / name).unlink(missing_ok=True)
            del self.files[name]
            with suppress(OSError):  # at the first folder that is not empty
                for folder in PurePosixPath(name).parents[:-1]:
                    (self.root / folder).rmdir()

    def keep_only(self, names: Iterable[str]) -> None:
        """The journal forgets the others too."""
        self.remove(sorted(self.files.keys() - set(names)))
        self._rewrite_journal()

    def _rewrite_journal(self) -> None:
        header = {"format_version": FORMAT_VERSION, "kind": self._kind, "chosen_by": self.chosen_by}
        with atomic_write(self._journal, self.scratch) as file:
            file.writelines(map(_line, [header, *self.files.values()]))

    def _read_journal(self) -> list[Owned]:
        if not self._journal.exists():
            return []
        # A kill may have cut the last line short. Its file never got its name.
        *lines, _ = self._journal.read_bytes().split(b"\n")
        try:
            header = json.loads(lines[0])
            if header["format_version"] > FORMAT_VERSION:
                raise SetupError(f"{self.root} was exported by a newer vlogmine; upgrade")
            if header["kind"] != self._kind:
                raise SetupError(
                    f"{self.root} holds another kind of export ({header['kind']}); "
                    "choose a new folder"
                )
            self.chosen_by = header["chosen_by"]
            noted = [Owned(*json.loads(line)) for line in lines[1:]]
            if any(name.startswith("/") or ".." in name.split("/") for name, *_ in noted):
                raise ValueError("a name leads out of the folder")
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise SetupError(f"{self._journal} is damaged; export to a new folder") from error
        return noted

    def _verified(self, owned: Owned) -> Owned:
        path = self.root / owned.name
        status = path.lstat()
        if (status.st_size, status.st_mtime_ns) == (owned.size, owned.modified_ns):
            return owned
        if path.is_file() and status.st_size == owned.size:  # a copied folder has new times
            with path.open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() == owned.sha256:
                    return owned._replace(modified_ns=status.st_mtime_ns)
        raise SetupError(f"{path} was changed after it was exported; move or delete it")


def _line(value: object) -> bytes:
    return json.dumps(value).encode() + b"\n"


def _is_empty(root: Path) -> bool:
    """File managers and file systems leave these."""
    return root.is_dir() and {p.name for p in root.iterdir()} <= {".DS_Store", "lost+found"}
