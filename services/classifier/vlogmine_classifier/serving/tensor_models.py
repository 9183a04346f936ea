"""The models as the Open Inference Protocol shows them: one BYTES input, and FP32 outputs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from vlogmine_classifier import thumbnails
from vlogmine_classifier.serving.engine import Caller
from vlogmine_core.answers.tasks import FORECASTS
from vlogmine_core.boxes import by_slot, with_bars
from vlogmine_core.errors import InputError
from vlogmine_core.features import POOLED_WIDTH, Floats
from vlogmine_core.models import GIVEN_HANDLING
from vlogmine_core.stored_pb2 import Bars
from vlogmine_core.wire import TEXT_ENCODER

Outputs = Mapping[str, Floats]
APART = ("thumbnails", *FORECASTS)  # the heads that `labels` leaves out


@dataclass(frozen=True)
class TensorModel:
    input: str
    shapes: Mapping[str, tuple[int, ...]]  # of each output; -1 is the number of inputs
    parts: Sequence[str]  # the models whose versions make up this one's
    run: Callable[[Caller, Sequence[bytes]], Outputs]
    classes: Mapping[str, Sequence[str]] = field(default_factory=dict)


def _label(caller: Caller, images: Sequence[bytes]) -> Outputs:
    """The `label` command's figures. Where it names one class, these are the head's own."""
    frames = caller.encode(caller.sample_images(images))
    outputs = {head: caller.predict(head, frames) for head in caller.classes if head not in APART}
    hands = zip(by_slot(outputs["hands"]), frames, strict=True)
    outputs["hands"] = np.array(
        [with_bars(boxes, frame.bars or Bars()).ravel() for boxes, frame in hands], np.float32
    )
    return outputs | {head: outputs[head] * outputs["interaction"] for head in GIVEN_HANDLING}


def _score(caller: Caller, images: Sequence[bytes]) -> Outputs:
    scores = thumbnails.score_thumbnails(caller.sample_images(images), caller)
    return {"score": np.array([scores.video], np.float32), "interaction": scores.each}


def _embed_images(caller: Caller, images: Sequence[bytes]) -> Outputs:
    return {"embedding": caller.embed_images(images)}


def _embed_texts(caller: Caller, texts: Sequence[bytes]) -> Outputs:
    try:
        decoded = [text.decode() for text in texts]
    except UnicodeDecodeError as error:
        raise InputError(f"a text is not UTF-8: {error.reason}") from error
    return {"embedding": caller.embed_texts(decoded)}


def tensor_models(classes: Mapping[str, Sequence[str]]) -> dict[str, TensorModel]:
    """For the heads that are served now."""
    heads = {head: names for head, names in classes.items() if head not in APART}
    shapes = {head: (-1, len(names)) for head, names in heads.items()}
    embedding = {"embedding": (-1, POOLED_WIDTH)}
    return {
        "labels": TensorModel("image", shapes, ("encoder", *heads), _label, heads),
        "thumbnails": TensorModel(
            "image", {"score": (1,), "interaction": (-1,)}, thumbnails.MODELS, _score
        ),
        "image_embedding": TensorModel("image", embedding, ("encoder",), _embed_images),
        "text_embedding": TensorModel("text", embedding, (TEXT_ENCODER,), _embed_texts),
    }
