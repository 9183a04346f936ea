import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from vlogmine_classifier import devices
from vlogmine_classifier.encoder import build
from vlogmine_classifier.encoder.graph import trial
from vlogmine_classifier.encoder.variants import model_path
from vlogmine_classifier.loading import LoadedHead, is_prepared, load_models, prepare
from vlogmine_core import shipped
from vlogmine_core.errors import SetupError
from vlogmine_core.features import FrameFeatures, load_features
from vlogmine_core.settings import ClassifierSettings
from vlogmine_core.storage.store import FolderStore, save
from vlogmine_core.stored_pb2 import Features


@pytest.fixture
def fresh(tmp_path):
    return ClassifierSettings(device="cpu", cache_dir=tmp_path)


@pytest.fixture
def cuda_listed_but_broken(monkeypatch):
    if not devices.cuda_fault():
        pytest.skip("CUDA works here")
    listed = [devices.CUDA, "CPUExecutionProvider"]
    monkeypatch.setattr(devices.onnxruntime, "get_available_providers", lambda: listed)
    devices.cuda_fault.cache_clear()
    yield
    devices.cuda_fault.cache_clear()


def test_a_killed_build_is_redone_once_by_two_callers(fresh, cpu_models, frames, monkeypatch):
    model = model_path(fresh.cache_dir, "int8")
    model.parent.mkdir(parents=True)
    model.with_suffix(".weights").write_bytes(b"half of the weights")
    assert not is_prepared(fresh)
    news = []
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: prepare(fresh, news.append), range(2)))
    assert sum(line.startswith("Building") for line in news) == 1

    monkeypatch.delattr(build, "build_encoder")
    [rebuilt], [usual] = load_models(fresh, 1).encode(frames[:1]), cpu_models.encode(frames[:1])
    assert np.array_equal(rebuilt.patches, usual.patches)


def test_a_failed_download_is_explained(fresh, monkeypatch):
    def offline(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.setattr(build, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(build, "hf_hub_download", offline)
    with pytest.raises(SetupError, match=r"cannot download .* no route"):
        prepare(fresh, print)
    assert not is_prepared(fresh)


def test_a_damaged_build_says_what_to_delete(fresh):
    model = model_path(fresh.cache_dir, "int8")
    model.parent.mkdir(parents=True)
    model.write_bytes(b"not a model")
    with pytest.raises(SetupError, match="delete"):
        load_models(fresh, 1)


def test_a_rebuilt_graph_keeps_the_variant_of_version_0_2(fresh):
    assert model_path(fresh.cache_dir, "int8").parent.name == "siglip2-b16-int8-2-6dd532e6"


@pytest.mark.parametrize("name", ["clip.features", "range.{}.features"])
@pytest.mark.parametrize(("form", "frames_read"), [("fp16", 1), ("int8", 0)])
def test_a_gpu_reads_the_features_that_it_stored_in_fp32(tmp_path, name, form, frames_read):
    store, earlier = FolderStore(tmp_path), "siglip2-b16-fp32-2-6dd532e6"
    stored = Features(encoder_variant=earlier, frames=[FrameFeatures.blank().pack()])
    save(store, name.format(earlier), stored)
    variant = model_path(tmp_path, form).parent.name
    assert len(load_features(store, name.format(variant), variant).frames) == frames_read


def test_a_damaged_shipped_head_is_not_a_videos_fault():
    head = LoadedHead("shipped-0", ["yes"], b"not a model")
    with pytest.raises(SetupError, match="damaged"):
        head.predict([FrameFeatures.blank()])


def test_asking_for_a_gpu_that_is_not_there_is_an_error():
    if not devices.cuda_fault():
        pytest.skip("CUDA works here")
    with pytest.raises(SetupError, match="cuda"):
        load_models(ClassifierSettings(device="cuda"), 1)


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_gpu_that_is_listed_but_does_not_load(cuda_listed_but_broken):
    assert devices.choose_device("auto") == "cpu"
    with pytest.raises(SetupError, match="CUDA does not load"):
        devices.choose_device("cuda")


def test_the_model_that_tries_the_gpu_is_valid():
    model, inputs = trial()
    [result] = devices.open_session(model, "cpu", 1).run(None, inputs)
    assert np.allclose(result.sum(axis=1), 1)


def test_the_gpu_agrees_with_the_cpu(cpu_models, frames):
    if fault := devices.cuda_fault():
        (pytest.fail if os.environ.get("VLOGMINE_TEST_GPU") else pytest.skip)(fault)
    gpu = load_models(ClassifierSettings(device="cuda"), 1)
    assert gpu.device == "cuda"
    for a, b in zip(gpu.encode(frames), cpu_models.encode(frames), strict=True):
        assert a.pooled.astype(float) @ b.pooled > 0.99


def test_running_the_models_needs_no_training_library(cpu_models):
    program = (
        "import sys, vlogmine_classifier.stages, vlogmine_classifier.loading as loading;"
        "loading.load_models(loading.ClassifierSettings(device='cpu'), 1);"
        "assert not {'torch', 'transformers', 'huggingface_hub', 'onnx'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_shipped_files_are_small_and_name_no_source_path():
    for path in [shipped.CALIBRATION, *shipped.HEADS.iterdir()]:
        assert path.stat().st_size < 3e6
        assert b"vlogmine_trainer" not in path.read_bytes()
