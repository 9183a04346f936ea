"""The touched objects that people named in their own words, for want of a class."""

import sqlalchemy as sql

from vlogmine_catalog.reading import Catalog
from vlogmine_catalog.schema import clips, joined
from vlogmine_core.answers.annotations import VOTING, answers_of
from vlogmine_core.identity import clip_id
from vlogmine_core.storage.store import Store


def other_objects(catalog: Catalog, store: Store) -> dict[str, set[str]]:
    """By the id of each clip whose objects were reviewed."""
    is_answered = clips.c.by_people.contains(joined(["objects"]), autoescape=True)
    with catalog.reading() as db:
        video_ids = set(db.scalars(sql.select(clips.c.video_id).where(is_answered)))
    found: dict[str, set[str]] = {}
    for video_id in video_ids:
        last = {
            (clip_id(video_id, said.start_us, said.end_us), said.annotator): review
            for review in answers_of(store, video_id).reviews
            if (said := review.annotation).task == "objects" and review.purpose in VOTING
        }
        for (clip, _), review in last.items():
            if review.annotation.asked:  # who could not tell has not looked for objects
                found.setdefault(clip, set()).update(review.other_objects)
    return found
