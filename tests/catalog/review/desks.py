"""Catalogs whose every score is given, and a person who reviews them over HTTP."""

import socket
import threading
import uuid
from contextlib import contextmanager

import cv2
import uvicorn
from fastapi.testclient import TestClient

from tests.videos import backdrop
from tests.waiting import wait_for
from vlogmine.workspace.locating import settings_of
from vlogmine.workspace.opening import opened
from vlogmine_catalog.web.app import create_app
from vlogmine_catalog.web.site import Site
from vlogmine_core import vocabulary
from vlogmine_core.events_pb2 import Media, Segment, Video
from vlogmine_core.identity import clip_id
from vlogmine_core.storage import keys
from vlogmine_core.storage.ledger import save_source
from vlogmine_core.storage.store import save
from vlogmine_core.storage.workspace import Workspace
from vlogmine_core.stored_pb2 import HandState, Labels, Manifest, Sample, Samples, Source
from vlogmine_core.times import SECOND

JPEG = cv2.imencode(".jpg", backdrop(0, 64, 36))[1].tobytes()


@contextmanager
def workspace_at(folder, flags=None):
    workspace = Workspace(folder)
    with opened(workspace, settings_of(workspace, flags)) as place:
        place.index.sync(place.store)
        yield place


def add_video(place, name, scores, seconds=2, url=None, title=None, duplicate_of=""):
    """A clip for each score, which is also its chance of a cup and of a kitchen."""
    video = Video(id=name, url=url or f"file:///{name}.mp4", uploader=name, title=title)
    manifest, store = Manifest(video=video, duplicate_of=duplicate_of), place.store
    footage = manifest.footage
    footage.media.CopyFrom(Media(width=320, height=180, fps=10, plays_in_browser=True))
    footage.segmentation.duration_us = len(scores) * seconds * SECOND
    for at, score in enumerate(scores):
        start, end = at * seconds * SECOND, (at + 1) * seconds * SECOND
        segment = Segment(start_us=start, end_us=end, camera="static")
        footage.segmentation.segments.append(segment)
        clip = footage.clips.add(id=clip_id(name, start, end), segment=segment, interaction=score)
        clip.kept, clip.labelled = score >= 0.5, True
        clip.drop_reason = "" if clip.kept else "no_interaction"
        times = range(start + SECOND // 2, end, SECOND)
        samples = Samples(samples=[Sample(time_us=time, jpeg=JPEG) for time in times])
        save(store, keys.samples(clip.id), samples)
        save(store, keys.labels(clip.id), _labels(score, times))
        store.put(keys.poster(clip.id), JPEG)
    save_source(Source(video=video), store)
    save(store, keys.manifest(name), manifest)
    place.index.sync(store)
    return [clip.id for clip in footage.clips]


def _labels(score, times):
    return Labels(
        interaction=score,
        objects=dict.fromkeys(vocabulary.OBJECTS, 0.0) | {"cup": score},
        verbs=dict.fromkeys(vocabulary.VERBS, 0.0) | {"hold": score},
        scene={"kitchen": score, "bedroom": 1 - score},
        view="third_person",
        hand_states=[
            HandState(time_us=time, state="no_person", confidence=score / (1 + at))
            for at, time in enumerate(times)
        ],
        models={"objects": "shipped"},
    )


def app_of(place):
    site = Site(place.store, place.index, place.catalog, place.search(), place.settings)
    return create_app(site)


def client_of(place):
    return TestClient(app_of(place), base_url="http://localhost")


@contextmanager
def served(place):
    server = uvicorn.Server(uvicorn.Config(app_of(place), log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        wait_for(lambda: server.started)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


class Person:
    def __init__(self, client, name, task="interaction", **asking):
        self.client, self.asking = client, asking
        self.who = {"annotator": name, "task": task}

    def post(self, path, body, expect=200):
        response = self.client.post(f"/review/{path}", json=body)
        assert response.status_code == expect, response.text
        return response.json()

    def next(self, count=5, **more):
        return self.post("queue", {**self.who, **self.asking, "count": count, **more})["items"]

    def ids(self, count=50, **more):
        return [item["clip_id"] for item in self.next(count, **more)]

    def answer(self, item, *labels, expect=200, **more):
        """Of an item or a clip's id. Returns what undoes it."""
        item = item if isinstance(item, dict) else {"clip_id": item}
        about = {name: item[name] for name in ("clip_id", "frame_us", "sampled") if name in item}
        body = {"id": uuid.uuid4().hex, **self.who, **about, "labels": labels, **more}
        self.reply = self.post("answers", body, expect)
        return {"id": body["id"], "video_id": item["clip_id"].rpartition("_")[0]}

    def work(self, labels_for, most=1000):
        done = []
        while len(done) < most and (items := self.next(1)):
            self.answer(items[0], *labels_for(items[0]["clip_id"]))
            done += items
        return done

    def progress(self):
        return self.client.get("/review/progress.json").json()
