"""Parquet: a row for each record, with every map as a struct."""

from collections.abc import Iterator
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


def tables_of(lines: Path, schema: pa.Schema) -> Iterator[pa.Table]:
    """A JSON Lines file in parts. Arrow parses it many times as fast as it converts dicts."""
    parsing = pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error")
    with lines.open("rb") as file:
        while block := file.read(GROUP_BYTES) + file.readline():
            reading = pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1)
            yield pyarrow.json.read_json(pa.BufferReader(block), reading, parsing)


def writer_to(file: BinaryIO, schema: pa.Schema) -> pq.ParquetWriter:
    marked = schema.with_metadata({MARK: str(FORMAT_VERSION)})
    return pq.ParquetWriter(file, marked, compression="zstd")


def _write(job: Job, file: BinaryIO) -> Description:
    # The schema needs the names of all classes, which only the last record makes sure.
    lines = job.scratch / "records"
    with lines.open("wb") as spool:
        spool.writelines(item.line + b"\n" for item in job.items)
    schema = schema_of(job.census)
    with writer_to(file, schema) as writer:
        for table in tables_of(lines, schema):
            writer.write_table(table)
    return Description({}, CONTENTS)


FORMAT = FileFormat(_write)
