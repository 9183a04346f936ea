import numpy as np
import onnx
import pytest
import torch
from onnx import helper
from safetensors.numpy import load_file

from vlogmine_classifier.devices import open_session
from vlogmine_classifier.encoder import batches
from vlogmine_classifier.encoder.build import build_encoder
from vlogmine_classifier.encoder.dense import quantise
from vlogmine_classifier.encoder.session import Encoder
from vlogmine_classifier.encoder.variants import model_path
from vlogmine_classifier.loading import load_models
from vlogmine_core import shipped
from vlogmine_core.features import PATCH_SOURCE, encoder_input
from vlogmine_core.settings import ClassifierSettings
from vlogmine_trainer.fitting.published import pixel_values, published_encoder


def cosine(a, b):
    a, b = np.ravel(a).astype(float), np.ravel(b).astype(float)
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def same(a, b):
    return np.array_equal(a.pooled, b.pooled) and np.array_equal(a.patches, b.patches)


@pytest.fixture(scope="module")
def published(frames):
    """Each frame's pooled vector and patch grid, by transformers."""
    encoder, calibration, tokens = published_encoder(), load_file(shipped.CALIBRATION), []
    encoder.get_submodule(PATCH_SOURCE).register_forward_hook(lambda *seen: tokens.append(seen[2]))
    with torch.no_grad():
        pooled = encoder(torch.cat([*map(pixel_values, frames)])).pooler_output.numpy()
    patches = tokens[0].numpy() @ calibration["patches.weight"] + calibration["patches.bias"]
    return list(zip(pooled, patches, strict=True))


@pytest.fixture(scope="module")
def fp16(tmp_path_factory):
    """The build that a GPU runs."""
    model = model_path(tmp_path_factory.mktemp("cache"), "fp16")
    build_encoder(model, "fp16", print)
    yield model
    model.with_suffix(".weights").unlink()


@pytest.fixture(scope="module")
def int8(cpu_models, frames):
    return cpu_models.encode(frames)


def test_the_int8_form_matches_transformers(int8, published):
    for ours, (pooled, patches) in zip(int8, published, strict=True):
        assert cosine(ours.pooled, pooled) > 0.99
        assert cosine(ours.patches, patches) > 0.97


def node_by_node(model, pictures):
    """Run whole, the CPU would keep fp32 between the nodes for which it has no fp16 kernel."""
    whole = onnx.load(model)
    constants = {tensor.name: tensor for tensor in whole.graph.initializer}
    values = {"picture": pictures}
    for node in whole.graph.node:
        feed = {name: values[name] for name in node.input if name in values}
        sources = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in feed.items()
        ]
        names = [name for name in node.output if name]
        own = [constants[name] for name in node.input if name in constants]
        results = map(helper.make_empty_tensor_value_info, names)
        graph = helper.make_graph([node], "one", sources, list(results), own)
        one = helper.make_model(graph, opset_imports=whole.opset_import, ir_version=9)
        session = open_session(one.SerializeToString(), "cpu", 1, optimise=False)
        values.update(zip(names, session.run(None, feed), strict=True))
    return values


def test_the_fp16_form_matches_transformers_with_room_to_spare(fp16, frames, published):
    values = node_by_node(fp16, encoder_input(frames[0])[None])
    pooled, patches = published[0]
    assert cosine(values["pooled"], pooled) > 0.9999
    assert cosine(values["patches"], patches) > 0.9999
    inner = [x for name, x in values.items() if name.startswith(("MatMul", "Skip", "Attention"))]
    assert all(x.dtype == np.float16 for x in inner)
    assert max(np.abs(x.astype(np.float32)).max() for x in inner) < np.finfo(np.float16).max / 10


def test_the_fp16_form_passes_its_known_answer_and_fills_up_a_batch(
    fp16, frames, published, monkeypatch
):
    monkeypatch.setattr(batches, "SIZES", (2,))
    encoder = Encoder(fp16, "cpu", threads=2)
    [features] = encoder.encode(frames[:1])
    assert cosine(features.pooled, published[0][0]) > 0.9999


def test_a_result_does_not_depend_on_its_batch(cpu_models, frames, int8):
    assert same(cpu_models.encode(frames[2:3])[0], int8[2])
    for head in cpu_models.classes:
        assert (cpu_models.predict(head, int8[2:3]) == cpu_models.predict(head, int8)[2]).all()


@pytest.mark.parametrize("threads", [2, 5, 16])
def test_a_result_does_not_depend_on_the_thread_count(frames, int8, threads):
    models = load_models(ClassifierSettings(device="cpu"), threads)
    assert all(map(same, models.encode(frames[:2]), int8))


def test_no_pair_of_quantised_weights_can_saturate():
    weight = np.random.default_rng(0).normal(size=(768, 64)).astype(np.float32)
    whole, step = quantise(weight)
    assert np.abs(whole[0::2].astype(int) + whole[1::2]).max() * 255 < 2**15
    assert (np.abs(whole * step - weight) <= 0.501 * step).all()
