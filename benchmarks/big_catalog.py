"""Builds a catalog of any size, from copies of a small workspace's videos or of made-up ones."""

import os
import random
from itertools import count, cycle
from pathlib import Path

import numpy as np

from vlogmine_core import keys, vocabulary
from vlogmine_core.events_pb2 import Clip, Segment
from vlogmine_core.features import PATCH_SHAPE, POOLED_WIDTH, FrameFeatures
from vlogmine_core.identity import clip_id
from vlogmine_core.outcomes import DropReason
from vlogmine_core.store import FORMAT_VERSION, FolderStore, Store, load, save
from vlogmine_core.stored_pb2 import Features, Hand, HandState, Labels, Manifest, Source
from vlogmine_core.times import SECOND

CLIPS_AN_UPLOADER = 113_839 / 10_694  # in VLOG
LICENCES = ("CC-BY-4.0", "CC-BY-4.0", "CC-BY-SA-4.0", "CC0-1.0")


def make_up(store: Store, videos: int, seed: int = 0) -> None:
    """Videos of five clips, the last one dropped, with random labels and features but no frames."""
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
            footage.clips.append(clip)
            footage.segmentation.segments.append(segment)
            footage.segmentation.duration_us = end_us
        save(store, keys.source(video.url), Source(video=video))
        save(store, keys.manifest(video.id), manifest)


def multiply(small: FolderStore, big: FolderStore, kept_clips: int) -> None:
    """Each copy has its video's kept clips and one dropped clip, whose objects are hard links."""
    manifests = [load(small, key, Manifest) for key in small.keys(keys.MANIFESTS)]
    models = [each for each in manifests if any(clip.kept for clip in each.footage.clips)]
    files = {clip.id: _files(small, clip) for each in models for clip in each.footage.clips}
    draw, uploaders = random.Random(0), kept_clips / CLIPS_AN_UPLOADER
    for number, model in zip(count(), cycle(models)):
        if kept_clips <= 0:
            return
        manifest = Manifest(format_version=FORMAT_VERSION, video=model.video, footage=model.footage)
        video = manifest.video
        # A query leaves the path as it is, so the copy plays.
        video.id, video.url = f"{draw.getrandbits(80):020x}", f"{video.url}?copy={number}"
        video.uploader = f"uploader-{int(uploaders * draw.random() ** 2)}"
        video.licence = draw.choice(LICENCES)
        kept = [clip for clip in model.footage.clips if clip.kept][:kept_clips]
        dropped = [clip for clip in model.footage.clips if not clip.kept][:1]
        kept_clips -= len(kept)
        del manifest.footage.clips[:]
        manifest.footage.clips.extend(sorted(kept + dropped, key=lambda c: c.segment.start_us))
        folder = big.root / keys.clips(video.id)
        folder.mkdir(parents=True)
        for clip in manifest.footage.clips:
            for file in files[clip.id]:
                os.link(file, f"{folder}/{file.name}")
            clip.id = clip_id(video.id, clip.segment.start_us, clip.segment.end_us)
        source = Source(format_version=FORMAT_VERSION, video=video)
        for key, message in ((keys.source(video.url), source), (keys.manifest(video.id), manifest)):
            (big.root / key).parent.mkdir(exist_ok=True)
            (big.root / key).write_bytes(message.SerializeToString())  # `save` waits for the disk


def _files(store: FolderStore, clip: Clip) -> list[Path]:
    own = store.keys(keys.clips(clip.id.rpartition("_")[0]))
    return [store.root / key for key in own if key.startswith(keys.clip(clip.id))]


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
