"""The touched objects that people named in their own words, for want of a class."""

import unicodedata
from collections import Counter

from vlogmine_core import keys
from vlogmine_core.annotations import REVIEW, VOTING, answers_of
from vlogmine_core.store import Store


def plain(text: str) -> str:
    """One spelling for `Tea  Pot` and `tea pot`."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def other_objects(store: Store) -> Counter[str]:
    """For each name, the number of clips. Several people who give it for one clip count once."""
    return Counter(name for names in other_objects_by_range(store).values() for name in names)


def other_objects_by_range(store: Store) -> dict[tuple[str, int, int], set[str]]:
    """By video, start and end, for each range whose objects were reviewed."""
    found: dict[tuple[str, int, int], set[str]] = {}
    videos = {key.split("/")[1] for key in store.keys(keys.ANNOTATIONS) if key.endswith(REVIEW)}
    for video_id in sorted(videos):
        last = {
            (each.annotation.start_us, each.annotation.end_us, each.annotation.annotator): each
            for each in answers_of(store, video_id).reviews
            if each.annotation.task == "objects" and each.purpose in VOTING
        }
        for (start_us, end_us, _), review in last.items():
            found.setdefault((video_id, start_us, end_us), set()).update(review.other_objects)
    return found
