import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from tests.videos import write_video
from vlogmine.commands.importing import import_
from vlogmine.commands.options import exit_statuses
from vlogmine_core import identity
from vlogmine_core.answers.annotations import batches_of
from vlogmine_core.answers.votes import verdicts
from vlogmine_core.events_pb2 import Clip, Segment, Video
from vlogmine_core.settings import load_settings
from vlogmine_core.storage import keys
from vlogmine_core.storage.ledger import save_source
from vlogmine_core.storage.store import load, save
from vlogmine_core.storage.workspace import Workspace
from vlogmine_core.stored_pb2 import Manifest, Sample, Samples, Source
from vlogmine_core.video.samples import picture_of

app = typer.Typer()
app.command()(exit_statuses()(import_))


def numbered(number):
    """A picture whose brightness tells its number."""
    return np.full((48, 64, 3), 30 + 4 * number, np.uint8)


@dataclass
class Desk:
    """A user's folder with a workspace in it."""

    folder: Path
    original: Path

    def __post_init__(self):
        self.root = self.folder / "workspace"
        workspace, settings = Workspace(self.root), load_settings(self.root)
        workspace.create(settings.store)
        self.store = workspace.open_store(settings.store)

    def path(self, name):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def write(self, name, text):
        self.path(name).write_text(text if isinstance(text, str) else json.dumps(text))
        return self.path(name)

    def video(self, name):
        """Five seconds at ten numbered frames a second. Each name gives another id."""
        with shutil.copy(self.original, self.path(name)).open("ab") as file:
            file.write((8 + len(name)).to_bytes(4) + b"free" + name.encode())
        return self.path(name)

    def image(self, name, number=0):
        cv2.imwrite(str(self.path(name)), numbered(number))
        return self.path(name)

    def mine(self, path, uploader="", url=None):
        """Stores what mining would: one clip, from 0.433333 s to 3 s."""
        video_id = identity.video_id(path)
        video = Video(id=video_id, url=url or path.as_uri(), uploader=uploader or video_id)
        segment = Segment(start_us=433_333, end_us=3_000_000, camera="moving")
        clip = Clip(id=identity.clip_id(video_id, 433_333, 3_000_000), segment=segment)
        clip.drop_reason = "moving_camera"
        samples = [Sample(time_us=time_us) for time_us in (500_000, 1_500_000, 2_500_000)]
        save(self.store, keys.samples(clip.id), Samples(samples=samples))
        self.store.put(keys.poster(clip.id), b"")
        self.store.put(keys.preview(clip.id), b"")
        manifest = Manifest(video=video)
        manifest.footage.clips.append(clip)
        manifest.footage.media.fps = 10
        manifest.footage.segmentation.duration_us = 5_000_000
        save(self.store, keys.manifest(video_id), manifest)
        save_source(Source(video=video), self.store)
        return clip.id

    def call(self, *arguments, expect=0):
        words = [*map(str, arguments), "--workspace", str(self.root)]
        done = CliRunner().invoke(app, words, catch_exceptions=False)
        assert done.exit_code == expect, done.output
        return done

    def run(self, *arguments, expect=0):
        return json.loads(self.call(*arguments, "--json", expect=expect).stdout)["files"][0]

    def faults(self, *arguments):
        return [(f["where"], f["cause"]) for f in self.run(*arguments, expect=1)["not_placed"]]

    def batches(self, path):
        return batches_of(self.store, identity.video_id(path) if isinstance(path, Path) else path)

    def values(self, path):
        """Each verdict's values, by its task and its range in seconds."""
        found = verdicts(self.batches(path))
        return {(v.task, v.start_us / 1e6, v.end_us / 1e6): dict(v.values) for v in found}

    def chosen(self, path):
        return {key: {n for n in found if found[n]} for key, found in self.values(path).items()}

    def frames(self, path, start, end):
        """The numbers of the frames that are stored for a range."""
        video_id = identity.video_id(path) if isinstance(path, Path) else path
        key = keys.example(video_id, round(start * 1e6), round(end * 1e6))
        samples = load(self.store, key, Samples).samples
        return [round((picture_of(sample).mean() - 30) / 4) for sample in samples]


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("original") / "a.mp4"
    return write_video(path, map(numbered, range(50)), fps=10, options={"crf": "1"})


@pytest.fixture
def desk(tmp_path, original, shared_worker):
    return Desk(tmp_path, original)
