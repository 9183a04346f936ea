import json
import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pytest

from tests.classifier.serving.probes import HEADS, example, metric, refusal
from tests.videos import backdrop
from vlogmine_core import inference_pb2 as api
from vlogmine_core.errors import InputError
from vlogmine_core.inference_pb2_grpc import InferenceStub
from vlogmine_core.stored_pb2 import EncodedFrame, Sample
from vlogmine_core.video.samples import sample_picture


def encoded(picture, suffix=".png"):
    return cv2.imencode(suffix, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes()


def png_claiming(width, height):
    """A tiny picture under a header that states another size."""
    png = encoded(np.zeros((8, 8, 3), np.uint8))
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


def test_labels_equal_those_of_the_label_command(client, media, tmp_path):
    command = [sys.executable, "-m", "vlogmine", "label", "--json", "--workspace", tmp_path]
    printed = subprocess.check_output([*command, media / "photo.jpg", media / "clip.mp4"])
    served = [client.label_image(media / "photo.jpg"), client.label_clip(media / "clip.mp4")]
    for line, labels in zip(printed.splitlines(), served, strict=True):
        record = json.loads(line)
        assert labels == {
            name: record[name] for name in record.keys() - {"source", "format_version"}
        }
        assert labels["models"].items() <= dict(client.list_models().models).items()


def test_the_dense_pass_and_anticipation_are_given_on_request(client, media):
    plain = client.label_clip(media / "clip.mp4")
    assert plain["tracks"] is None and "future_hands" not in plain["models"]
    assert client.label_clip(media / "clip.mp4", dense=True)["tracks"] is not None
    for labels in (
        client.label_clip(media / "clip.mp4", anticipate=True),
        client.label_image(media / "photo.jpg", anticipate=True),
    ):
        maps = labels["hand_states"][0]["future"]["hands"]
        assert np.shape([each["map"] for each in maps]) == (7, 14, 14)


def test_the_manuals_example_runs_without_the_heavy_libraries(serving, media):
    code = example("import Client", serving.address)
    assert len(code.splitlines()) <= 10
    heavy = {"torch", "onnxruntime", "cv2", "av", "vlogmine_core.open_inference_pb2"}
    code += f"import sys; assert not {heavy} & sys.modules.keys()"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=media, text=True)
    assert len(printed.splitlines()) == 4


def test_embeddings_are_the_encoders_in_the_order_asked(client, local_models):
    pictures = [backdrop(seed) for seed in range(3)]
    embeddings = client.embed_images([encoded(picture) for picture in pictures])
    frames = local_models.encode([sample_picture(0, picture) for picture in pictures])
    assert np.array_equal(embeddings.vectors, [frame.pooled for frame in frames])
    assert embeddings.models == {"encoder": local_models.versions["encoder"]}


def test_texts_find_their_images(client):
    colours = {"red": (220, 20, 20), "green": (20, 200, 20), "blue": (20, 20, 220)}
    images = [encoded(np.full((64, 64, 3), colour, np.uint8)) for colour in colours.values()]
    texts = client.embed_texts([f"a plain {name} background" for name in colours])
    likeness = client.embed_images(images).vectors @ texts.vectors.T
    assert likeness.argmax(axis=1).tolist() == [0, 1, 2]
    assert list(texts.models) == ["text_encoder"]


@pytest.mark.parametrize("suffix", [".webp", ".bmp", ".tiff"])
def test_other_image_formats(client, suffix):
    assert client.embed_images([encoded(backdrop(0), suffix)]).vectors.shape == (1, 768)


def test_thumbnails_lose_their_bars(client):
    picture = backdrop(4)
    boxed = np.pad(picture, ((30, 30), (0, 0), (0, 0)))
    scored = client.score_thumbnails([encoded(picture), encoded(boxed), encoded(backdrop(5))])
    assert scored.interaction[0] == scored.interaction[1] != scored.interaction[2]
    assert 0 < scored.score < 1
    assert set(scored.models) == {"encoder", "interaction", "thumbnails"}


def test_the_list_of_models(client, local_models):
    listed = client.list_models()
    assert {head.name: tuple(head.classes) for head in listed.heads} == HEADS
    assert set(listed.models) == {"encoder", "text_encoder", *HEADS}
    assert listed.device == local_models.device


@pytest.mark.parametrize(
    ("method", "argument", "cause"),
    [
        ("label_image", b"", "empty"),
        ("label_image", b"<html>Not found</html>", "not a JPEG"),
        ("label_image", encoded(backdrop(0))[:200], "damaged"),
        ("label_image", png_claiming(8000, 6000), "8000x6000 is past the limit of 36 megapixels"),
        ("label_image", png_claiming(90_000, 90_000), "limits.max_megapixels"),
        ("label_image", "missing.jpg", "missing.jpg cannot be read"),
        ("embed_images", [], "1 to 64 images, not 0"),
        ("embed_images", [b"x"] * 65, "1 to 64 images, not 65"),
        ("score_thumbnails", [encoded(backdrop(0)), b"x"], "image 1: not a JPEG"),
        ("embed_texts", ["a cup", " "], "text 1: it is empty"),
        ("embed_texts", ["caf\udce9"], "not valid Unicode"),
        ("embed_texts", ["a" * 2001], "longer than 2000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_with_its_cause(client, method, argument, cause):
    with pytest.raises(InputError, match=cause):
        getattr(client, method)(argument)


def test_an_oversized_message_is_bad_input_and_no_outage(client):
    with pytest.raises(InputError, match=r"17\.0 MB is past the limit of 16 MB"):
        client.label_image(bytes(17_000_000))
    with pytest.raises(InputError, match="larger than max"):
        client.label_image(bytes(65_000_000))


def test_one_text_in_place_of_a_list(client):
    with pytest.raises(TypeError):
        client.embed_texts("a cup")


def test_bad_requests_to_the_stages_calls(serving, channel):
    connected = channel(serving.address)
    stub = InferenceStub(connected)
    bomb = Sample(jpeg=png_claiming(8000, 6000))
    for call, request, cause in [
        (stub.Encode, api.EncodeRequest(samples=[bomb]), "megapixels"),
        (stub.Predict, api.PredictRequest(head="x" * 20_000), "the heads are thumbnails"),
        (
            stub.Predict,
            api.PredictRequest(head="view", frames=[EncodedFrame()]),
            "not the features",
        ),
        (connected.unary_unary("/vlogmine.v1.Inference/LabelImage"), b"\xff", "not a request"),
    ]:
        code, details = refusal(call, request)
        assert code == "INVALID_ARGUMENT"
        assert cause in details


def test_metrics(client, samples, local_models):
    def read():
        return np.array(
            [
                metric("grpc_requests_total", method="EmbedImages", code="OK"),
                metric("grpc_requests_total", method="EmbedImages", code="INVALID_ARGUMENT"),
                metric("inference_queue_seconds_count", queue="encoder"),
                metric("inference_batch_size_sum", queue="encoder"),
            ]
        )

    before = read()
    client.embed_images([samples[0].jpeg, samples[1].jpeg])
    with pytest.raises(InputError):
        client.embed_images([b"x"])
    assert (read() - before).tolist() == [1, 1, 2, 2]
    assert metric("inference_compute_seconds_sum", queue="encoder") > 0
    assert metric("inference_device_info", device=local_models.device) == 1
    assert metric("inference_model_info", model="view", version=local_models.versions["view"]) == 1
