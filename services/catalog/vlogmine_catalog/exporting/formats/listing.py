"""clips.jsonl and clips.csv, which lie at the top of a folder and name its MP4 files."""

import json
from collections.abc import Callable, Iterator

from vlogmine_catalog.exporting.choosing import ChosenClip
from vlogmine_catalog.exporting.formats.shapes import Item, Job
from vlogmine_catalog.exporting.spreadsheet import Spreadsheet
from vlogmine_catalog.exporting.targets import Folder

RECORDS = "clips.jsonl"
CONTENTS = f"`{RECORDS}` has each clip's record, and `clips.csv` its gist for a spreadsheet."


def listed(job: Job, folder: Folder, file_of: Callable[[ChosenClip], str]) -> Iterator[Item]:
    """Passes the items on. Both files are there after the last."""
    with folder.writing(RECORDS) as lines, folder.writing("clips.csv") as cells:
        sheet = Spreadsheet(cells)
        for item in job.items:
            line = item.line
            if job.has_video:
                name = item.record["file_name"] = file_of(item.clip)
                line = with_file_name(line, name)
            lines.write(line + b"\n")
            sheet.add(item.record)
            yield item


def with_file_name(line: bytes, name: str) -> bytes:
    return b'%s, "file_name": %s}' % (line[:-1], json.dumps(name).encode())
