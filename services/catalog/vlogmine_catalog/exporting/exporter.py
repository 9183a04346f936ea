"""Runs an export: chooses the clips, has them cut, and lets the format write its files."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from vlogmine_catalog.exporting.card import (
    checksum_line,
    is_untouched_card,
    vouches_for,
    write_card,
)
from vlogmine_catalog.exporting.census import Census
from vlogmine_catalog.exporting.choosing import Choice, ChosenClip, choose
from vlogmine_catalog.exporting.formats import FORMATS
from vlogmine_catalog.exporting.formats.shapes import FileFormat, Item, Job, Layout
from vlogmine_catalog.exporting.request import STANDARD_OUTPUT, Export, Request
from vlogmine_catalog.exporting.targets import Folder, claim, scratch_beside
from vlogmine_catalog.inventory import Failure
from vlogmine_catalog.reading import Catalog
from vlogmine_core.errors import SetupError
from vlogmine_core.identity import clip_span
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import Store, atomic_write

if TYPE_CHECKING:
    from vlogmine_catalog.exporting.media import Cutter

CARD = "README.md"


def run_export(request: Request, catalog: Catalog, cutter: "Cutter | None" = None) -> Export:
    """The `cutter` is given if, and only if, the request has video."""
    shape = FORMATS[request.format]
    with choose(catalog, request) as choice, tempfile.TemporaryFile() as spool:
        census = Census(spool)
        if request.to == STANDARD_OUTPUT:
            sys.stdout.buffer.writelines(item.line + b"\n" for item in _items(choice, census))
            return Export(request.to, request.format, census.clips, census.seconds, None)
        try:
            if isinstance(shape, FileFormat):
                return _to_file(request, shape, choice, census)
            kind = request.format + (", metadata only" if request.metadata_only else "")
            with claim(request.to, kind) as folder:
                done = _to_folder(request, shape, choice, census, folder, catalog, cutter)
        except OSError as error:
            raise SetupError(f"cannot write {request.to}: {error.strerror or error}") from error
    return done or run_export(request, catalog, cutter)


def _to_file(request: Request, shape: FileFormat, choice: Choice, census: Census) -> Export:
    path = request.to
    if path.is_dir():
        raise SetupError(f"{path} exists and is not a file, which {request.format} needs")
    card = path.parent / f"{path.name}.card.md"
    _require_ours(card, is_untouched_card, "an unchanged data card")
    _require_ours(
        path, partial(vouches_for, card), "an earlier export, unchanged and with its card"
    )
    with scratch_beside(path) as scratch:
        with atomic_write(new := scratch / "new", scratch) as file:
            header, contents = shape.write(
                Job(_items(choice, census), census, scratch, False), file
            )
        with atomic_write(new_card := scratch / "card", scratch) as file:
            write_card(file, request, census, header, f"{contents}\n\n{checksum_line(new)}")
        new.replace(path)
        new_card.replace(card)
    return Export(path, request.format, census.clips, census.seconds, card)


def _require_ours(path: Path, recognises: Callable[[Path], bool], kind: str) -> None:
    is_ours = path.is_file() and (not path.stat().st_size or recognises(path))
    if os.path.lexists(path) and not is_ours:
        raise SetupError(f"{path} exists and is not {kind}")


def _to_folder(
    request: Request,
    layout: Layout,
    choice: Choice,
    census: Census,
    folder: Folder,
    catalog: Catalog,
    cutter: "Cutter | None",
) -> Export | None:
    """What must not stay goes first, and the card comes last: a folder with a card is whole.

    None means that it has to be done again.
    """
    folder.require_free(CARD)
    if cutter:
        _require_same_set(request, choice, folder, catalog, cutter.store)
    folder.remove({CARD} & folder.files.keys())
    failures: list[Failure] = []
    held = reused = _tidy(layout, folder, choice.clips() if cutter else ())
    if cutter:
        missing = {layout.file_of(clip): clip for clip in choice.clips() if clip.id not in held}
        for name in missing:
            folder.require_free(name)
        failures = cutter.cut(catalog, missing, folder)
        held = _tidy(layout, folder, choice.clips())  # a clip may have been flagged meanwhile
    items = _items(choice, census, held if cutter else None)
    description = layout.write(Job(items, census, folder.scratch, bool(cutter)), folder)
    if cutter and census.clips < len(held):  # flagged even later, so that its video is still there
        return None
    with folder.writing(CARD) as file:
        write_card(file, request, census, *description, failures)
    counts = census.clips, census.seconds
    return Export(
        request.to, request.format, *counts, request.to / CARD, len(reused & held), failures
    )


def _require_same_set(
    request: Request, choice: Choice, folder: Folder, catalog: Catalog, store: Store
) -> None:
    """Only the export that cut a video removes it. Others may add to the folder."""
    asked = request.selection.model_dump(exclude_defaults=True)
    chosen_by = keys.digest(repr((asked, request.max_per_uploader, request.no_duplicates)))
    if leaving := folder.clips() - {clip.id for clip in choice.clips()}:
        unknown = catalog.unknown_videos({clip_span(clip_id)[0] for clip_id in leaving})
        is_foreign = not all(store.exists(keys.barred_video(each)) for each in unknown)
        if is_foreign or folder.chosen_by != chosen_by:
            origin = "from another workspace" if is_foreign else "with other filters"
            raise SetupError(
                f"{request.to} was exported {origin}, and would lose {len(leaving)} of its clips; "
                "choose a new folder, or delete this one"
            )
    folder.chosen_by = chosen_by


def _tidy(layout: Layout, folder: Folder, clips: Iterable[ChosenClip]) -> set[str]:
    """Removes all that an export made but the videos of these clips. Returns those that it has."""
    names = {clip.id: layout.file_of(clip) for clip in clips}
    packs = list(layout.salvage(folder, names))
    files = folder.files
    loose = [n for clip_id, n in names.items() if n in files and files[n].clips == [clip_id]]
    folder.keep_only([*packs, *loose])
    return folder.clips()


def _items(choice: Choice, census: Census, only: set[str] | None = None) -> Iterator[Item]:
    for clip, line in choice.lines():
        if only is None or clip.id in only:
            record = orjson.loads(line)
            census.add(record)
            yield Item(clip, line, record)
