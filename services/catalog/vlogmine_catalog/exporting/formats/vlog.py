"""The layout of the VLOG release: files whose rows are those of manifest.txt."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from vlogmine_catalog.exporting.choosing import ChosenClip
from vlogmine_catalog.exporting.formats import listing
from vlogmine_catalog.exporting.formats.shapes import Description, Item, Job, Layout
from vlogmine_catalog.exporting.targets import Folder
from vlogmine_catalog.importing.formats.vlog import HAND_STATES, SINGLE_CLASSES, SPLITS
from vlogmine_catalog.rows import APPLIES
from vlogmine_core import vocabulary
from vlogmine_core.times import SECOND, to_us

SPLIT_IDS = {name: number for number, name in reversed(SPLITS.items())}
PHASES = {"train": "train", "validation": "val", "test": "test"}
ROWS = ("manifest", "splitId", "uploaderId", "youtube_links", "by_people", "hand_state")
NOT_LABELLED = -1
CONTENTS = f"""\
These files have a row for each row of `manifest.txt`, which names the clip's folder.

| File | Row |
|---|---|
| `splitId.txt` | 0 test, 1 train, 3 validation. |
| `uploaderId.txt` | A number for each uploader. |
| `youtube_links.txt` | The source's URL, and the clip's first and last frame there, from 0. |
| `hand_object.npy` | For each of `hand_object_labels.txt`: +1 from a probability of 0.5, else -1; 0 if not labelled. |
| `scene_category.npy`, `scene_proxemic.npy` | The likeliest of `category_label.txt` and of `proxemic_label.txt`, from 0; else -1. |
| `by_people.txt` | The tasks that people answered, joined by commas, or `-`. |

`hand_state.txt` has rows of `image phase state`; an image's number is that of a frame of the clip,
from 1. In an export of metadata alone, frame numbers come from the mean frame rate.
{listing.CONTENTS}
`vlogmine import --by-model FOLDER` reads the labels back as the models'."""  # noqa: E501


def _folder_of(clip: ChosenClip) -> str:
    return f"{'/'.join(clip.video_id[-3:])}/v_{clip.video_id}/{clip.number:03d}/"


def _file_of(clip: ChosenClip) -> str:
    return f"{_folder_of(clip)}clip.mp4"


def _write(job: Job, folder: Folder) -> Description:
    uploaders: dict[tuple[str, str], int] = {}
    objects = array("b")
    singles = {task: array("b") for task, *_ in SINGLE_CLASSES}
    with ExitStack() as stack:
        files = {name: stack.enter_context(folder.writing(f"{name}.txt")) for name in ROWS}
        for item in listing.listed(job, folder, _file_of):
            record = item.record
            # Readers take an uploader to have one split, and a re-upload has its original's.
            uploader = uploaders.setdefault((record["uploader"], record["split"]), len(uploaders))
            frames, states = _frames(item, folder if job.has_video else None)
            rows = {
                "manifest": [_folder_of(item.clip)],
                "splitId": [str(SPLIT_IDS[record["split"]])],
                "uploaderId": [str(uploader)],
                "youtube_links": [f"{_link(record['source'])} {frames[0]} {frames[-1]}"],
                "by_people": [",".join(record["by_people"]) or "-"],
                "hand_state": states,
            }
            for name, lines in rows.items():
                files[name].write("".join([f"{line}\n" for line in lines]).encode())
            scores = map(record["objects"].get, vocabulary.OBJECTS)
            objects.extend([0 if s is None else 1 if s >= APPLIES else -1 for s in scores])
            for task, _, _, classes in SINGLE_CLASSES:
                singles[task].append(_likeliest(record[task], classes))
    matrix = np.array(objects, np.int8).reshape(-1, len(vocabulary.OBJECTS))
    _save(folder, "hand_object", matrix, "hand_object_labels.txt", vocabulary.OBJECTS)
    for task, stem, names_file, classes in SINGLE_CLASSES:
        _save(folder, stem, np.array(singles[task], np.int8), names_file, classes)
    return Description({}, CONTENTS)


def _save(
    folder: Folder, stem: str, labels: NDArray[np.int8], names_file: str, names: Sequence[str]
) -> None:
    with folder.writing(f"{stem}.npy") as file:
        np.save(file, labels)
    with folder.writing(names_file) as file:
        file.write("".join(f"{name}\n" for name in names).encode())


def _frames(item: Item, folder: Folder | None) -> tuple[range, list[str]]:
    """The clip's frames in its source, and its rows of hand_state.txt."""
    clip, record = item.clip, item.record
    offsets_us = [to_us(sample["seconds"]) - clip.start_us for sample in record["hand_states"]]
    if folder:
        times_us = _frame_times(folder.root / _file_of(clip))
        first, count = folder.files[_file_of(clip)].first_frame or 0, len(times_us)
        # A time was rounded down to the microsecond, here and there.
        numbers = [bisect_right(times_us, offset + 2) - 1 for offset in offsets_us]
    else:
        rate = record["fps"] / SECOND
        first = round(clip.start_us * rate)
        count = max(1, round(clip.end_us * rate) - first)
        numbers = [min(round(offset * rate), count - 1) for offset in offsets_us]
    place, phase = _folder_of(clip), PHASES[record["split"]]
    return range(first, first + count), [
        f"{place}frame{max(0, number) + 1:06d}.jpg {phase} {HAND_STATES.index(sample['state'])}"
        for number, sample in zip(numbers, record["hand_states"], strict=True)
    ]


def _frame_times(path: Path) -> list[int]:
    import av  # which an export of metadata does without

    with path.open("rb") as file, av.open(file, "r") as container:
        packets = (packet for packet in container.demux(video=0) if packet.pts is not None)
        return sorted(int((packet.pts or 0) * packet.time_base * SECOND) for packet in packets)


def _link(source: str) -> str:
    """One word."""
    if source.startswith("/"):
        return f"file://{quote(source)}"
    return re.sub(r"\s", lambda space: quote(space[0]), source)


def _likeliest(scores: Mapping[str, float], classes: Sequence[str]) -> int:
    best = max(scores, key=scores.__getitem__, default=None)
    return classes.index(best) if best in classes else NOT_LABELLED


FORMAT = Layout(_file_of, _write)
