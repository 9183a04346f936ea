"""The form for a GPU: half precision, in the operators that ONNX Runtime has fused for CUDA."""

import numpy as np

from vlogmine_classifier.encoder.dense import Dense
from vlogmine_classifier.encoder.graph import CONTRIB
from vlogmine_classifier.encoder.siglip import ATTENTION_HEADS, EPSILON, LAYERS, Siglip
from vlogmine_core.features import PATCH_SOURCE


class Fp16(Siglip):
    """Activations reach about 1,800 of fp16's 65,504. Their squares, in the layer norms, need fp32,
    in which the kernels sum.
    """

    batch = "n"
    floats = np.float16

    def _blocks(self, x: str) -> tuple[str, str]:
        op = self._graph.op
        norms = [*(f"{layer}.layer_norm1" for layer in LAYERS), "post_layernorm"]
        normed = self._norm(x, norms[0])
        for layer, following in zip(LAYERS, norms[1:], strict=True):
            name = f"{layer}.self_attn"
            parts = Dense.joined(*(self._dense(f"{name}.{part}_proj") for part in "qkv"))
            mixed = op(
                "Attention",
                normed,
                parts.weight,
                parts.bias,
                num_heads=ATTENTION_HEADS,
                domain=CONTRIB,
            )
            normed, x = self._add(x, mixed, f"{name}.out_proj", f"{layer}.layer_norm2")
            first = self._dense(f"{layer}.mlp.fc1")
            active = op("FastGelu", op("MatMul", normed, first.weight), first.bias, domain=CONTRIB)
            normed, x = self._add(x, active, f"{layer}.mlp.fc2", following)
            if following == PATCH_SOURCE:
                source = normed
        return source, normed

    def _add(self, x: str, inner: str, name: str, norm: str) -> tuple[str, str]:
        """Adds a dense layer of `inner` to `x`. Gives the sum's layer norm, and the sum."""
        dense = self._dense(name)
        normed, total = self._graph.multi_op(
            "SkipLayerNormalization",
            [0, 3],  # CUDA does not give the statistics that lie between
            self._graph.op("MatMul", inner, dense.weight),
            x,
            self._weight(f"{norm}.weight"),
            self._weight(f"{norm}.bias"),
            dense.bias,
            epsilon=EPSILON,
            domain=CONTRIB,
        )
        return normed, total
