"""A small made-up catalog, and ways to change its store as the pipeline and people do."""

from contextlib import contextmanager

import numpy as np

from benchmarks.big_catalog import make_up
from vlogmine.workspace.locating import settings_of
from vlogmine.workspace.opening import opened
from vlogmine_core.answers.annotations import add_annotations, add_review
from vlogmine_core.learning_pb2 import Annotation
from vlogmine_core.review_pb2 import Review
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import load, save
from vlogmine_core.storage.workspace import Workspace
from vlogmine_core.stored_pb2 import Features, Manifest
from vlogmine_core.times import to_us


@contextmanager
def made_up(folder, videos, database_url=""):
    workspace = Workspace(folder)
    settings = settings_of(workspace, {"catalog": {"database_url": database_url}})
    with opened(workspace, settings) as place:
        make_up(place.store, videos)
        place.index.sync(place.store)
        yield place


def ids(records):
    return [record["clip_id"] for record in records]


def _about(record, **fields):
    start_us, end_us = to_us(record["start_seconds"]), to_us(record["end_seconds"])
    return Annotation(start_us=start_us, end_us=end_us, annotator="a", **fields)


def answer(store, record, task, labels, asked):
    said = _about(record, task=task, labels=labels, asked=asked)
    add_annotations(store, record["video_id"], record["uploader"], "test", [said])


def flag(store, record):
    about = {"video_id": record["video_id"], "annotation": _about(record)}
    add_review(store, Review(id="1", purpose=Review.FLAG, **about))


def change_video(store, video_id, **fields):
    manifest = load(store, keys.manifest(video_id), Manifest)
    manifest.video.MergeFrom(type(manifest.video)(**fields))
    save(store, keys.manifest(video_id), manifest)


def vector_of(store, clip_id):
    [frame] = load(store, keys.features(clip_id), Features).frames
    return np.frombuffer(frame.pooled, "<f2").astype(np.float32)
