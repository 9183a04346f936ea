"""Counts what passes into an export, for its card and its schema."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import orjson

from vlogmine_core.records import Record
from vlogmine_core.times import to_seconds, to_us

MAPS = ("objects", "verbs", "scene", "distance", "present_objects", "body_parts")
# Each task, and the field that is filled once it has been labelled.
LABELS = {task: task for task in ("interaction", *MAPS, "view", "hand_states")} | {
    "hands": "hand_visibility"
}


@dataclass
class Credit:
    video_id: str
    source: str
    title: str | None
    uploader: str
    licence: str | None
    clips: int = 0


class Census:
    """A video's records must come together. The credits wait on disk: there can be very many."""

    def __init__(self, spool: IO[bytes]) -> None:
        self.clips = self.dropped = self.videos = 0
        self._length_us = 0
        self.splits: Counter[str] = Counter()
        self.licences: Counter[str | None] = Counter()
        self.models: Counter[tuple[str, str]] = Counter()
        self.by_people: Counter[str] = Counter()
        self.by_models: Counter[str] = Counter()
        self.classes: dict[str, set[str]] = defaultdict(set)  # by map, the names that occur
        self._spool = spool
        self._credit: Credit | None = None

    @property
    def seconds(self) -> float:
        return to_seconds(self._length_us)

    def add(self, record: Record) -> None:
        self.clips += 1
        self.dropped += not record["kept"]
        self._length_us += to_us(record["end_seconds"] - record["start_seconds"])
        self.splits[record["split"]] += 1
        self.licences[record["licence"]] += 1
        self.models.update(record["models"].items())
        answered = record["by_people"]
        self.by_people.update(answered)
        self.by_models.update(
            task
            for task, name in LABELS.items()
            if task not in answered and (record[name] or record[name] == 0)
        )
        for task in MAPS:
            self.classes[task].update(record[task])
        if not self._credit or self._credit.video_id != record["video_id"]:
            self._file_credit()
            names = ("video_id", "source", "title", "uploader", "licence")
            self._credit = Credit(*(record[name] for name in names))
            self.videos += 1
        self._credit.clips += 1

    def credits(self) -> Iterator[Credit]:
        """After the last `add`."""
        self._file_credit()
        self._spool.seek(0)
        return (Credit(**orjson.loads(line)) for line in self._spool)

    def _file_credit(self) -> None:
        if self._credit:
            self._spool.write(orjson.dumps(self._credit) + b"\n")
        self._credit = None
