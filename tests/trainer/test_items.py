from types import SimpleNamespace

import numpy as np
import pytest

from vlogmine_core.answers.annotations import add_annotations
from vlogmine_core.answers.tasks import TASKS
from vlogmine_core.events_pb2 import Clip, Footage, Media, Segment, Video
from vlogmine_core.features import FrameFeatures
from vlogmine_core.identity import clip_id, split_of
from vlogmine_core.learning_pb2 import Annotation, Box
from vlogmine_core.settings import Settings
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import save
from vlogmine_core.storage.workspace import Workspace
from vlogmine_core.stored_pb2 import Features, Manifest, Samples
from vlogmine_core.video.samples import sample_picture
from vlogmine_trainer.labels.items import items_of
from vlogmine_trainer.training.judging import truth_of


def test_boxes_on_footage_whose_bars_were_not_noted_are_learnt_between_the_bars(tmp_path):
    workspace, settings = Workspace(tmp_path), Settings()
    workspace.create(settings.store)
    store, video = workspace.open_store(settings.store), Video(id="a" * 16, uploader="u")
    clip = Clip(id=clip_id(video.id, 0, 1_000_000), segment=Segment(end_us=1_000_000))
    footage = Footage(media=Media(width=160, height=90), clips=[clip])
    sample = sample_picture(500_000, np.full((90, 80, 3), 99, np.uint8))
    sample.ClearField("bars")
    frames = [FrameFeatures.blank().pack(500_000)]
    save(store, keys.manifest(video.id), Manifest(video=video, footage=footage))
    save(store, keys.samples(clip.id), Samples(samples=[sample]))
    save(store, keys.features(clip.id), Features(encoder_variant="v", frames=frames))
    box = Box(left=0.25, top=0.5, right=0.5, bottom=1)
    answer = Annotation(start_us=500_000, end_us=500_000, task="hands", boxes=[box])
    add_annotations(store, video.id, "u", "boxes.csv", [answer])

    items = items_of(store, SimpleNamespace(encoder_variant="v"), ["hands"], [split_of("u")])
    [truth] = truth_of(items["hands"], TASKS["hands"].classes)
    assert truth[:4] == pytest.approx([0, 0.5, 0.5, 1])
