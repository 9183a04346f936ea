"""Writes an ONNX graph node by node, with its weights going straight to a file beside it."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

CONTRIB = "com.microsoft"  # ONNX Runtime's own fused operators
PAGE_BYTES = 4096

Operand = str | NDArray[Any]


class Graph:
    def __init__(self, weights: BinaryIO, floats: type[np.floating] = np.float32) -> None:
        self._weights, self._floats = weights, floats
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        """Adds a node and names its output. An array among the operands becomes a constant."""
        return self.multi_op(kind, [0], *operands, **attributes)[0]

    def multi_op(
        self, kind: str, wanted: Sequence[int], *operands: Operand, **attributes: Any
    ) -> list[str]:
        """Names the outputs at the places `wanted`. The others are left out."""
        inputs = [each if isinstance(each, str) else self._constant(each) for each in operands]
        names = {place: f"{kind}_{len(self._nodes)}_{place}" for place in wanted}
        outputs = [names.get(place, "") for place in range(max(wanted) + 1)]
        self._nodes.append(helper.make_node(kind, inputs, outputs, **attributes))
        return list(names.values())

    def model(self, outputs: Mapping[str, str], *sources: onnx.ValueInfoProto) -> onnx.ModelProto:
        renames = [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        return helper.make_model(
            helper.make_graph(self._nodes + renames, "encoder", sources, results, self._constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)],
            ir_version=9,
        )

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        if array.dtype.kind == "f":
            array = array.astype(self._floats, copy=False)
        if array.nbytes < PAGE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        # Starting on a page lets the runtime map the weights rather than read them.
        self._weights.write(bytes(-self._weights.tell() % PAGE_BYTES))
        place = {
            "location": Path(self._weights.name).name,
            "offset": self._weights.tell(),
            "length": self._weights.write(array.tobytes()),
        }
        tensor = TensorProto(
            name=name,
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=TensorProto.EXTERNAL,
        )
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._constants.append(tensor)
        return name


def trial() -> tuple[bytes, dict[str, NDArray[np.float32]]]:
    """A tiny model and its input, which need the same GPU libraries as the encoder."""
    graph = Graph(BytesIO())
    x = np.eye(4, dtype=np.float32)
    result = graph.op("Softmax", graph.op("MatMul", "x", x))
    source = helper.make_tensor_value_info("x", TensorProto.FLOAT, x.shape)
    return graph.model({"y": result}, source).SerializeToString(), {"x": x}
