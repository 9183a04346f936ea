"""On frames made up so that the future is known: a hand that moves as its flow says."""

import numpy as np
import torch
from torch import nn

from vlogmine_core.boxes import in_slots
from vlogmine_core.features import PATCH_SHAPE, POOLED_WIDTH, FrameFeatures
from vlogmine_core.stored_pb2 import Features
from vlogmine_core.vocabulary import HAND_STATES, MAP_OFFSETS
from vlogmine_trainer.fitting.descent import predict
from vlogmine_trainer.heads.future_hands import FutureHands
from vlogmine_trainer.labels.stretches import Stretch
from vlogmine_trainer.training.forecasting import Futures, forecaster

TIMES = [round((30 * second + n) * 1e6 / 30) for second in range(3) for n in (3, 9, 15, 17, 21, 27)]


class Written(nn.Module):
    """Stands for the head that reads the present: its answer is written in the pooled vector."""

    def logits(self, frames):
        return frames.pooled[:, :48]

    def probabilities(self, logits):
        return logits

    def predict(self, head, frames):
        return np.array([frame.pooled[: 48 if head == "hands" else 8] for frame in frames], "f4")


def stretch(seed, states=None):
    chance, speed = np.random.default_rng(seed), (-0.2, 0.2)[seed % 2]
    top, features = chance.uniform(0.1, 0.6), Features(sample_times_us=TIMES, key_times_us=TIMES)
    for time_us in TIMES:
        left, pooled = 0.4 + speed * (time_us / 1e6 - 1.5), np.zeros(POOLED_WIDTH)
        pooled[:48] = in_slots([(left, top, left + 0.2, top + 0.25, 1, 1)])
        motion = np.full((14, 14, 2), [speed, 0], np.float16).tobytes()
        features.frames.append(
            FrameFeatures.compress(pooled, np.zeros(PATCH_SHAPE), motion).pack(time_us)
        )
    return Stretch.of(f"u{seed}", features, states or {})


def test_the_dense_frames_teach_every_offset():
    assert all((stretch(0).ahead(frames) >= 0).any() for frames in MAP_OFFSETS)


def test_a_map_learns_where_a_hand_is_going_and_only_then_wins(monkeypatch):
    monkeypatch.setattr(FutureHands, "steps", 150)
    monkeypatch.setattr(FutureHands, "batch_size", 4)
    train, held = (
        Futures.of("future_hands", map(stretch, seeds), Written())
        for seeds in (range(10), range(10, 16))
    )
    assert not held.rule(held.unchanged(), None).won
    head = forecaster("future_hands")
    head.present = Written()
    predicted = predict(train.fit(head), held.frames)
    assert held.rule(predicted, None).won and not held.rule(predicted, predicted).won
    last = held.describe("1", predicted)["by_offset"][-1]
    assert last["frames"] == 32 and last["forecast"] > last["nothing_changes"] + 0.2


def test_annotators_states_are_the_truth_where_there_are_enough():
    said = dict.fromkeys((500_000, 1_500_000, 2_500_000), "two_hands_free")
    futures = Futures.of("future_states", (stretch(seed, said) for seed in range(10)), Written())
    right = torch.eye(8)[HAND_STATES.index("two_hands_free")].repeat(len(futures.frames), 4)
    rows = futures.describe("1", right.numpy())["by_offset"]
    assert [(row["frames"], row["items"]) for row in rows] == [
        (0, 30),
        (6, 30),
        (12, 30),
        (30, 20),
        (60, 10),
    ]
    assert all((row["forecast"], row["nothing_changes"]) == (1, 0) for row in rows[1:])
