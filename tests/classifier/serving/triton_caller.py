"""Run in tritonclient's own environment: makes all six calls and prints what came back."""

import json
import sys
from pathlib import Path

import numpy as np
import tritonclient.grpc as triton

client = triton.InferenceServerClient(sys.argv[1])
photo = Path("photo.jpg").read_bytes()


def infer(model, name, elements, **options):
    values = np.array(elements, object)
    tensor = triton.InferInput(name, list(values.shape), "BYTES").set_data_from_numpy(values)
    return client.infer(model, [tensor], **options)


def status(*arguments, **options):
    try:
        infer(*arguments, **options)
    except triton.InferenceServerException as error:
        return error.status()


metadata = client.get_model_metadata("labels")
labels = infer("labels", "image", [[photo], [photo]], model_version=metadata.versions[0])
best = triton.InferRequestedOutput("objects", class_count=2)
thumbnails = infer("thumbnails", "image", [photo], request_id="mine")
seen = {
    "up": [client.is_server_live(), client.is_server_ready()],
    "ready": [client.is_model_ready(*name) for name in (["labels"], ["labels", "0"], ["other"])],
    "server": client.get_server_metadata().name,
    "shapes": {output.name: list(output.shape) for output in metadata.outputs},
    "labels": {output.name: labels.as_numpy(output.name) for output in metadata.outputs},
    "best": infer("labels", "image", [photo], outputs=[best]).as_numpy("objects").astype(str),
    "id": thumbnails.get_response().id,
    "versions": {k: v.string_param for k, v in thumbnails.get_response().parameters.items()},
    "score": thumbnails.as_numpy("score"),
    "image": infer("image_embedding", "image", [photo]).as_numpy("embedding"),
    "text": infer("text_embedding", "text", ["café"]).as_numpy("embedding"),
    "faults": [status("other", "image", [photo]), status("labels", "image", [b"text"])],
}
print(json.dumps(seen, default=np.ndarray.tolist))
