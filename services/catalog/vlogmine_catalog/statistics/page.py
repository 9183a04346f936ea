"""The figures as a page: what its template needs, and the copy that `stats` writes to disk."""

from pathlib import Path
from typing import Any

from vlogmine_catalog.selection import Selection
from vlogmine_catalog.statistics.figures import basis_of
from vlogmine_catalog.templating import templates
from vlogmine_core.errors import SetupError
from vlogmine_core.records import Record
from vlogmine_core.storage.workspace import Workspace

TITLE = b"<title>vlogmine: Stats</title>"


def values_of(figures: Record, selection: Selection) -> dict[str, Any]:
    filters = [
        (name, str(value))
        for name, given in selection.model_dump(exclude_defaults=True).items()
        for value in (given if isinstance(given, tuple) else [given])
    ]
    basis = figures["categories"] and basis_of(figures["categories"])
    return {"figures": figures, "fate": selection.fate, "filters": filters, "basis": basis}


def write_page(figures: Record, selection: Selection, workspace: Workspace) -> Path:
    """It needs no other file."""
    path, template = _path(workspace), templates().get_template("stats.html")
    page = template.render(values_of(figures, selection), on_disk=True, root="", is_behind=False)
    try:
        if path.exists() and not _is_ours(path):
            raise SetupError(f"{path} is in the way of the page with the plots; move it")
        workspace.write(path, page)
    except OSError as error:
        raise SetupError(f"cannot write {path}: {error.strerror}") from error
    return path


def remove_page(workspace: Workspace) -> None:
    """It names what it was filtered by, and what reviewers saw."""
    if _is_ours(path := _path(workspace)):
        path.unlink(missing_ok=True)


def _path(workspace: Workspace) -> Path:
    return workspace.root / "stats.html"


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return TITLE in file.read(1000)
