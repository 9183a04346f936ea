"""Carries a flag to the other copies of its video.

Each copy gets a flag of its own under the same id, which outlasts a `forget` of the first.
"""

import sqlalchemy as sql

from vlogmine_catalog.index import Index
from vlogmine_catalog.schema import videos
from vlogmine_core.answers.annotations import Answers, answers_of
from vlogmine_core.identity import uploader_of
from vlogmine_core.review_pb2 import Review
from vlogmine_core.storage.ledger import manifest_of
from vlogmine_core.storage.store import Store
from vlogmine_core.stored_pb2 import Manifest

SLACK_US = 300_000  # by which a new encoding may move a time


def other_copies(video_id: str, index: Index) -> list[str]:
    first = sql.select(videos.c.duplicate_of).where(videos.c.id == video_id)
    with index.reading() as db:
        original = db.scalar(first) or video_id
        alike = (videos.c.id == original) | (videos.c.duplicate_of == original)
        return list(db.scalars(sql.select(videos.c.id).where(alike, videos.c.id != video_id)))


def carried(flag: Review, flagged: Manifest, copy: Manifest) -> Review:
    """To the same clip. In a copy that is trimmed or cut otherwise, it could lie anywhere."""
    said, duration_us = flag.annotation, copy.footage.segmentation.duration_us
    is_as_long = abs(duration_us - flagged.footage.segmentation.duration_us) <= SLACK_US
    same = (
        (span.start_us, span.end_us)
        for span in (clip.segment for clip in copy.footage.clips if is_as_long)
        if max(abs(span.start_us - said.start_us), abs(span.end_us - said.end_us)) <= SLACK_US
    )
    own = Review(id=flag.id, video_id=copy.video.id, uploader=uploader_of(copy), annotation=said)
    own.purpose = Review.FLAG
    own.annotation.start_us, own.annotation.end_us = next(same, (0, duration_us))
    return own


def inherited(copy: Manifest, answers: Answers, store: Store) -> list[Review]:
    """The original's flags that were set before this copy was mined."""
    if not copy.duplicate_of:
        return []
    had = {review.id for review in (*answers.reviews, *answers.undone)}
    flags = [flag for flag in answers_of(store, copy.duplicate_of).flags() if flag.id not in had]
    original = manifest_of(copy.duplicate_of, store) if flags else None
    return [carried(flag, original, copy) for flag in flags] if original else []
