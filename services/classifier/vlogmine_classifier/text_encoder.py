"""SigLIP 2's text tower, whose embeddings are comparable with the image encoder's."""

import json
import struct
import threading
from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper
from tokenizers import Tokenizer

from vlogmine_classifier.devices import open_session
from vlogmine_classifier.encoder.graph import CONTRIB, Graph
from vlogmine_classifier.encoder.siglip import ATTENTION_HEADS, EPSILON, LAYERS
from vlogmine_core.errors import SetupError
from vlogmine_core.features import POOLED_WIDTH, Floats
from vlogmine_core.models import ENCODER_REPOSITORY, ENCODER_REVISION

VERSION = f"siglip2-b16-text-fp32-{ENCODER_REVISION[:8]}"
TOKENS = 64
PREFIX = "text_model."
HEADER_LENGTH = struct.Struct("<Q")  # with which a safetensors file starts


class TextEncoder:
    """Costs nothing until it is first used. It runs on the CPU, and threads may share it."""

    def __init__(self, threads: int = 1) -> None:
        self._threads = threads
        self._loading = threading.Lock()
        self._session: Any = None

    def embed(self, texts: Sequence[str]) -> Floats:
        """A row of unit length for each text, of which the first 63 tokens count."""
        self._load()
        rows = [self._embed(text) for text in texts]
        return np.array(rows, np.float32).reshape(len(texts), POOLED_WIDTH)

    def _embed(self, text: str) -> Any:
        ids = self._tokenizer.encode(text.lower()).ids  # it was trained on lower case
        return self._session.run(None, {"tokens": self._table[ids], **self._weights})[0]

    def _load(self) -> None:
        with self._loading:
            if self._session is not None:
                return
            try:
                self._weights = _mapped(_fetch("model.safetensors"))
                self._table = self._weights.pop("embeddings.token_embedding.weight")
                self._tokenizer = Tokenizer.from_file(_fetch("tokenizer.json"))
                self._tokenizer.enable_truncation(TOKENS)
                self._tokenizer.enable_padding(length=TOKENS)  # as in training, with no mask
                model = _Tower().model(list(self._weights)).SerializeToString()
                self._session = open_session(model, "cpu", self._threads, optimise=False)
            except Exception as error:  # four libraries' errors share no narrower base class
                raise SetupError(f"cannot load the text encoder: {error}") from error


def _fetch(name: str) -> str:
    return hf_hub_download(ENCODER_REPOSITORY, name, revision=ENCODER_REVISION)


def _mapped(published: str) -> dict[str, Floats]:
    """The tower's weights where they lie in the file. The safetensors library would copy them."""
    content = np.memmap(published, mode="r")
    end = HEADER_LENGTH.size + HEADER_LENGTH.unpack_from(content.data)[0]
    header = json.loads(content[HEADER_LENGTH.size : end].tobytes())
    return {
        name.removeprefix(PREFIX): np.ndarray(
            entry["shape"], "<f4", content, end + entry["data_offsets"][0]
        )
        for name, entry in header.items()
        if name.startswith(PREFIX)
    }


class _Tower:
    """The graph from one text's token vectors to its embedding.

    The weights are inputs too, since copying and packing them would take as long as twenty texts.
    """

    def __init__(self) -> None:
        self._graph = Graph(BytesIO())

    def model(self, weights: Sequence[str]) -> onnx.ModelProto:
        op = self._graph.op
        x = op("Add", "tokens", "embeddings.position_embedding.weight")
        for layer in LAYERS:
            x = self._layer(x, layer)
        last = op("Gather", x, np.array([TOKENS - 1]))
        pooled = self._dense(self._norm(last, "final_layer_norm"), "head")
        names = "tokens", *weights
        return self._graph.model(
            {"embedding": op("Div", pooled, op("ReduceL2", pooled))},
            *(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names),
        )

    def _layer(self, x: str, layer: str) -> str:
        op, first = self._graph.op, np.array([0])
        normed = self._norm(x, f"{layer}.layer_norm1")
        parts = [
            op("Unsqueeze", self._dense(normed, f"{layer}.self_attn.{part}_proj"), first)
            for part in "qkv"
        ]
        mixed = op("MultiHeadAttention", *parts, num_heads=ATTENTION_HEADS, domain=CONTRIB)
        x = op("Add", x, self._dense(op("Squeeze", mixed, first), f"{layer}.self_attn.out_proj"))
        wide = self._dense(self._norm(x, f"{layer}.layer_norm2"), f"{layer}.mlp.fc1")
        return op("Add", x, self._dense(op("FastGelu", wide, domain=CONTRIB), f"{layer}.mlp.fc2"))

    def _norm(self, x: str, name: str) -> str:
        gain, bias = f"{name}.weight", f"{name}.bias"
        return self._graph.op("LayerNormalization", x, gain, bias, epsilon=EPSILON)

    def _dense(self, x: str, name: str) -> str:
        return self._graph.op("Gemm", x, f"{name}.weight", f"{name}.bias", transB=1)
