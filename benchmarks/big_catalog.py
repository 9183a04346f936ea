"""Builds a catalog of any size, from copies of made-up videos."""

import os
import random
import shutil
from collections.abc import Iterator
from itertools import count, cycle, repeat
from pathlib import Path

import numpy as np

from vlogmine.workspace.locating import settings_of
from vlogmine.workspace.opening import opened
from vlogmine_core import vocabulary
from vlogmine_core.answers.annotations import REVIEW
from vlogmine_core.events_pb2 import Clip, Segment
from vlogmine_core.features import PATCH_SHAPE, POOLED_WIDTH, FrameFeatures
from vlogmine_core.identity import clip_id, clip_span
from vlogmine_core.learning_pb2 import Annotation
from vlogmine_core.outcomes import DropReason
from vlogmine_core.review_pb2 import Review
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import FORMAT_VERSION, FolderStore, Store, Versioned, load, save
from vlogmine_core.storage.workspace import Workspace
from vlogmine_core.stored_pb2 import (
    Features,
    Hand,
    HandState,
    Labels,
    Manifest,
    Sample,
    Samples,
    Source,
)
from vlogmine_core.times import SECOND

CLIPS_AN_UPLOADER = 113_839 / 10_694  # in VLOG
MADE_UP_VIDEOS = 100
REVIEWERS = 20
LICENCES = ("CC-BY-4.0", "CC-BY-4.0", "CC-BY-SA-4.0", "CC0-1.0")


def make_up(store: Store, videos: int, seed: int = 0) -> None:
    """Videos of five clips, the last one dropped, with random labels and features."""
    draw = np.random.default_rng(seed)
    for number in range(videos):
        manifest = Manifest()
        video, footage = manifest.video, manifest.footage
        video.id, video.url = f"{number:020x}", f"https://example.org/{number}.mp4"
        video.uploader, video.licence = f"uploader-{number // 2}", LICENCES[number % len(LICENCES)]
        footage.media.width, footage.media.height, footage.media.fps = 1920, 1080, 30
        for is_kept in (True, True, True, True, False):
            start_us = footage.segmentation.duration_us
            end_us = start_us + int(draw.integers(2, 10)) * SECOND
            segment = Segment(start_us=start_us, end_us=end_us, camera="static")
            clip = Clip(id=clip_id(video.id, start_us, end_us), segment=segment)
            clip.kept = clip.labelled = is_kept
            clip.interaction = (is_kept + draw.random()) / 2
            if is_kept:
                save(store, keys.labels(clip.id), _labels(segment, draw))
            else:
                clip.drop_reason = DropReason.NO_INTERACTION
            save(store, keys.features(clip.id), _features(draw))
            samples = [Sample(time_us=time_us) for time_us in range(start_us, end_us, SECOND)]
            save(store, keys.samples(clip.id), Samples(samples=samples))
            footage.clips.append(clip)
            footage.segmentation.segments.append(segment)
            footage.segmentation.duration_us = end_us
        save(store, keys.source(video.url), Source(video=video))
        save(store, keys.manifest(video.id), manifest)


def made_catalog(inputs: Path, kept_clips: int, answers: int) -> Path:
    """A workspace that is kept between runs, with its index, vectors and clips.jsonl."""
    workspace = Workspace(inputs / f"catalog-{kept_clips}-{answers}")
    if workspace.clips_file.exists():  # which is written last
        return workspace.root
    shutil.rmtree(workspace.root, ignore_errors=True)
    with opened(workspace, settings_of(workspace)) as place:
        make_up(_originals(workspace), MADE_UP_VIDEOS)
        draw, uploaders = random.Random(0), kept_clips / CLIPS_AN_UPLOADER
        names = (f"uploader-{int(uploaders * draw.random() ** 2)}" for _ in count())
        clip_ids = _multiply(workspace, kept_clips, names, draw)
        for number, own in enumerate(draw.sample(clip_ids, answers)):
            _review(workspace.folder, own, f"reviewer-{number % REVIEWERS}", draw)
        place.index.sync(place.store)
        place.search().sync()
        place.publish()
    return workspace.root


