from dataclasses import replace

import numpy as np
import pytest
import torch

from vlogmine_core import shipped, vocabulary
from vlogmine_core.answers.tasks import HEADS, TASKS
from vlogmine_core.features import PATCH_SHAPE, POOLED_WIDTH, FrameFeatures
from vlogmine_core.learning_pb2 import CustomClass
from vlogmine_core.video.motion import MOTION_SHAPE
from vlogmine_trainer.fitting import export as exporting
from vlogmine_trainer.fitting.descent import predict
from vlogmine_trainer.fitting.export import export, run, starting_point
from vlogmine_trainer.fitting.prompts import Prompts, blank
from vlogmine_trainer.fitting.table import Table
from vlogmine_trainer.heads import KINDS
from vlogmine_trainer.heads.adapted import Adapted
from vlogmine_trainer.training.challengers import adapt, candidates

SIGNS = np.arange(120) % 2


@pytest.fixture(autouse=True)
def short_fits(monkeypatch):
    monkeypatch.setattr(Adapted, "steps", 60)


def frames(seed, stream="pooled"):
    """Noise, in which one stream alone tells the odd frames from the even ones."""
    rng = np.random.default_rng(seed)
    made = []
    for sign in SIGNS:
        pooled, patches = rng.normal(0, 0.01, POOLED_WIDTH), rng.normal(0, 0.5, PATCH_SHAPE)
        motion = np.zeros(MOTION_SHAPE, "<f2")
        row, column = rng.integers(11, size=2)
        if stream == "pooled":
            pooled[:50] += 0.03 * sign
        elif stream == "patches":
            patches[row, column] += 2.5 * sign
        else:
            motion[row : row + 3, column : column + 3, 1] = 0.3 if sign else -0.3
        made.append(FrameFeatures.compress(pooled, patches, motion.tobytes()))
    return made


def table(name, stream="pooled"):
    """The first class is true of the even frames, and the second of the odd ones."""
    targets = torch.eye(len(TASKS[name].classes))[SIGNS]
    return Table(frames(0, stream), targets, torch.ones(len(SIGNS)))


def accuracy(head, stream):
    return np.mean(predict(head, frames(1, stream))[:, :2].argmax(axis=1) == SIGNS)


def test_every_task_has_a_head():
    assert list(KINDS) == list(HEADS)


def test_the_prompts_reach_every_class():
    activities = Prompts(blank).activities
    assert {verb for each in activities for verb in each.verbs} == set(vocabulary.VERBS)
    assert {name for each in activities for name in each.objects} == set(vocabulary.OBJECTS)


@pytest.mark.parametrize("name", [name for name in HEADS if shipped.head_file(name).exists()])
def test_a_shipped_head_comes_back_into_pytorch(name):
    tried = frames(0, "motion")[:4]
    expected = run(shipped.head_file(name).read_bytes(), tried)
    np.testing.assert_allclose(predict(starting_point(name), tried), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "stream"),
    [("present_objects", "pooled"), ("body_parts", "patches"), ("verbs", "motion")],
)
def test_a_head_learns_from_its_stream_and_exports(name, stream):
    head = adapt(starting_point(name), table(name, stream))
    assert accuracy(head, stream) > 0.9
    tried = frames(1, stream)[:3]
    np.testing.assert_allclose(run(export(head, tried), tried), predict(head, tried), atol=1e-4)


def test_an_export_that_differs_is_refused(monkeypatch):
    monkeypatch.setattr(exporting, "predict", lambda *given: predict(*given) + 0.01)
    with pytest.raises(ValueError, match="away from PyTorch"):
        export(starting_point("distance"), frames(0)[:2])


def test_a_class_with_too_few_labels_keeps_its_prompt():
    few = table("objects")
    few.targets[:2, 2] = 1
    few.targets[:, 3] = torch.nan
    before = predict(starting_point("objects"), frames(1))
    after = predict(adapt(starting_point("objects"), few), frames(1))
    assert (before[:, 2:] == after[:, 2:]).all() and (before[:, :2] != after[:, :2]).all()


def test_the_frozen_head_is_asked_once_about_each_frame():
    base, asked = starting_point("hand_states"), []
    base.reader.register_forward_hook(lambda _, given, __: asked.append(len(given[0])))
    few = replace(table("hand_states"), weights=torch.full((len(SIGNS),), 0.5))
    assert accuracy(head := adapt(base, few), "pooled") > 0.9 and head.reader is None
    assert sum(asked) == 2 * len(SIGNS)  # and once about those that measured it


@pytest.mark.parametrize("name", [name for name, task in TASKS.items() if task.extensible])
def test_an_added_class_answers_to_its_prompt(name):
    vector = np.eye(POOLED_WIDTH)[0]
    head = starting_point(name, [CustomClass(head=name, name="mine", vectors=vector)])
    tried = [FrameFeatures.compress(sign * vector, np.zeros(PATCH_SHAPE)) for sign in (0.3, -0.3)]
    like, unlike = predict(head, tried)[:, len(TASKS[name].classes)]
    assert like > 0.3 and unlike < 0.05


def test_verbs_try_both_losses_and_hand_states_pseudo_labels():
    verbs = candidates(starting_point("verbs"), table("verbs"), lambda _: [])
    assert {way: accuracy(head, "pooled") > 0.9 for way, (head, _) in verbs.items()} == {
        "cross_entropy": True,
        "euclidean": True,
    }
    states = candidates(starting_point("hand_states"), table("hand_states"), lambda _: frames(2))
    head, count = states["pseudo_labels"]
    assert count > 60 and accuracy(head, "pooled") > 0.9
