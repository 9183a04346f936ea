"""WebDataset: tar shards for each split, in which a clip is ID.mp4 and ID.json."""

import io
import shutil
import tarfile
from collections import defaultdict
from collections.abc import Collection, Iterator

from vlogmine_catalog.exporting.choosing import ChosenClip
from vlogmine_catalog.exporting.columns import features_of, schema_of
from vlogmine_catalog.exporting.formats.shapes import Description, Item, Job, Layout
from vlogmine_catalog.exporting.targets import STATE, Folder

SHARD_CLIPS = 1000
SHARD_BYTES = 2**30
CONTENTS = """\
The shards are named `SPLIT-000000.tar` and so on. In them a clip is its record, `ID.json`, and
unless the export is of metadata alone, `ID.mp4`. A video's clips follow each other, so shuffle."""

Shard = dict[str, bytes]  # each clip's record, by its id


def _staged(clip_id: str) -> str:
    return f"{STATE}/clips/{clip_id}.mp4"


def _file_of(clip: ChosenClip) -> str:
    return _staged(clip.id)


def _shards(folder: Folder) -> list[str]:
    return sorted(name for name in folder.files if name.endswith(".tar"))


def _salvage(folder: Folder, wanted: Collection[str]) -> Iterator[str]:
    for name in _shards(folder):
        held = folder.files[name].clips
        if held and all(clip_id in wanted for clip_id in held):
            yield name
        else:
            _unpack(folder, name, wanted)


def _unpack(folder: Folder, name: str, wanted: Collection[str]) -> None:
    """Removes the shard, and keeps the wanted videos, which would be slow to cut again."""
    with tarfile.open(folder.root / name) as tar:
        for clip_id in folder.files[name].clips:
            video = clip_id in wanted and tar.extractfile(f"{clip_id}.mp4")
            if video and _staged(clip_id) not in folder.files:
                with folder.writing(_staged(clip_id), [clip_id]) as file:
                    shutil.copyfileobj(video, file)
    folder.remove([name])


class _Packer:
    """Leaves a shard alone if it is what it should be. Else its videos go back to be packed."""

    def __init__(self, folder: Folder, has_video: bool) -> None:
        self._folder, self._has_video = folder, has_video
        self._homes = {c: name for name in _shards(folder) for c in folder.files[name].clips}
        self._sizes: dict[str, int] = {}
        for name in _shards(folder):
            with tarfile.open(folder.root / name) as tar:
                self._sizes.update((member.name, member.size) for member in tar)
        self._open: dict[str, Shard] = defaultdict(dict)  # by split
        self._bytes: dict[str, int] = defaultdict(int)
        self._numbers: dict[str, int] = defaultdict(int)

    def add(self, item: Item) -> None:
        clip_id, split = item.clip.id, item.clip.split
        self._open[split][clip_id] = item.line
        staged = self._folder.files.get(_staged(clip_id))
        self._bytes[split] += staged.size if staged else self._sizes.get(f"{clip_id}.mp4", 0)
        if len(self._open[split]) >= SHARD_CLIPS or self._bytes[split] >= SHARD_BYTES:
            self._close(split)

    def finish(self) -> None:
        for split in list(self._open):
            self._close(split)

    def _close(self, split: str) -> None:
        folder, shard = self._folder, self._open.pop(split)
        name = f"{split}-{self._numbers[split]:06d}.tar"
        self._numbers[split] += 1
        self._bytes[split] = 0
        if not self._holds(name, shard):
            for old in {name, *(self._homes[c] for c in shard if c in self._homes)}:
                if old in folder.files:
                    held = folder.files[old].clips
                    _unpack(folder, old, [c for c in held if self._homes.pop(c, None)])
            self._pack(name, shard)
        folder.remove(staged for staged in map(_staged, shard) if staged in folder.files)

    def _holds(self, name: str, shard: Shard) -> bool:
        if name not in self._folder.files or self._folder.files[name].clips != list(shard):
            return False
        with tarfile.open(self._folder.root / name) as tar:
            records = (tar.extractfile(member) for member in tar if member.name.endswith(".json"))
            return [record and record.read() for record in records] == list(shard.values())

    def _pack(self, name: str, shard: Shard) -> None:
        with (
            self._folder.writing(name, shard if self._has_video else ()) as file,
            tarfile.open(fileobj=file, mode="w", format=tarfile.USTAR_FORMAT) as tar,
        ):
            for clip_id, line in shard.items():
                tar.addfile(_member(f"{clip_id}.json", len(line)), io.BytesIO(line))
                if self._has_video:
                    path = self._folder.root / _staged(clip_id)
                    with path.open("rb") as video:
                        tar.addfile(_member(f"{clip_id}.mp4", path.stat().st_size), video)


def _member(name: str, size: int) -> tarfile.TarInfo:
    """With no time and no owner, so that equal contents give equal shards."""
    member = tarfile.TarInfo(name)
    member.size = size
    return member


def _write(job: Job, folder: Folder) -> Description:
    packer = _Packer(folder, job.has_video)
    for item in job.items:
        packer.add(item)
    packer.finish()
    features = [
        {"name": "json", "struct": features_of(schema_of(job.census))},
        *([{"name": "mp4", "dtype": "video"}] if job.has_video else []),
        *({"name": name, "dtype": "string"} for name in ("__key__", "__url__")),
    ]
    data = [{"split": split, "path": f"{split}-*.tar"} for split in sorted(job.census.splits)]
    header = {
        "configs": [{"config_name": "default", "data_files": data}],
        "dataset_info": {"features": features},
    }
    return Description(header, CONTENTS)


FORMAT = Layout(_file_of, _write, _salvage)
