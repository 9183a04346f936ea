"""Runs a built encoder."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from vlogmine_classifier.devices import Device, open_session
from vlogmine_core.errors import SetupError
from vlogmine_core.features import IMAGE_SIDE, FrameFeatures, bars_of, encoder_input
from vlogmine_core.stored_pb2 import Sample

BATCH = 16  # of the form that takes batches


class Encoder:
    def __init__(self, model: Path, device: Device, threads: int) -> None:
        self.device = device
        self.variant = model.parent.name
        # Each thread takes its own frames. Threads that shared one would change its last digits.
        self._lanes = ThreadPoolExecutor(threads) if threads > 1 else None
        try:
            self._session = open_session(model, device, threads=1)
        except Exception as error:  # the runtime's errors share no narrower base class
            raise SetupError(
                f"the encoder does not load; delete {model.parent} to have it rebuilt: {error}"
            ) from error
        self._batch = 1 if self._session.get_inputs()[0].shape[0] == 1 else BATCH

    def encode(self, samples: Sequence[Sample]) -> list[FrameFeatures]:
        parts = [samples[at : at + self._batch] for at in range(0, len(samples), self._batch)]
        done = (self._lanes.map if self._lanes else map)(self._encode_batch, parts)
        return [frame for part in done for frame in part]

    def _encode_batch(self, samples: Sequence[Sample]) -> list[FrameFeatures]:
        # Filled up, since another shape would sum in another order, and stall a GPU.
        pictures = np.zeros((self._batch, IMAGE_SIDE, IMAGE_SIDE, 3), np.uint8)
        pictures[: len(samples)] = [encoder_input(sample) for sample in samples]
        pooled, patches = self._session.run(["pooled", "patches"], {"picture": pictures})
        motions = (sample.motion for sample in samples)
        return list(map(FrameFeatures.compress, pooled, patches, motions, map(bars_of, samples)))
