"""JSON Lines: the records as they are."""

from pathlib import Path
from typing import BinaryIO

from vlogmine_catalog.exporting.columns import features_of, schema_of
from vlogmine_catalog.exporting.formats.shapes import Description, FileFormat, Job

RECORD_START = b'{"format_version": 1, "clip_id": '
CONTENTS = """\
The file has a record on each line. This card's header has their types, for Hugging Face `datasets`:

```python
card = huggingface_hub.DatasetCard.load(PATH + ".card.md").data
features = datasets.info.DatasetInfosDict.from_dataset_card_data(card)["default"].features
clips = datasets.load_dataset("json", data_files=PATH, features=features, split="train")
```"""


def _write(job: Job, file: BinaryIO) -> Description:
    file.writelines(item.line + b"\n" for item in job.items)
    return Description({"dataset_info": {"features": features_of(schema_of(job.census))}}, CONTENTS)


def predates_cards(path: Path) -> bool:
    """Whether it is an export from before there were cards. Its records have no hand figures."""
    with path.open("rb") as file:
        first = file.readline(2**20)
    return first.startswith(RECORD_START) and b'"hand_visibility"' not in first


FORMAT = FileFormat(_write)
