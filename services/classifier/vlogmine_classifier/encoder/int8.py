"""The form for a CPU: products of whole numbers, whose inputs the calibration levels."""

import numpy as np

from vlogmine_classifier.encoder.dense import Dense, Whole
from vlogmine_classifier.encoder.graph import CONTRIB, Operand
from vlogmine_classifier.encoder.siglip import ATTENTION_HEADS, HEAD_WIDTH, LAYERS, TOKENS, Siglip
from vlogmine_core.features import PATCH_SOURCE, Floats

# Rounding in these layers moves the result several times as far as in a later one, most of all
# for flat or strongly coloured pictures. So each token gets its own step, and the worst stay float.
TENDER = LAYERS[:2]
IN_FLOAT = (*(f"{layer}.self_attn.out_proj" for layer in TENDER), f"{LAYERS[0]}.mlp.fc2")
# Where a GELU's greatest channel is this many times its median one, the greatest stay in float.
OUTLIER_RATIO, OUTLIERS = 20, 16
GELU_LOW = -0.17
# Of the 256 steps, how many lie below zero.
CENTRED_ZERO, GELU_ZERO = 128, 24


class Int8(Siglip):
    batch = 1  # a batch would share the steps, and so make each result depend on the others
    floats = np.float32

    def _blocks(self, x: str) -> tuple[str, str]:
        for layer in LAYERS:
            if f"{layer}.layer_norm1" == PATCH_SOURCE:
                source = self._norm(x, PATCH_SOURCE)
            x = self._graph.op("Add", x, self._attention(x, layer))
            x = self._graph.op("Add", x, self._mlp(x, layer))
        return source, self._norm(x, "post_layernorm")

    def _attention(self, x: str, layer: str) -> str:
        name = f"{layer}.self_attn"
        query, key, value, out = (self._dense(f"{name}.{p}_proj") for p in ("q", "k", "v", "out"))
        # Attention averages its values, so levelling them levels the input of the last layer.
        shift, scale = self._levelling(f"{name}.out_proj", out)
        parts = query, key, value.giving(shift, scale)
        mixed = self._mix(*self._normed(x, layer, "layer_norm1", "self_attn.q_proj", *parts))
        out = out.expecting(shift, scale)
        if f"{name}.out_proj" in IN_FLOAT:
            return out.in_float(self._graph, mixed)
        return out.in_int8(self._graph, self._whole(mixed, layer))

    def _mix(self, *parts: str) -> str:
        """At so few tokens, two products that read the heads in place beat the fused operators."""
        op = self._graph.op
        by_head = np.array([TOKENS, ATTENTION_HEADS, HEAD_WIDTH])
        queries, keys, values = (op("Reshape", part, by_head) for part in parts)
        turned = {"transBatchA": 1, "transBatchB": 1, "transB": 1}
        scores = op("FusedMatMul", queries, keys, alpha=HEAD_WIDTH**-0.5, **turned, domain=CONTRIB)
        shares = op("Softmax", scores, axis=-1)
        mixed = op("FusedMatMul", shares, values, transBatchB=1, domain=CONTRIB)
        return op("Reshape", op("Transpose", mixed, perm=[1, 0, 2]), np.array([1, TOKENS, -1]))

    def _mlp(self, x: str, layer: str) -> str:
        op, name = self._graph.op, f"{layer}.mlp.fc2"
        first, second = self._dense(f"{layer}.mlp.fc1"), self._dense(name)
        mean, _, high = self._calibration[name]
        usual = np.full(len(high), True)
        if high.max() > OUTLIER_RATIO * np.median(high):
            usual[np.argsort(high, kind="stable")[-OUTLIERS:]] = False
        parts = [Dense(first.weight[:, c], first.bias[c]) for c in (usual, ~usual) if c.any()]
        active, *outliers = (
            op("FastGelu", wide, domain=CONTRIB)
            for wide in self._normed(x, layer, "layer_norm2", "mlp.fc1", *parts)
        )
        dense = Dense(second.weight[usual], second.bias)
        if name in IN_FLOAT:
            y = dense.in_float(self._graph, active)
        else:
            whole = self._by_token(active, GELU_ZERO, np.array(GELU_LOW))
            y = dense.in_int8(self._graph, whole, mean[usual])
        return op("Add", y, op("MatMul", *outliers, second.weight[~usual])) if outliers else y

    def _normed(self, x: str, layer: str, norm: str, reader: str, *denses: Dense) -> list[str]:
        """A layer norm that levels its output, and the dense layers that read it."""
        shift, scale = self._levelling(f"{layer}.{reader}", Dense.joined(*denses))
        whole = self._whole(self._norm(x, f"{layer}.{norm}", shift, scale), layer)
        return [dense.expecting(shift, scale).in_int8(self._graph, whole) for dense in denses]

    def _levelling(self, name: str, dense: Dense) -> tuple[Floats, Floats]:
        """The shift and scale that even out a layer's input channels."""
        mean, low, high = self._calibration[name]
        return mean, dense.balance(np.maximum(high - mean, mean - low))

    def _whole(self, centred: str, layer: str) -> Whole:
        if layer in TENDER:
            return self._by_token(centred, CENTRED_ZERO)
        values, step, zero = self._graph.multi_op("DynamicQuantizeLinear", range(3), centred)
        return Whole(values, step, zero)

    def _by_token(self, x: str, zero: int, low: Operand | None = None) -> Whole:
        """`low` saves a pass, where the least value is known."""
        op = self._graph.op
        low = op("ReduceMin", x, axes=[-1]) if low is None else low
        below = op("Div", low, np.array(-1.0 * zero))
        above = op("Div", op("ReduceMax", x, axes=[-1]), np.array(255.0 - zero))
        step = op("Max", below, above)
        zeros = np.full(TOKENS, zero, np.uint8)
        values = op("QuantizeLinear", x, op("Reshape", step, np.array([-1])), zeros, axis=1)
        return Whole(values, step, zeros[:1], by_token=True)
