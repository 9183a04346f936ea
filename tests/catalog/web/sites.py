"""A small workspace, stored without mining, and the pages served over it."""

import shutil
from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace

import cv2
import httpx
import numpy as np
from playwright.sync_api import sync_playwright

from tests.conftest import unavailable
from tests.videos import write_video
from vlogmine.workspace.opening import opened
from vlogmine_catalog.search import Search
from vlogmine_catalog.web.listening import address, listen
from vlogmine_catalog.web.server import serving
from vlogmine_catalog.web.site import Site
from vlogmine_core.answers.annotations import add_review
from vlogmine_core.events_pb2 import Clip, Segment
from vlogmine_core.features import PATCH_SHAPE, PATCH_WIDTH, POOLED_WIDTH
from vlogmine_core.identity import clip_id, clip_span, video_id
from vlogmine_core.review_pb2 import Review
from vlogmine_core.settings import Settings
from vlogmine_core.storage import keys
from vlogmine_core.storage.ledger import save_source
from vlogmine_core.storage.store import save
from vlogmine_core.storage.workspace import Workspace
from vlogmine_core.stored_pb2 import Features, Labels, Manifest, Sample, Samples, Source
from vlogmine_core.times import SECOND

MARKUP = '<img src=x onerror="document.title=1"> & more'
FPS, SECONDS = 20, 10
AXES = np.eye(POOLED_WIDTH, dtype=np.float32)


def film(path, **options):
    """Its red tells each frame's number. Its blue differs by name, and so does the video's id."""
    blue = sum(path.name.encode()) % 200
    frames = (np.full((90, 160, 3), (20 + n, 90, blue), np.uint8) for n in range(FPS * SECONDS))
    return write_video(path, frames, fps=FPS, **options)


def add_video(store, path, plays=True, **about):
    """Three clips of 3 s, the last one dropped, and a second that is too short. Gives their ids."""
    manifest = Manifest(min_interaction=0.5)
    video, footage = manifest.video, manifest.footage
    about = {"id": video_id(path), "url": path.as_uri(), "uploader": "ada", **about}
    video.CopyFrom(type(video)(**about))
    footage.media.CopyFrom(type(footage.media)(width=160, height=90, fps=FPS, codec="h264"))
    footage.media.plays_in_browser, footage.segmentation.duration_us = plays, SECONDS * SECOND
    for number, start in enumerate(range(0, 9 * SECOND, 3 * SECOND)):
        segment = Segment(start_us=start, end_us=start + 3 * SECOND, camera="static")
        clip = Clip(id=clip_id(video.id, start, segment.end_us), segment=segment)
        clip.kept = clip.labelled = number < 2
        clip.interaction = (0.93, 0.81, 0.12)[number]
        if clip.kept:
            save(store, keys.labels(clip.id), _labels(number, start))
        else:
            clip.drop_reason, clip.drop_score = "no_interaction", clip.interaction
        _add_frames(store, clip, AXES[number] + AXES[3] / 2)
        footage.clips.append(clip)
        footage.segmentation.segments.append(segment)
        at = segment.end_us
        footage.segmentation.transitions.add(
            kind=("cut", "jump")[number % 2], start_us=at, end_us=at
        )
    footage.segmentation.segments.add(start_us=9 * SECOND, end_us=10 * SECOND, camera="static")
    status = path.stat()
    save_source(
        Source(video=video, size_bytes=status.st_size, modified_ns=status.st_mtime_ns), store
    )
    save(store, keys.manifest(video.id), manifest)
    return SimpleNamespace(id=video.id, path=path, clips=[clip.id for clip in footage.clips])


def _add_frames(store, clip, vector):
    jpegs = [
        cv2.imencode(".jpg", np.full((9, 16), 60 * n, np.uint8))[1].tobytes() for n in range(3)
    ]
    store.put(keys.poster(clip.id), jpegs[1])
    times = range(clip.segment.start_us + SECOND // 2, clip.segment.end_us, SECOND)
    samples = [Sample(time_us=at, jpeg=jpeg) for at, jpeg in zip(times, jpegs, strict=True)]
    save(store, keys.samples(clip.id), Samples(samples=samples))
    features, patches = Features(), bytes(PATCH_SHAPE[0] * PATCH_SHAPE[1] * PATCH_WIDTH // 2)
    features.frames.add(pooled=vector.astype("<f2").tobytes(), patches=patches)
    save(store, keys.features(clip.id), features)


def _labels(number, start_us):
    """A hand moves right, and touches from the second sample on. Only clip 1 has tracks."""
    labels = Labels(interaction=0.9, models={"verbs": "7"}, dense=number == 1)
    labels.objects.update({"cup": 0.9 - 0.8 * number, "bowl": 0.1 + 0.8 * number})
    labels.verbs.update({"hold": 0.95, "pour": 0.7 - 0.6 * number, "stir": 0.1 + 0.6 * number})
    labels.scene[("kitchen", "bathroom")[number]] = 0.8
    labels.view = ("third_person", "first_person")[number]
    labels.hand_figures.visible_share, labels.hand_figures.size = 1 - 0.6 * number, 0.06
    for n in range(3):
        state = ("one_hand_touching", "two_hands_touching")[number]
        sample = labels.hand_states.add(time_us=start_us + n * SECOND + SECOND // 2, state=state)
        left = 0.1 + 0.2 * n
        sample.hands.add(left=left, right=left + 0.2, top=0.2, bottom=0.5, contact=n > 0, track=1)
    if labels.dense:
        track = labels.tracks.add(number=4)
        track.contacts.add(start_us=start_us + SECOND * 3 // 4, end_us=start_us + SECOND * 3 // 2)
        for n in range(15):
            hand = track.points.add(time_us=start_us + n * SECOND // 10).hand
            hand.left, hand.top, hand.right, hand.bottom = 0.5, 0.5, 0.75, 1
    return labels


def flag(store, flagged_id):
    video, start_us, end_us = clip_span(flagged_id)
    review = Review(id=f"flag{start_us}", video_id=video, uploader="ada", purpose=Review.FLAG)
    review.annotation.start_us, review.annotation.end_us = start_us, end_us
    add_review(store, review)


def _embed(texts):
    """A text that ends in a digit is nearest to each video's clip of that number."""
    return AXES[[int(text[-1]) for text in texts]] + AXES[3] / 2


@contextmanager
def served(folder, retry=None, **settings):
    chosen = Settings(**settings | {"ui": {"port": 0, **settings.get("ui", {})}})
    with opened(Workspace(folder), chosen) as place, listen(chosen.ui) as listener:
        search = Search(place.catalog, place.store, folder / "v", _embed)
        site = Site(place.store, place.index, place.catalog, search, chosen)
        url = address(chosen.ui.host, listener.getsockname()[1])
        with (
            serving(replace(site, retry=retry), listener, place.publish),
            httpx.Client(base_url=url, trust_env=False, verify=False, timeout=60) as client,
        ):

            def add(*arguments, **about):
                video = add_video(place.store, *arguments, **about)
                place.index.sync(place.store)
                return video

            yield SimpleNamespace(place=place, store=place.store, url=url, http=client, add=add)


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        unavailable("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
