"""What the index notes of one object of the store."""

import hashlib
import json
import logging
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from vlogmine_catalog.corrections import correct, verdicts_among
from vlogmine_catalog.review.flags import inherited
from vlogmine_catalog.review.uncertainty import uncertainty
from vlogmine_catalog.schema import indexable, joined, parted, storable
from vlogmine_core.answers.annotations import Answers, answers_of
from vlogmine_core.events_pb2 import Clip
from vlogmine_core.identity import name_of
from vlogmine_core.records import Record, clip_record
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import Store, load
from vlogmine_core.stored_pb2 import Labels, Manifest, Source

log = logging.getLogger("vlogmine.index")
Row = dict[str, Any]
APPLIES = 0.5  # the probability from which a clip has an object or a verb
LISTS = ("objects", "verbs")
FACETS = (*LISTS, "hand_state", "scene", "view", "uploader", "licence", "split")
COPIED = ("split", "duplicate_of", "width", "height", "fps", "kept", "drop_reason", "interaction")
HAND_FIGURES = ("hand_visibility", "hand_size", "hands_cut")


@dataclass
class Rows:
    """For each table, the rows that one write adds."""

    objects: list[Row] = field(default_factory=list)
    sources: list[Row] = field(default_factory=list)
    videos: list[Row] = field(default_factory=list)
    clips: list[Row] = field(default_factory=list)
    records: list[Row] = field(default_factory=list)

    def add_source(self, key: str, stamp: str, source: Source) -> None:
        state = "failed" if source.failure else "pending" if source.pending else "settled"
        url, video_id = storable(source.video.url), storable(source.video.id)
        self.objects.append({"key": key, "stamp": stamp, "message": source.SerializeToString()})
        self.sources.append({"key": key, "url": url, "video_id": video_id, "state": state})

    def add_video(
        self, key: str, stamp: str, manifest: Manifest, url: str | None, store: Store
    ) -> None:
        """Corrects the manifest too: the index shows what people said, where they said it."""
        video, footage = manifest.video, manifest.footage
        batches = len(store.keys(keys.annotations(video.id)))
        answers = answers_of(store, video.id) if batches else Answers([], [], [])
        answers.reviews.extend(inherited(manifest, answers, store))
        said = verdicts_among(answers)
        for clip in footage.clips if url else ():
            stored = _labels_of(clip, store) if clip.labelled else None
            vector = _vector_id(clip, stored)
            labels = correct(clip, stored, said)
            record = clip_record(name_of(url or ""), manifest, clip, labels)
            own = {"manifest": key, "url": indexable(url or ""), "vector": vector}
            self.clips.append(own | _clip_row(clip, labels, record))
            line = zlib.compress(json.dumps(record).encode(), 1)
            self.records.append({"id": clip.id, "line": line})
        kept = [clip.segment for clip in footage.clips if clip.kept]
        self.objects.append({"key": key, "stamp": stamp, "message": manifest.SerializeToString()})
        self.videos.append(
            {
                "id": video.id,
                "manifest": key,
                "first_url": storable(video.url),
                "url": url,
                "places": 0,  # counted as it is written
                "batches": batches,
                "duplicate_of": manifest.duplicate_of or None,
                "duration_us": footage.segmentation.duration_us,
                "segments": len(footage.segmentation.segments),
                "kept": len(kept),
                "kept_us": sum(span.end_us - span.start_us for span in kept),
            }
        )


def tally(clip_rows: Iterable[Mapping[Any, Any]]) -> Counter[tuple[str, str]]:
    return Counter(
        (facet, value)
        for row in clip_rows
        if row["kept"]
        for facet in FACETS
        for value in (parted(row[facet]) if facet in LISTS else [row[facet]])
        if value
    )


def _labels_of(clip: Clip, store: Store) -> Labels | None:
    try:
        return load(store, keys.labels(clip.id), Labels)
    except KeyError:  # its video is just being erased or cut anew, which the next sync sees
        log.warning("the labels of %s are not in the store", clip.id)
        return None


def _clip_row(clip: Clip, labels: Labels | None, record: Record) -> Row:
    states = Counter(sample["state"] for sample in record["hand_states"])
    return {
        "id": clip.id,
        "video_id": record["video_id"],
        "uploader": indexable(record["uploader"]),
        "licence": record["licence"] and indexable(record["licence"]),
        "start_us": clip.segment.start_us,
        "end_us": clip.segment.end_us,
        "labelled": clip.labelled,
        **{name: record[name] for name in (*COPIED, *HAND_FIGURES, "view")},
        **{name: _applying(record[name]) for name in LISTS},
        "by_people": joined(record["by_people"]),
        "hand_state": _top(states),
        "scene": _top(record["scene"]),
        "uncertainty": uncertainty(clip),
        "draw": _hashed(clip.id, 53) / 2**53,
    }


def _applying(scores: Mapping[str, float]) -> str:
    return joined([name for name, score in scores.items() if score >= APPLIES])


def _top(scores: Mapping[str, float]) -> str | None:
    return indexable(max(scores, key=scores.__getitem__)) if scores else None


def _vector_id(clip: Clip, labels: Labels | None) -> int | None:
    """It changes when the clip's features do: labelling encodes more frames than filtering."""
    if labels is None:
        return _hashed(f"{clip.id} filtered", 63) if clip.HasField("interaction") else None
    return _hashed(f"{clip.id} labelled {labels.models.get('encoder')}", 63)


def _hashed(text: str, bits: int) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) >> (64 - bits)
