"""Measures the published encoder on real frames, for its int8 form and its patch grid."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor

from vlogmine_core.features import PATCH_SOURCE, PATCH_WIDTH, Floats
from vlogmine_core.stored_pb2 import Sample
from vlogmine_trainer.fitting.published import pixel_values, published_encoder

FRAMES = 160
QUANTISED_INPUTS = ("q_proj", "out_proj", "fc1", "fc2")


@torch.no_grad()
def calibrate(samples: Sequence[Sample]) -> dict[str, Floats]:
    """Each dense layer's mean, usual low and usual high input; the patches' projection."""
    ranges: dict[str, list[Tensor]] = defaultdict(list)
    tokens: list[Tensor] = []

    def note_range(name: str, _: object, inputs: tuple[Tensor]) -> None:
        x = inputs[0][0]
        ranges[name].append(torch.stack([x.mean(0), x.amin(0), x.amax(0)]))

    def note_tokens(_: object, __: object, output: Tensor) -> None:
        tokens.append(output[0])

    encoder = published_encoder()
    for name, module in encoder.named_modules():
        if name.startswith("encoder.") and name.endswith(QUANTISED_INPUTS):
            module.register_forward_pre_hook(partial(note_range, name))
        if name == PATCH_SOURCE:
            module.register_forward_hook(note_tokens)
    for sample in samples[:: max(1, len(samples) // FRAMES)]:
        encoder(pixel_values(sample))

    found = {name: torch.stack(seen).mean(0) for name, seen in ranges.items()}
    found["patches.weight"], found["patches.bias"] = whitening(torch.cat(tokens), PATCH_WIDTH)
    return {name: tensor.contiguous().numpy() for name, tensor in found.items()}


def whitening(rows: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """The weight and bias that give the leading principal components, each of unit variance."""
    mean, deviation = rows.mean(0), rows.std(0)
    variances, axes = torch.linalg.eigh(torch.corrcoef(rows.T))
    weight = (axes[:, -width:] / variances[-width:].sqrt()).flip(1) / deviation[:, None]
    return weight, -mean @ weight
