import json
import shutil
import uuid
from dataclasses import dataclass
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.catalog.exporting.numbered import write_numbered
from vlogmine.commands import app
from vlogmine.dataset.export import export
from vlogmine_core import identity, vocabulary
from vlogmine_core.answers.annotations import add_annotations, add_review
from vlogmine_core.events_pb2 import Clip, Segment, Video
from vlogmine_core.learning_pb2 import Annotation
from vlogmine_core.review_pb2 import Review
from vlogmine_core.settings import load_settings
from vlogmine_core.storage import keys
from vlogmine_core.storage.ledger import save_source
from vlogmine_core.storage.store import save
from vlogmine_core.storage.workspace import Workspace
from vlogmine_core.stored_pb2 import HandState, Labels, Manifest, Source

FRAME_US = 40_000
SPANS = ((3, 60), (60, 115))  # of frames


def usual_labels(start_us):
    return Labels(
        objects={name: 0.9 if name == "cup" else 0.1 for name in vocabulary.OBJECTS},
        verbs={name: 0.8 if name == "pour" else 0.0 for name in vocabulary.VERBS},
        scene={name: float(name == "kitchen") for name in vocabulary.SCENES},
        hand_states=[HandState(time_us=start_us + 12 * FRAME_US, state="one_hand_touching")],
        models={"objects": "7", "encoder": "e1"},
    )


@dataclass
class Desk:
    """A folder with a workspace, whose store holds what mining would have put there."""

    folder: Path
    original: Path

    def __post_init__(self):
        self.root, self.out = self.folder / "workspace", self.folder / "out"
        workspace = Workspace(self.root)
        workspace.create(load_settings(self.root).store)
        self.store = workspace.folder

    def mine(self, name, spans=SPANS, labels=usual_labels, kept=True, copy_of="", **about):
        """Each name gives another video. Returns its clips' ids."""
        path = self.folder / name
        with shutil.copy(self.original, path).open("ab") as file:
            file.write((8 + len(name)).to_bytes(4) + b"free" + name.encode())
        video = Video(
            id=identity.video_id(path), **{"url": path.as_uri(), "uploader": "ann"} | about
        )
        manifest = Manifest(video=video, duplicate_of=copy_of)
        manifest.footage.media.fps = 25
        manifest.footage.segmentation.duration_us = 120 * FRAME_US
        for first, stop in spans:
            segment = Segment(start_us=first * FRAME_US, end_us=stop * FRAME_US, camera="static")
            clip_id = identity.clip_id(video.id, segment.start_us, segment.end_us)
            clip = Clip(id=clip_id, segment=segment, kept=kept, labelled=bool(labels))
            clip.drop_reason = "" if kept else "moving_camera"
            manifest.footage.clips.append(clip)
            if labels:
                save(self.store, keys.labels(clip_id), labels(segment.start_us))
        if video.object_key:
            self.store.put_file(video.object_key, path)
        status = path.stat()
        source = Source(video=video, size_bytes=status.st_size, modified_ns=status.st_mtime_ns)
        save_source(source, self.store)
        save(self.store, keys.manifest(video.id), manifest)
        return [clip.id for clip in manifest.footage.clips]

    def answer(self, clip_id, task, labels, asked):
        video_id, start_us, end_us = identity.clip_span(clip_id)
        said = Annotation(start_us=start_us, end_us=end_us, task=task, labels=labels, asked=asked)
        add_annotations(self.store, video_id, "ann", "answers.csv", [said])

    def flag(self, clip_id):
        video_id, start_us, end_us = identity.clip_span(clip_id)
        at = Annotation(start_us=start_us, end_us=end_us)
        review = Review(video_id=video_id, id=uuid.uuid4().hex, annotation=at, purpose=Review.FLAG)
        add_review(self.store, review)

    def export(self, format, to=None, **options):
        return export(to or self.out, self.root, format=format, workers=1, **options)

    def ids(self, **options):
        self.export("jsonl", self.folder / "ids.jsonl", **options)
        return [record["clip_id"] for record in records_in(self.folder / "ids.jsonl")]

    def call(self, *arguments, expect=0):
        words = [*map(str, arguments), "--workspace", str(self.root)]
        done = CliRunner().invoke(app, words, catch_exceptions=False)
        assert done.exit_code == expect, done.output
        return done


def records_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def frames_of(clip_id):
    _, start_us, end_us = identity.clip_span(clip_id)
    return list(range(start_us // FRAME_US, end_us // FRAME_US))


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    return write_numbered(tmp_path_factory.mktemp("original") / "a.mp4", fps=25)


@pytest.fixture
def desk(tmp_path, original, shared_worker):
    return Desk(tmp_path, original)
