"""Parquet: a row for each record, with every map as a struct."""

from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.json
import pyarrow.parquet as pq

from vlogmine_catalog.exporting.columns import schema_of
from vlogmine_catalog.exporting.formats.shapes import Description, FileFormat, Job
from vlogmine_core.records import FORMAT_VERSION

MARK = b"vlogmine.format_version"
GROUP_BYTES = 2**24  # of JSON, for each row group
CONTENTS = "The file has a row for each clip. A class that a record lacks is null."


def convert(lines: Path, schema: pa.Schema, file: BinaryIO) -> None:
    """From JSON Lines, which Arrow parses many times as fast as it converts dicts."""
    parsing = pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error")
    marked = schema.with_metadata({MARK: str(FORMAT_VERSION)})
    with lines.open("rb") as text, pq.ParquetWriter(file, marked, compression="zstd") as writer:
        while block := text.read(GROUP_BYTES) + text.readline():
            reading = pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1)
            writer.write_table(pyarrow.json.read_json(pa.BufferReader(block), reading, parsing))


def _write(job: Job, file: BinaryIO) -> Description:
    # The schema needs the names of all classes, which only the last record makes sure.
    lines = job.scratch / "records"
    with lines.open("wb") as spool:
        spool.writelines(item.line + b"\n" for item in job.items)
    convert(lines, schema_of(job.census), file)
    return Description({}, CONTENTS)


FORMAT = FileFormat(_write)
