"""JSON Lines: the records as they are."""

from typing import BinaryIO

from vlogmine_catalog.exporting.columns import features_of, schema_of
from vlogmine_catalog.exporting.formats.shapes import Description, FileFormat, Job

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


FORMAT = FileFormat(_write)