def add_copies(root: Path, kept_clips: int, uploader: str) -> list[str]:
    """To a made catalog. Returns the ids of the new kept clips."""
    workspace = Workspace(root)
    clip_ids = _multiply(workspace, kept_clips, repeat(uploader), random.Random(uploader))
    with opened(workspace, settings_of(workspace)) as place:
        place.index.sync(place.store)
        place.search().sync()
    return clip_ids


def _originals(workspace: Workspace) -> FolderStore:
    return FolderStore(workspace.root / "originals")  # hard links need them on the same disk


def _multiply(
    workspace: Workspace, kept_clips: int, uploaders: Iterator[str], draw: random.Random
) -> list[str]:
    """Whole videos, whose clips' objects are hard links. Returns the kept clips' ids."""
    small, big = _originals(workspace), workspace.folder
    models = [load(small, key, Manifest) for key in small.keys(keys.MANIFESTS)]
    files = {each.video.id: small.keys(keys.clips(each.video.id)) for each in models}
    kept: list[str] = []
    for model in cycle(models):
        if len(kept) >= kept_clips:
            break
        manifest = Manifest(video=model.video, footage=model.footage)
        video = manifest.video
        video.id, video.uploader = f"{draw.getrandbits(80):020x}", next(uploaders)
        video.url = f"https://example.org/{video.id}.mp4"
        (big.root / keys.clips(video.id)).mkdir(parents=True)
        for key in files[model.video.id]:
            os.link(f"{small.root}/{key}", f"{big.root}/{key.replace(model.video.id, video.id)}")
        for clip in manifest.footage.clips:
            clip.id = clip_id(video.id, clip.segment.start_us, clip.segment.end_us)
        kept += [clip.id for clip in manifest.footage.clips if clip.kept]
        _write(big, keys.source(video.url), Source(video=video))
        _write(big, keys.manifest(video.id), manifest)
    return kept


def _review(store: FolderStore, own: str, annotator: str, draw: random.Random) -> None:
    """The answer "keep"."""
    video_id, start_us, end_us = clip_span(own)
    task = "interaction"
    said = Annotation(start_us=start_us, end_us=end_us, annotator=annotator, task=task)
    said.asked.append(task)
    said.labels.append(task)
    review = Review(id=f"{draw.getrandbits(128):032x}", video_id=video_id, annotation=said)
    review.added_us = draw.getrandbits(40)
    _write(store, f"{keys.annotations(video_id)}{review.id}{REVIEW}", review)


def _write(store: FolderStore, key: str, message: Versioned) -> None:
    """`save` waits for the disk."""
    message.format_version = FORMAT_VERSION
    (store.root / key).parent.mkdir(parents=True, exist_ok=True)
    (store.root / key).write_bytes(message.SerializeToString(deterministic=True))


def _labels(segment: Segment, draw: np.random.Generator) -> Labels:
    def scores(names: tuple[str, ...]) -> dict[str, float]:
        return {name: draw.random() ** 10 for name in names}

    labels = Labels(
        objects=scores(vocabulary.OBJECTS),
        verbs=scores(vocabulary.VERBS),
        scene=scores(vocabulary.SCENES),
        distance=scores(vocabulary.DISTANCES),
        view=draw.choice(vocabulary.VIEWS),
        models={"encoder": "made-up"},
    )
    for time_us in range(segment.start_us, segment.end_us, SECOND):
        hand = Hand(left=0.2, top=0.2, right=0.4, bottom=0.5, score=draw.random(), track=1)
        state = draw.choice(vocabulary.HAND_STATES)
        labels.hand_states.append(HandState(time_us=time_us, state=state, hands=[hand]))
    figures = labels.hand_figures
    figures.visible_share, figures.size, figures.cut_share = draw.random(3)
    return labels


def _features(draw: np.random.Generator) -> Features:
    pooled = draw.standard_normal(POOLED_WIDTH, np.float32)
    frame = FrameFeatures.compress(pooled / np.linalg.norm(pooled), np.zeros(PATCH_SHAPE, "f4"))
    return Features(encoder_variant="made-up", frames=[frame.pack()])
