"""One file for each format. A new one is a `FileFormat` or a `Layout` that is named here."""

from vlogmine_catalog.exporting.formats import folder, jsonl, parquet, vlog, webdataset
from vlogmine_catalog.exporting.formats.shapes import FileFormat, Layout

FORMATS: dict[str, FileFormat | Layout] = {
    "jsonl": jsonl.FORMAT,
    "parquet": parquet.FORMAT,
    "folder": folder.FORMAT,
    "webdataset": webdataset.FORMAT,
    "vlog": vlog.FORMAT,
}
