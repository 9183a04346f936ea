"""A folder of MP4 files for each split, with metadata as Hugging Face's `videofolder` reads it."""

from contextlib import ExitStack
from functools import cache

from vlogmine_catalog.exporting.choosing import ChosenClip
from vlogmine_catalog.exporting.columns import schema_of
from vlogmine_catalog.exporting.formats import listing
from vlogmine_catalog.exporting.formats.parquet import convert
from vlogmine_catalog.exporting.formats.shapes import Description, Job, Layout
from vlogmine_catalog.exporting.targets import Folder

CONTENTS = f"""\
{listing.CONTENTS}
Each split's folder has its records in `metadata.parquet`.
`datasets.load_dataset(FOLDER)` reads them."""


def _file_of(clip: ChosenClip) -> str:
    return f"{clip.split}/{clip.id}.mp4"


def _write(job: Job, folder: Folder) -> Description:
    # The schema needs the names of all classes, which only the last record makes sure.
    with ExitStack() as files:
        spool_of = cache(lambda split: files.enter_context((job.scratch / split).open("wb")))
        for clip, line, _ in listing.listed(job, folder, _file_of):
            # Here a name counts from the split's folder.
            named = listing.with_file_name(line, f"{clip.id}.mp4") if job.has_video else line
            spool_of(clip.split).write(named + b"\n")
    schema, splits = schema_of(job.census, job.has_video), sorted(job.census.splits)
    for split in splits:
        with folder.writing(f"{split}/metadata.parquet") as file:
            convert(job.scratch / split, schema, file)
    patterns = ["*.mp4", "metadata.parquet"] if job.has_video else ["metadata.parquet"]
    data = [{"split": split, "path": [f"{split}/{each}" for each in patterns]} for split in splits]
    return Description({"configs": [{"config_name": "default", "data_files": data}]}, CONTENTS)


FORMAT = Layout(_file_of, _write)
