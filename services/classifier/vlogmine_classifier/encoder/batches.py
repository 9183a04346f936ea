"""Runs the fp16 form in a few fixed batch sizes, on memory that stays on the device."""

import threading
from typing import Any

import numpy as np
from onnxruntime import OrtValue

from vlogmine_classifier.devices import Device
from vlogmine_classifier.encoder.known_answer import ADVICE, OUTPUTS, KnownAnswer, Pictures
from vlogmine_core.errors import SetupError
from vlogmine_core.features import Floats

SIZES = (1, 4, 16, 32)


class Batches:
    """Each size is tried on the known answer, which also warms it up.

    A GPU picks its kernels, and so the order of its sums, by the shape of a batch. So that no
    result depends on its batch, only those sizes are used that agree to the last bit, in every
    place, with the largest one whose own places agree.
    """

    def __init__(self, session: Any, device: Device, known: KnownAnswer) -> None:
        self._turn = threading.Lock()  # at the bound memory
        self._bound = {size: _Bound(session, device, size, known) for size in SIZES}
        steady = {size: bits for size in SIZES if (bits := self._try(size, known))}
        self.sizes = [size for size in steady if steady[size] == steady[max(steady)]]

    def run(self, pictures: Pictures) -> list[Floats]:
        size = min(size for size in self.sizes if size >= len(pictures))
        with self._turn:
            answers = self._bound[size].run(pictures)
        if not all(np.isfinite(answer).all() for answer in answers):
            raise SetupError(f"the GPU gives a result that is not a number; {ADVICE}")
        return answers

    def _try(self, size: int, known: KnownAnswer) -> bytes | None:
        """The answers' bits, unless they depend on the place in the batch."""
        count = len(known.pictures)
        pictures = known.pictures[np.arange(max(size, count)) % count]
        runs = [
            self._bound[size].run(batch)
            for batch in pictures.reshape(-1, size, *pictures.shape[1:])
        ]
        answers = [np.concatenate(parts) for parts in zip(*runs, strict=True)]
        known.check(answers)
        if all(np.array_equal(answer[count:], answer[:-count]) for answer in answers):
            return b"".join(answer[:count].tobytes() for answer in answers)
        return None


class _Bound:
    """The input and the outputs for one size, so that a run allocates neither."""

    def __init__(self, session: Any, device: Device, size: int, known: KnownAnswer) -> None:
        self._session = session
        self._staged = np.zeros((size, *known.pictures.shape[1:]), np.uint8)
        self._input, *self._outputs = (
            OrtValue.ortvalue_from_shape_and_type([size, *like.shape[1:]], like.dtype.type, device)
            for like in (known.pictures, known.pooled, known.patches)
        )
        self._binding = session.io_binding()
        self._binding.bind_ortvalue_input("picture", self._input)
        for name, output in zip(OUTPUTS, self._outputs, strict=True):
            self._binding.bind_ortvalue_output(name, output)

    def run(self, pictures: Pictures) -> list[Floats]:
        self._staged[: len(pictures)] = pictures
        self._input.update_inplace(self._staged)
        self._binding.synchronize_inputs()
        self._session.run_with_iobinding(self._binding)
        self._binding.synchronize_outputs()
        return [output[: len(pictures)].copy() for output in self._binding.copy_outputs_to_cpu()]
