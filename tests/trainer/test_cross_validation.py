import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from tests.videos import backdrop
from vlogmine.rebuild import classify
from vlogmine_classifier.loading import load_models
from vlogmine_core.answers.tasks import TASKS
from vlogmine_core.settings import ClassifierSettings
from vlogmine_core.storage.store import FolderStore
from vlogmine_core.video.samples import picture_of, sample_picture
from vlogmine_segmenter.stage import clip_of
from vlogmine_trainer.defaults import folds
from vlogmine_trainer.defaults.augmentation import altered, closer
from vlogmine_trainer.defaults.cache import CachedEncoder, cached_samples
from vlogmine_trainer.defaults.cross_validation import CrossValidation
from vlogmine_trainer.defaults.examples import (
    Example,
    Hand,
    listed_files,
    read_records,
    vlog_examples,
)

VIDEO = "v74.mp4"  # the shortest


@pytest.fixture(scope="module")
def models():
    return load_models(ClassifierSettings(device="cpu"), threads=1)


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return FolderStore(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def vlogs(shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vlogs")
    [video] = [v for v in read_records(shared_data / "vlogs/labels.jsonl") if v["file"] == VIDEO]
    (folder / "labels.jsonl").write_text(json.dumps(video))
    (folder / VIDEO).symlink_to(shared_data / "vlogs" / VIDEO)
    return folder


def example(index):
    return Example(
        sample_picture(0, backdrop(index)),
        "clips",
        f"g{index % 7}",
        str(index),
        {"view": ()},
        (Hand(0.25, 0.5, True),),
    )


def test_no_group_is_judged_by_heads_that_saw_it(monkeypatch):
    monkeypatch.setattr(folds, "fit_head", lambda name, seen, prompts: {e.group for e in seen})
    originals = [example(index) for index in range(14)]
    encoded = dict.fromkeys([*originals, *map(altered, originals)])
    assigned = folds.assign_folds(encoded)
    assert len(assigned) == 7
    for group, fold in assigned.items():
        seen = folds.fit_without(fold, assigned, encoded, None)["view"]
        assert group not in seen and len(seen) >= 5


def test_a_hand_moves_with_its_altered_picture():
    picture = np.full((180, 320, 3), 60, np.uint8)
    picture[80:100, 70:90] = 255
    changed = altered(replace(example(0), sample=sample_picture(0, picture)))
    [(x, y, *_)], seen = changed.hands, picture_of(changed.sample).mean(axis=2)
    assert seen[round(y * seen.shape[0]), round(x * seen.shape[1])] > 1.5 * np.median(seen)


@pytest.mark.parametrize("seed", range(5))
def test_a_box_follows_its_hand_into_a_closer_view(seed):
    picture = np.full((180, 320, 3), 60, np.uint8)
    picture[72:108, 128:192] = 255
    hands = (Hand.within((0.4, 0.4, 0.6, 0.6)),)
    changed = closer(replace(example(0), sample=sample_picture(0, picture), hands=hands), seed)
    bright = picture_of(changed.sample).mean(axis=2) > 160
    rows, columns = np.nonzero(bright)
    seen = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
    assert seen / (bright.shape[::-1] * 2) == pytest.approx(changed.hands[0].box, abs=0.02)


def test_the_listed_frames_use_the_vocabulary():
    for _, row in listed_files():
        for task in ("objects", "verbs", "scene", "view", "distance"):
            assert set(row[task].split("|")) <= {*TASKS[task].classes, "", "none"}


def test_a_frame_is_always_altered_alike():
    assert altered(example(0)).sample == altered(example(0)).sample != example(0).sample


def test_cached_features_are_not_encoded_again(cache, models):
    samples = [example(0).sample]
    [first] = CachedEncoder(cache, models.encode, models.encoder_variant).encode(samples)
    [again] = CachedEncoder(cache, None, models.encoder_variant).encode(samples)
    assert (first.patches == again.patches).all() and (first.pooled == again.pooled).all()


def test_each_labelled_hand_state_reaches_a_frame(vlogs, cache):
    [video] = read_records(vlogs / "labels.jsonl")
    examples = vlog_examples(vlogs, partial(cached_samples, cache))
    states = [state for each in examples for state in each.answers.get("hand_states", ())]
    assert states == [label["state"] for label in video["hand_states"]]


def test_records_come_from_the_stages(vlogs, cache, models):
    [video] = read_records(vlogs / "labels.jsonl")
    rest = {"graphic": None, "camera_motion": 0.0, "sped_up": False}
    segments = [
        {"start_seconds": start, "end_seconds": end, "camera": camera, **rest}
        for start, end, camera in [(0, 1, "static"), (1, 4, "static"), (4, 6, "moving")]
    ]
    validation = CrossValidation(
        {video["group"]: models}, partial(cached_samples, cache), clip_of, classify
    )
    static, moving = validation.vlog_records(vlogs, [{"source": VIDEO, "segments": segments}])
    assert static["kept"] == (static["interaction"] >= 0.5)
    assert len(static["hand_states"]) == 3
    assert moving["drop_reason"] == "moving_camera" and len(moving["objects"]) == 30
