"""What the page needs to show an item."""

from contextlib import suppress
from dataclasses import dataclass, field

from vlogmine_catalog.inventory import Entry
from vlogmine_catalog.reading import Catalog
from vlogmine_catalog.review.queue import Pick
from vlogmine_catalog.review.tallies import video_of
from vlogmine_core.identity import name_of
from vlogmine_core.outcomes import DropReason
from vlogmine_core.records import Record, likeliest
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import Store, load
from vlogmine_core.stored_pb2 import Samples
from vlogmine_core.times import clock, to_seconds, to_us
from vlogmine_core.video.samples import spread

STRIP = 6  # frames under a clip
SHEET = 4  # pictures of a video
LIKELY = 9
# Until it has a head of its own, the touched objects are the best guess at those in view.
GUESSES = {"objects": "objects", "present_objects": "objects", "verbs": "verbs"}


@dataclass(frozen=True)
class Playable:
    url: str
    start: float
    end: float


@dataclass
class Item:
    """It says nothing of the model's decision, or of whether it is a test."""

    clip_id: str
    video_id: str
    sampled: bool
    caption: str
    page: str
    pictures: list[str] = field(default_factory=list)
    videos: list[Playable] = field(default_factory=list)  # the best first
    frame_us: int | None = None
    likely: list[str] = field(default_factory=list)


def item_for(task: str, pick: Pick, catalog: Catalog, store: Store) -> Item | None:
    """None if it has just left the catalog."""
    with suppress(LookupError):
        entry = catalog.video(pick.subject if task == "thumbnails" else video_of(pick.subject))
        if entry and task == "thumbnails":
            return _video_item(pick, entry, store)
        if entry:
            return _clip_item(task, pick, entry, catalog.clips([pick.subject])[0], store)
    return None


def caption_of(entry: Entry, *range_us: int) -> str:
    name = entry.manifest.video.title or name_of(entry.url).rpartition("/")[2]
    times = " to ".join(clock(to_seconds(time_us)) for time_us in dict.fromkeys(range_us))
    return f"{name}, {times}" if times else name


def _video_item(pick: Pick, entry: Entry, store: Store) -> Item:
    video_id, page = pick.subject, f"/videos/{pick.subject}"
    shown = [c.id for c in entry.manifest.footage.clips if c.drop_reason != DropReason.FLAGGED]
    try:
        count = len(load(store, keys.thumbnails(video_id), Samples).samples)
        pictures = [f"{page}/thumbnails/{number}.jpg" for number in range(min(count, SHEET))]
    except KeyError:  # a local file has none, and the trainer too takes frames for them
        frames = [
            f"/clips/{clip_id}/frames/{number}.jpg"
            for clip_id in spread(shown, SHEET)
            for number in spread(range(len(_sample_times(clip_id, store))), SHEET)
        ]
        pictures = spread(frames, SHEET)
    return Item(shown[0], video_id, pick.sampled, caption_of(entry), page, pictures)


def _clip_item(task: str, pick: Pick, entry: Entry, record: Record, store: Store) -> Item:
    page, video_id = f"/clips/{pick.subject}", record["video_id"]
    start, end = record["start_seconds"], record["end_seconds"]
    caption = caption_of(entry, to_us(start), to_us(end))
    item = Item(pick.subject, video_id, pick.sampled, caption, page)
    states = record["hand_states"]
    times = [to_us(state["seconds"]) for state in states] or _sample_times(pick.subject, store)
    numbers = range(len(times))
    if task == "hand_states":
        if (asked_us := pick.frame_us) is not None:
            number = min(numbers, key=lambda at: abs(times[at] - asked_us))
        else:
            number = min(numbers, key=lambda at: states[at]["confidence"] if states else 0)
        item.frame_us = times[number]
        item.pictures = [f"{page}/frames/{number}.jpg"]
        return item
    item.pictures = [f"{page}/frames/{number}.jpg" for number in spread(numbers, STRIP)]
    if entry.manifest.footage.media.plays_in_browser:  # which needs no encoding
        item.videos.append(Playable(f"/videos/{video_id}/source", start, end))
    item.videos.append(Playable(f"{page}/video.mp4", 0, end - start))
    if task in GUESSES:
        item.likely = list(likeliest(record[task] or record[GUESSES[task]], LIKELY))
    return item


def _sample_times(clip_id: str, store: Store) -> list[int]:
    return [sample.time_us for sample in load(store, keys.samples(clip_id), Samples).samples]
