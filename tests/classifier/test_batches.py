"""A tiny model in the encoder's place, into which each test puts a fault of a GPU."""

from io import BytesIO

import numpy as np
import pytest
from onnx import TensorProto, helper

from vlogmine_classifier.devices import open_session
from vlogmine_classifier.encoder.batches import SIZES, Batches
from vlogmine_classifier.encoder.graph import Graph
from vlogmine_classifier.encoder.known_answer import KnownAnswer
from vlogmine_core.errors import SetupError


def session_with(fault):
    graph = Graph(BytesIO())
    op = graph.op
    corner = op("Slice", "picture", np.array([0, 0]), np.array([2, 2]), np.array([1, 2]))
    x = op("Flatten", op("Cast", corner, to=TensorProto.FLOAT))
    source = helper.make_tensor_value_info("picture", TensorProto.UINT8, ["n", 224, 224, 3])
    model = graph.model({"pooled": x, "patches": fault(op, x)}, source)
    return open_session(model.SerializeToString(), "cpu", 1)


def sound(op, x):
    return x


def batches_with(fault):
    return Batches(session_with(fault), "cpu", KnownAnswer.of(session_with(sound)))


def places(op, x):
    """1 for the first row, and so on."""
    return op("CumSum", op("Pow", x, np.array(0.0)), np.array(0))


def rounded_otherwise_in_small_batches(op, x):
    size = op("Min", op("ReduceMax", places(op, x)), np.array(16.0))
    return op("Add", x, op("Mul", size, np.array(0.001)))


def rounded_otherwise_past_the_fourth_place(op, x):
    return op("Add", x, op("Mul", op("Max", places(op, x), np.array(4.0)), np.array(0.001)))


def test_each_picture_gets_its_own_answer_in_a_batch_of_any_size():
    batches = batches_with(sound)
    pictures = np.random.default_rng(0).integers(0, 256, (32, 224, 224, 3), np.uint8)
    parts = [pictures[:count] for count in (32, 1, 3, 17)] + [pictures[5:8]]
    for part, (pooled, _) in zip(parts, list(map(batches.run, parts)), strict=True):
        assert np.array_equal(pooled, part[:, :2, :2].reshape(len(part), -1))


@pytest.mark.parametrize(
    ("fault", "sizes"),
    [
        (sound, list(SIZES)),
        (rounded_otherwise_in_small_batches, [16, 32]),
        (rounded_otherwise_past_the_fourth_place, [1, 4]),
    ],
)
def test_only_sizes_that_agree_to_the_last_bit_are_used(fault, sizes):
    assert batches_with(fault).sizes == sizes


@pytest.mark.parametrize(
    "fault",
    [
        lambda op, x: op("Mul", x, np.array(1.1)),
        lambda op, x: op("Mul", x, np.array(np.nan)),
        lambda op, x: op("Mul", x, op("Cast", op("Less", places(op, x), np.array(32.0)), to=1)),
    ],
    ids=["too large", "not a number", "the last place is empty"],
)
def test_a_wrong_answer_is_refused_at_the_start(fault):
    with pytest.raises(SetupError, match=r"wrong result.*--device cpu"):
        batches_with(fault)


def test_an_overflow_on_a_later_picture_is_an_error():
    batches = batches_with(
        lambda op, x: op("Add", x, op("Reciprocal", op("ReduceMax", x, axes=[1])))
    )
    with pytest.raises(SetupError, match="not a number"):
        batches.run(np.zeros((1, 224, 224, 3), np.uint8))
