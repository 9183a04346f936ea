"""Has worker processes cut the MP4 files that a folder lacks."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

from vlogmine_catalog.exporting.choosing import ChosenClip
from vlogmine_catalog.exporting.targets import Folder
from vlogmine_catalog.exporting.video.job import Cut, Order, cut_order
from vlogmine_catalog.inventory import Entry, Failure
from vlogmine_catalog.reading import Catalog
from vlogmine_core.cores import cores
from vlogmine_core.errors import InputError
from vlogmine_core.identity import name_of
from vlogmine_core.settings import Limits
from vlogmine_core.storage.ledger import video_file
from vlogmine_core.storage.store import Store
from vlogmine_core.workers import Workers

MOST_THREADS = 16  # x264 gains little from more


@dataclass
class _Video:
    entry: Entry
    orders_left: int
    source_file: ExitStack = field(default_factory=ExitStack)
    made: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Cutter:
    store: Store
    limits: Limits
    workers: int
    on_progress: Callable[[float], None] = lambda _: None

    def cut(
        self, catalog: Catalog, wanted: Mapping[str, ChosenClip], folder: Folder
    ) -> list[Failure]:
        """`wanted` is by the name of the file. Each is added to the folder as it gets ready."""
        work = _share_out(list(wanted.values()), self.workers)
        busy = max(1, min(self.workers, sum(map(len, work.values()))))
        threads = min(MOST_THREADS, max(1, cores() // busy))
        names = {clip.id: name for name, clip in wanted.items()}
        under_way: dict[str, _Video] = {}
        failures: dict[str, Failure] = {}

        def fail(entry: Entry, error: InputError) -> None:
            failures.setdefault(entry.url, Failure(name_of(entry.url), str(error)))

        def orders() -> Iterator[Order]:
            for video_id, shares in work.items():
                if not (entry := catalog.video(video_id)):
                    continue  # erased meanwhile
                video = _Video(entry, len(shares))
                entry.manifest.video.url = entry.url
                try:
                    opening = video_file(entry.manifest.video, self.store)
                    path = video.source_file.enter_context(opening)
                except InputError as error:
                    fail(entry, error)
                    continue
                under_way[video_id] = video
                for clips in shares:
                    cuts = [Cut(c.start_us, c.end_us, folder.scratch / c.id) for c in clips]
                    yield Order(video_id, path, cuts, self.limits, threads)

        def take(order: Order, news: float | str) -> None:
            if isinstance(news, str):
                clip_id, first_frame = json.loads(news)
                name = names.pop(clip_id)
                folder.add(name, folder.scratch / clip_id, [clip_id], first_frame)
                under_way[order.video_id].made.append(name)
                self.on_progress(1 - len(names) / len(wanted))

        def close(video: _Video) -> None:
            try:
                video.source_file.close()
            except InputError as error:  # it was overwritten while it was read
                folder.remove(video.made)
                fail(video.entry, error)

        try:
            with Workers(self.workers) as workers:
                for order, end in workers.run(cut_order, orders(), self.limits.stall_seconds, take):
                    video = under_way[order.video_id]
                    video.orders_left -= 1
                    if isinstance(end, InputError):
                        fail(video.entry, end)
                    if not video.orders_left:
                        close(under_way.pop(order.video_id))
        finally:
            for video in under_way.values():
                with suppress(OSError):
                    close(video)
        return [failures[url] for url in sorted(failures)]


def _share_out(clips: Sequence[ChosenClip], workers: int) -> dict[str, list[list[ChosenClip]]]:
    """By video, the longest first. One that is more than a worker's share goes to several."""
    share_us = sum(map(_length, clips)) / workers
    by_video: dict[str, list[ChosenClip]] = defaultdict(list)
    for clip in clips:
        by_video[clip.video_id].append(clip)
    work = {}
    for video_id, own in sorted(by_video.items(), key=lambda item: -sum(map(_length, item[1]))):
        shares: dict[int, list[ChosenClip]] = defaultdict(list)
        before_us = 0
        for clip in own:
            shares[int((before_us + _length(clip) / 2) / share_us)].append(clip)
            before_us += _length(clip)
        work[video_id] = list(shares.values())
    return work


def _length(clip: ChosenClip) -> int:
    return clip.end_us - clip.start_us
