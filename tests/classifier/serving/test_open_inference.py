import base64
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from uv import find_uv_bin

from tests.classifier.serving.probes import HEADS, example, refusal
from tests.conftest import unavailable
from vlogmine.stack.programs import conda_program
from vlogmine_core.errors import SetupError
from vlogmine_core.open_inference_pb2 import ModelInferRequest, ModelMetadataRequest
from vlogmine_core.open_inference_pb2_grpc import GRPCInferenceServiceStub
from vlogmine_core.settings import Settings

TRITONCLIENT = "tritonclient[grpc]==2.73.0"
GRPCURL = "grpcurl=1.9.3"
IMAGE = {"name": "image", "datatype": "BYTES", "shape": [1]}


@pytest.fixture(scope="module")
def triton_python():
    """The stock client pins an older protobuf, so it gets an environment of its own."""
    run = [find_uv_bin(), "tool", "run", "--quiet", "--from", TRITONCLIENT, "python"]
    installed = subprocess.run([*run, "-c", ""], capture_output=True, text=True)
    if installed.returncode:
        unavailable(f"cannot install {TRITONCLIENT}: {installed.stderr}")
    return run


@pytest.fixture(scope="module")
def grpcurl():
    try:
        return conda_program(GRPCURL, "grpcurl", Settings().classifier.cache_dir)
    except SetupError as error:
        unavailable(str(error))


def test_stock_tritonclient(triton_python, serving, client, media):
    script = Path(__file__).with_name("triton_caller.py")
    seen = json.loads(subprocess.check_output([*triton_python, script, serving.address], cwd=media))
    photo = media / "photo.jpg"
    assert seen["up"] == [True, True]
    assert seen["ready"] == [True, False, False]
    assert (seen["server"], seen["id"]) == ("vlogmine", "mine")
    assert seen["shapes"] == {
        head: [-1, len(classes)]
        for head, classes in HEADS.items()
        if head not in ("thumbnails", "future_hands")
    }
    labels = client.label_image(photo)
    for head in ("objects", "verbs", "scene"):
        np.testing.assert_allclose(seen["labels"][head], [[*labels[head].values()]] * 2, atol=1e-4)
    assert seen["labels"]["interaction"][0] == pytest.approx([labels["interaction"]], abs=1e-4)
    assert HEADS["view"][np.argmax(seen["labels"]["view"][0])] == labels["view"]
    ranked = np.argsort(seen["labels"]["objects"][0])[:-3:-1]
    assert [best.split(":")[1:] for best in seen["best"][0]] == [
        [str(index), HEADS["objects"][index]] for index in ranked
    ]
    scored = client.score_thumbnails([photo])
    assert seen["score"] == [scored.score]
    assert seen["versions"] == {f"{name}.version": value for name, value in scored.models.items()}
    assert np.array_equal(seen["image"], client.embed_images([photo]).vectors)
    assert np.array_equal(seen["text"], client.embed_texts(["café"]).vectors)
    assert seen["faults"] == ["StatusCode.NOT_FOUND", "StatusCode.INVALID_ARGUMENT"]


def test_the_manuals_tritonclient_example(triton_python, serving, media):
    code = example("import tritonclient", serving.address)
    printed = subprocess.check_output([*triton_python, "-c", code], cwd=media, text=True)
    assert printed.count(":") == 6


def test_grpcurl_by_reflection(grpcurl, serving, client, media):
    def call(method, *requests):
        command = [grpcurl, "-plaintext", "-d", "@", serving.address, method]
        sent = "".join(map(json.dumps, requests))
        return json.loads(subprocess.check_output(command, input=sent, text=True))

    def content(name):
        return base64.b64encode((media / name).read_bytes()).decode()

    listed = subprocess.check_output([grpcurl, "-plaintext", serving.address, "list"], text=True)
    assert {"vlogmine.v1.Inference", "inference.GRPCInferenceService"} < set(listed.split())
    labels = call("vlogmine.v1.Inference/LabelClip", {"chunk": content("clip.mp4")})
    assert labels["models"] == client.label_clip(media / "clip.mp4")["models"]
    tensor = {**IMAGE, "contents": {"bytes_contents": [content("photo.jpg")]}}
    reply = call(
        "inference.GRPCInferenceService/ModelInfer",
        {"model_name": "image_embedding", "inputs": [tensor]},
    )
    embedding = np.frombuffer(base64.b64decode(reply["raw_output_contents"][0]), "<f4")
    assert np.array_equal([embedding], client.embed_images([media / "photo.jpg"]).vectors)


def test_the_manuals_grpcurl_example(grpcurl, serving):
    path = {"PATH": f"{grpcurl.parent}{os.pathsep}{os.environ['PATH']}"}
    script = example("grpcurl", serving.address)
    printed = subprocess.check_output(["sh", "-ec", script], env=os.environ | path, text=True)
    assert "SERVING" in printed
    assert "text_encoder" in printed


def test_metadata_names_the_classes(serving, channel):
    stub = GRPCInferenceServiceStub(channel(serving.address))
    properties = stub.ModelMetadata(ModelMetadataRequest(name="labels")).properties
    assert tuple(properties["verbs.classes"].split(",")) == HEADS["verbs"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"inputs": []}, "one input, named 'image'"),
        ({"inputs": [{**IMAGE, "datatype": "FP32"}]}, "datatype BYTES"),
        ({"inputs": [{**IMAGE, "shape": []}]}, "must have the shape"),
        ({"inputs": [{**IMAGE, "shape": [-1]}]}, "must have the shape"),
        ({"inputs": [{**IMAGE, "shape": [1, 3, 224, 224]}]}, "must have the shape"),
        ({}, "but 0 elements"),
        ({"raw_input_contents": [b"\x09\0\0\0abc"]}, "4-byte length"),
        ({"raw_input_contents": [b"\x01\0\0\0abc"]}, "4-byte length"),
        ({"raw_input_contents": [b"", b""]}, "give image once"),
        ({"outputs": [{"name": "logits"}]}, "the outputs are interaction"),
        (
            {
                "model_name": "image_embedding",
                "outputs": [
                    {"name": "embedding", "parameters": {"classification": {"int64_param": 1}}}
                ],
            },
            "cannot give",
        ),
        (
            {
                "model_name": "text_embedding",
                "inputs": [{**IMAGE, "name": "text", "contents": {"bytes_contents": [b"\xff"]}}],
            },
            "not UTF-8",
        ),
    ],
)
def test_bad_tensors_are_refused_with_their_cause(serving, channel, fields, cause):
    request = ModelInferRequest(**{"model_name": "labels", "inputs": [IMAGE], **fields})
    code, details = refusal(GRPCInferenceServiceStub(channel(serving.address)).ModelInfer, request)
    assert code == "INVALID_ARGUMENT"
    assert cause in details
