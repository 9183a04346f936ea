import numpy as np
import pytest
import torch

from vlogmine_classifier.encoder.build import build_encoder
from vlogmine_classifier.encoder.dense import quantise
from vlogmine_classifier.encoder.session import Encoder
from vlogmine_classifier.encoder.variants import model_path
from vlogmine_classifier.loading import load_models
from vlogmine_core.settings import ClassifierSettings
from vlogmine_trainer.fitting.published import pixel_values, published_encoder


def cosine(a, b):
    a, b = np.ravel(a).astype(float), np.ravel(b).astype(float)
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def same(a, b):
    return np.array_equal(a.pooled, b.pooled) and np.array_equal(a.patches, b.patches)


@pytest.fixture(scope="module")
def published(frames):
    encoder = published_encoder()
    with torch.no_grad():
        return [encoder(pixel_values(frame)).pooler_output.numpy() for frame in frames]


@pytest.fixture(scope="module")
def int8(cpu_models, frames):
    return cpu_models.encode(frames)


@pytest.fixture(scope="module")
def fp32(frames, tmp_path_factory):
    """The form that a GPU runs, here on the CPU."""
    model = model_path(tmp_path_factory.mktemp("cache"), "fp32")
    build_encoder(model, "fp32", print)
    encoder = Encoder(model, "cpu", threads=2)
    features = encoder.encode(frames)
    assert same(encoder.encode(frames[2:3])[0], features[2])  # whatever else is in its batch
    model.with_suffix(".weights").unlink()
    return features


@pytest.mark.parametrize(("form", "least"), [("fp32", 0.9999), ("int8", 0.99)])
def test_the_pooled_vector_matches_transformers(request, published, form, least):
    for ours, theirs in zip(request.getfixturevalue(form), published, strict=True):
        assert cosine(ours.pooled, theirs) > least


def test_both_forms_give_like_patch_grids(int8, fp32):
    assert min(cosine(a.patches, b.patches) for a, b in zip(int8, fp32, strict=True)) > 0.95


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
