"""A folder of MP4 files for each split, with metadata as Hugging Face's `videofolder` reads it."""

from collections import deque
from contextlib import ExitStack

import pyarrow.compute as pc

from vlogmine_catalog.exporting.choosing import ChosenClip
from vlogmine_catalog.exporting.columns import schema_of
from vlogmine_catalog.exporting.formats import listing
from vlogmine_catalog.exporting.formats.parquet import tables_of, writer_to
from vlogmine_catalog.exporting.formats.shapes import Description, Job, Layout
from vlogmine_catalog.exporting.targets import Folder

CONTENTS = f"""\
{listing.CONTENTS}
Each split's folder has its records in `metadata.parquet`.
`datasets.load_dataset(FOLDER)` reads them."""


def _file_of(clip: ChosenClip) -> str:
    return f"{clip.split}/{clip.id}.mp4"


def _write(job: Job, folder: Folder) -> Description:
    deque(listing.listed(job, folder, _file_of), maxlen=0)
    schema, splits = schema_of(job.census, job.has_video), sorted(job.census.splits)
    with ExitStack() as files:
        writers = {}
        for split in splits:
            file = files.enter_context(folder.writing(f"{split}/metadata.parquet"))
            writers[split] = files.enter_context(writer_to(file, schema))
        for table in tables_of(folder.root / listing.RECORDS, schema):
            if job.has_video:  # here a name counts from the split's folder
                names = pc.replace_substring_regex(table["file_name"], "^.*/", "")
                table = table.set_column(len(schema) - 1, "file_name", names)
            for split, writer in writers.items():
                if len(own := table.filter(pc.field("split") == split)):
                    writer.write_table(own)
    patterns = ["*.mp4", "metadata.parquet"] if job.has_video else ["metadata.parquet"]
    data = [{"split": split, "path": [f"{split}/{each}" for each in patterns]} for split in splits]
    return Description({"configs": [{"config_name": "default", "data_files": data}]}, CONTENTS)


FORMAT = Layout(_file_of, _write)
