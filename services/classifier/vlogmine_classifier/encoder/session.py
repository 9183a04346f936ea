"""Runs a built encoder."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from vlogmine_classifier.devices import Device, open_session
from vlogmine_classifier.encoder.batches import Batches
from vlogmine_classifier.encoder.known_answer import OUTPUTS, KnownAnswer, Pictures
from vlogmine_core.errors import SetupError
from vlogmine_core.features import Floats, FrameFeatures, bars_of, encoder_input
from vlogmine_core.stored_pb2 import Sample


class Encoder:
    run: Callable[[Pictures], list[Floats]]  # at most `batch` pictures; gives OUTPUTS

    def __init__(self, model: Path, device: Device, threads: int) -> None:
        self.variant = model.parent.name
        # Each thread takes its own frames. Threads that shared one would change its last digits.
        self._lanes = ThreadPoolExecutor(threads) if threads > 1 else None
        try:
            session = open_session(model, device, threads=1, optimise=False)
            if session.get_inputs()[0].shape[0] == 1:
                self.run, self.batch = lambda one: session.run(OUTPUTS, {"picture": one}), 1
            else:
                batches = Batches(session, device, KnownAnswer.beside(model))
                self.run, self.batch = batches.run, max(batches.sizes)
        except SetupError:
            raise
        except Exception as error:  # the runtime's errors share no narrower base class
            raise SetupError(
                f"the encoder does not load; delete {model.parent} to have it rebuilt: {error}"
            ) from error

    def encode(self, samples: Sequence[Sample]) -> list[FrameFeatures]:
        parts = [samples[at : at + self.batch] for at in range(0, len(samples), self.batch)]
        done = (self._lanes.map if self._lanes else map)(self._encode_batch, parts)
        return [frame for part in done for frame in part]

    def _encode_batch(self, samples: Sequence[Sample]) -> list[FrameFeatures]:
        pooled, patches = self.run(np.stack([encoder_input(sample) for sample in samples]))
        motions = (sample.motion for sample in samples)
        return list(map(FrameFeatures.compress, pooled, patches, motions, map(bars_of, samples)))
