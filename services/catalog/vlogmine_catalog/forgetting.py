"""Works out all that an erasure covers, and takes it out of the store."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import Self

import sqlalchemy as sql

from vlogmine_catalog.index import Index
from vlogmine_catalog.review.flags import inherited
from vlogmine_catalog.schema import objects
from vlogmine_core.answers.annotations import (
    REVIEW,
    UNDO,
    add_review,
    annotated_videos,
    answers_of,
    batches_of,
)
from vlogmine_core.erasure_pb2 import Bar, Erasure
from vlogmine_core.events_pb2 import Video
from vlogmine_core.identity import is_local, split_of, uploader_of
from vlogmine_core.learning_pb2 import Annotations
from vlogmine_core.review_pb2 import Review
from vlogmine_core.storage import keys
from vlogmine_core.storage.erasures import delete_fingerprints, delete_objects, stamp_of
from vlogmine_core.storage.ledger import manifest_of
from vlogmine_core.storage.store import Store, load, save
from vlogmine_core.stored_pb2 import Manifest, Source


@dataclass(frozen=True)
class Holdings:
    """Every video that the store knows: mined, on its way, failed, or only annotated."""

    manifests: dict[str, Manifest]  # by id
    sources: list[Source]
    annotated: dict[str, str]  # the uploader of each id that has answers but no manifest

    @classmethod
    def of(cls, index: Index, store: Store) -> Self:
        index.sync(store)
        manifests, sources = {}, []
        with index.reading() as db:
            for key, message in db.execute(sql.select(objects.c.key, objects.c.message)):
                if key.startswith(keys.SOURCES):
                    sources.append(Source.FromString(message))
                else:
                    manifest = Manifest.FromString(message)
                    manifests[manifest.video.id] = manifest
        unmined = (each for each in annotated_videos(store) if each not in manifests)
        annotated = {each: b.uploader for each in unmined for b in batches_of(store, each)[:1]}
        return cls(manifests, sources, annotated)

    def videos(self) -> list[Video]:
        """One for each place and each uploader that a video has had."""
        # A duplicate's first uploader is another video's. Else an import has named this one's.
        named = {
            video_id: manifest.first_uploader
            for video_id, manifest in self.manifests.items()
            if manifest.first_uploader and not manifest.duplicate_of
        }
        return [
            *(each.video for each in self.manifests.values()),
            *(each.video for each in self.sources),
            *(Video(id=each, uploader=name) for each, name in (named | self.annotated).items()),
        ]


def widened(erasure: Erasure, held: Holdings, listed: Iterable[Video] = ()) -> Erasure:
    """With the videos of its uploaders and URLs, and then every place of each video."""
    wider, videos = Erasure(), [*held.videos(), *listed]
    wider.CopyFrom(erasure)
    ids = set(erasure.video_ids)

    def is_covered(video: Video) -> bool:
        is_theirs = keys.digest(video.uploader) in erasure.uploaders
        is_there = not is_local(video.url) and keys.digest(video.url) in erasure.places
        return is_theirs or is_there or video.id in ids

    ids |= {video.id for video in videos if video.id and is_covered(video)}
    wider.video_ids[:] = sorted(ids)
    # A path that holds another video by now is that one's.
    taken = {s.video.url for s in held.sources if s.video.id and not is_covered(s.video)}
    for video in videos:
        if video.url and video.url not in taken and is_covered(video):
            wider.places.setdefault(keys.digest(video.url), "")
    traces = [text.encode() for v in videos if is_covered(v) for text in (v.id, v.url) if text]
    for source in held.sources:
        if is_covered(source.video) or (
            source.HasField("letter") and any(trace in source.letter.payload for trace in traces)
        ):
            place = keys.digest(source.video.url)
            wider.places[place] = wider.places.get(place) or stamp_of(source)
    return wider


def bar(erasure: Erasure, store: Store) -> None:
    for key in map(keys.barred_uploader, erasure.uploaders):
        save(store, key, Bar())
    for key in map(keys.barred_video, erasure.video_ids):
        save(store, key, Bar())
    for place, file_stamp in erasure.places.items():
        key = keys.barred_place(place)
        if file_stamp or not store.exists(key):
            save(store, key, Bar(file_stamp=file_stamp))


def erase(erasure: Erasure, held: Holdings, store: Store) -> None:
    for copy in re_uploads(erasure, held):  # while the flags that they rely on are still there
        for flag in inherited(copy, answers_of(store, copy.video.id), store):
            add_review(store, flag)
    delete_objects(erasure.video_ids, store)
    ids = {"", *erasure.video_ids}
    taken = {keys.digest(each.video.url) for each in held.sources if each.video.id not in ids}
    for place in erasure.places.keys() - taken:  # by another file, since an interruption
        store.delete(keys.place(place))
        store.delete(keys.candidate(place))
    delete_fingerprints(erasure.video_ids, store)
    heirs: dict[str, str] = {}
    for copy in re_uploads(erasure, held):
        heir = heirs.setdefault(copy.duplicate_of, copy.video.id)
        _disown(copy.video.id, "" if heir == copy.video.id else heir, store)


def re_uploads(erasure: Erasure, held: Holdings) -> list[Manifest]:
    """The videos that stay, though they show the same as an erased one."""
    ids = set(erasure.video_ids)
    return [
        m for own, m in sorted(held.manifests.items()) if m.duplicate_of in ids and own not in ids
    ]


def _disown(video_id: str, heir: str, store: Store) -> None:
    """A re-upload keeps its split, without the id or the uploader that gave it that split."""
    if not (manifest := manifest_of(video_id, store)):
        return
    name = uploader_of(manifest)
    if name != manifest.video.uploader:
        manifest.first_uploader = _stand_in(name)
        for key in store.keys(keys.annotations(video_id)):
            if not key.endswith(UNDO):
                said: Review | Annotations = (
                    load(store, key, Review)
                    if key.endswith(REVIEW)
                    else load(store, key, Annotations)
                )
                if said.uploader == name:
                    said.uploader = manifest.first_uploader
                    save(store, key, said)
    manifest.duplicate_of = heir
    save(store, keys.manifest(video_id), manifest)


def _stand_in(uploader: str) -> str:
    names = (f"forgotten-{keys.digest(f'{number} {uploader}')[:12]}" for number in count())
    return next(name for name in names if split_of(name) == split_of(uploader))
