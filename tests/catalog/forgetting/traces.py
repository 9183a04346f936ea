"""Looks for what an erasure should have removed, as someone with the disk would."""

import zlib
from contextlib import closing

from sqlalchemy import select

from vlogmine_catalog.index import Index
from vlogmine_catalog.schema import records
from vlogmine_core.settings.servers import CatalogSettings


def traces(workspace, *texts):
    """Each text with a file that has it in its name or its bytes, or a record that has it."""
    held = {
        str(path.relative_to(workspace)): path.read_bytes() if path.is_file() else b""
        for path in workspace.rglob("*")
    }
    with closing(Index(CatalogSettings(), workspace / "catalog.sqlite")) as index:
        index.make()
        with index.reading() as db:
            held["(records)"] = b"".join(map(zlib.decompress, db.scalars(select(records.c.line))))
    return sorted(
        (text, name)
        for text in map(str, texts)
        for name, content in held.items()
        if text in name or text.encode() in content
    )
