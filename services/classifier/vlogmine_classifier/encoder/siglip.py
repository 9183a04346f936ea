"""The vision transformer as a graph: pictures in, a pooled vector and a patch grid for each out."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import BinaryIO, ClassVar

import numpy as np
import onnx
from onnx import TensorProto, helper

from vlogmine_classifier.encoder.dense import Dense
from vlogmine_classifier.encoder.graph import CONTRIB, Graph
from vlogmine_core.features import GRID_SIDE, IMAGE_SIDE, Floats
from vlogmine_core.features import POOLED_WIDTH as WIDTH

PATCH_SIDE = IMAGE_SIDE // GRID_SIDE
TOKENS = GRID_SIDE**2
LAYERS = [f"encoder.layers.{index}" for index in range(12)]
ATTENTION_HEADS = 12
HEAD_WIDTH = WIDTH // ATTENTION_HEADS
EPSILON = 1e-6


class Siglip(ABC):
    """What the forms share. `weight` reads one published tensor; `calibration` is as shipped."""

    batch: ClassVar[int | str]
    floats: ClassVar[type[np.floating]]

    def __init__(
        self, weights: BinaryIO, weight: Callable[[str], Floats], calibration: Mapping[str, Floats]
    ) -> None:
        self._graph = Graph(weights, self.floats)
        self._weight = weight
        self._calibration = calibration

    def model(self) -> onnx.ModelProto:
        op = self._graph.op
        source, tokens = self._blocks(self._embed("picture"))
        components = Dense(self._calibration["patches.weight"], self._calibration["patches.bias"])
        patches = op("Cast", components.in_float(self._graph, source), to=TensorProto.FLOAT)
        pooled = op("Cast", self._pool(tokens), to=TensorProto.FLOAT)
        shape = [self.batch, IMAGE_SIDE, IMAGE_SIDE, 3]
        return self._graph.model(
            {"pooled": op("Div", pooled, op("ReduceL2", pooled, axes=[-1])), "patches": patches},
            helper.make_tensor_value_info("picture", TensorProto.UINT8, shape),
        )

    @abstractmethod
    def _blocks(self, x: str) -> tuple[str, str]:
        """The tokens as they leave PATCH_SOURCE, and as they leave the last layer norm."""

    def _embed(self, picture: str) -> str:
        op = self._graph.op
        tiles = op("Reshape", picture, np.array([-1, PATCH_SIDE, GRID_SIDE, 3 * PATCH_SIDE]))
        tiles = op("Cast", tiles, to=helper.np_dtype_to_tensor_dtype(np.dtype(self.floats)))
        tiles = op("Transpose", op("Sub", tiles, np.array(127.5)), perm=[0, 2, 1, 3])
        rows = op("Reshape", tiles, np.array([-1, TOKENS, 3 * PATCH_SIDE**2]))
        kernel = self._weight("embeddings.patch_embedding.weight").transpose(2, 3, 1, 0)
        positions = self._weight("embeddings.position_embedding.weight")
        bias = positions + self._weight("embeddings.patch_embedding.bias")
        dense = Dense(kernel.reshape(-1, WIDTH), bias)
        return dense.in_float(self._graph, op("Div", rows, np.array(127.5)))

    def _pool(self, tokens: str) -> str:
        """The query is a constant, so no token needs its own key or value."""
        graph, op = self._graph, self._graph.op
        by_head = (3, ATTENTION_HEADS, HEAD_WIDTH)
        w_query, w_key, w_value = self._weight("head.attention.in_proj_weight").reshape(
            *by_head, -1
        )
        b_query, _, b_value = self._weight("head.attention.in_proj_bias").reshape(by_head)
        query = (w_query * self._weight("head.probe").ravel()).sum(axis=-1) + b_query
        relevance = (query[..., None] * w_key).sum(axis=1).T / HEAD_WIDTH**0.5
        scores = op("Transpose", op("MatMul", tokens, relevance), perm=[0, 2, 1])
        means = op("MatMul", op("Softmax", scores, axis=-1), tokens)
        # With the heads first, no weight is repeated for each picture.
        values = Dense(w_value.transpose(0, 2, 1), b_value[:, None]).in_float(
            graph, op("Transpose", means, perm=[1, 0, 2])
        )
        joined = op("Reshape", op("Transpose", values, perm=[1, 0, 2]), np.array([-1, WIDTH]))
        x = self._dense("head.attention.out_proj").in_float(graph, joined)
        wide = self._dense("head.mlp.fc1").in_float(graph, self._norm(x, "head.layernorm"))
        active = op("FastGelu", wide, domain=CONTRIB)
        return op("Add", x, self._dense("head.mlp.fc2").in_float(graph, active))

    def _norm(self, x: str, name: str, shift: Floats | int = 0, scale: Floats | int = 1) -> str:
        """Its output leaves as (y - shift) / scale, at no cost."""
        gain, bias = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
        return self._graph.op(
            "LayerNormalization", x, gain / scale, (bias - shift) / scale, epsilon=EPSILON
        )

    def _dense(self, name: str) -> Dense:
        return Dense(self._weight(f"{name}.weight").T, self._weight(f"{name}.bias"))
