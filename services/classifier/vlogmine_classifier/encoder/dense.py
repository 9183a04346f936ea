"""A dense layer in float, and in an int8 form that stays close to it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vlogmine_classifier.encoder.graph import CONTRIB, Graph, Operand
from vlogmine_core.features import Floats


@dataclass(frozen=True)
class Whole:
    """Activations in whole numbers, which stand for (values - zero) * step."""

    values: str
    step: str
    zero: Operand
    by_token: bool = False  # whether each token has a step of its own


@dataclass(frozen=True)
class Dense:
    weight: Floats  # inputs x outputs
    bias: Floats

    @staticmethod
    def joined(*parts: "Dense") -> "Dense":
        """One layer that gives the outputs of all, side by side."""
        return Dense(np.hstack([p.weight for p in parts]), np.hstack([p.bias for p in parts]))

    def expecting(self, shift: Floats, scale: Floats) -> "Dense":
        """The same layer for an input that arrives as (x - shift) / scale."""
        return Dense(self.weight * scale[:, None], self.bias + _dot(shift, self.weight))

    def giving(self, shift: Floats, scale: Floats) -> "Dense":
        """The same layer, with its output leaving as (y - shift) / scale."""
        return Dense(self.weight / scale, (self.bias - shift) / scale)

    def balance(self, reach: Floats) -> Floats:
        """Input scales that move most of each channel's range into the weights (SmoothQuant)."""
        reach = np.maximum(reach, 0.3 * np.median(reach))
        # reach**(5/8) / size**(3/8), by roots, since a power's last digit varies by processor.
        size = np.sqrt(np.square(self.weight).mean(axis=1) + 1e-10)
        scale: Floats = np.sqrt(reach / size * np.sqrt(np.sqrt(reach * size)))
        return scale / np.float32(np.median(scale))

    def in_float(self, graph: Graph, x: str) -> str:
        return graph.op("Add", graph.op("MatMul", x, self.weight), self.bias)

    def in_int8(self, graph: Graph, x: Whole, mean: Floats | None = None) -> str:
        """`mean` is that of an input which is not centred."""
        weight, step = quantise(self.weight)
        # Rounding the weights shifts the output for such an input; take that back.
        bias = self.bias if mean is None else self.bias + _dot(mean, self.weight - weight * step)
        operands = x.values, weight, x.step, step, x.zero
        if x.by_token:  # the operator would scale the bias by each token's step too
            product = graph.op("MatMulIntegerToFloat", *operands, domain=CONTRIB)
            return graph.op("Add", product, bias)
        return graph.op("MatMulIntegerToFloat", *operands, "", bias, domain=CONTRIB)


def quantise(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Whole numbers, and the step of each column.

    Without VNNI, x86 adds the products of two neighbouring rows in 16 bits, saturating. While no
    such pair of weights sums past 128, it cannot: 255 * 128 < 2**15.
    """
    pairs = np.abs(weight[0::2] + weight[1::2])
    step = np.maximum(np.abs(weight).max(axis=0), pairs.max(axis=0)) / np.float32(127)
    return np.rint(weight / step).astype(np.int8), step


def _dot(vector: Floats, matrix: Floats) -> Floats:
    """Not by BLAS, whose last digits vary with the processor and the number of threads."""
    product: Floats = (vector[:, None] * matrix).sum(axis=0)
    return product
