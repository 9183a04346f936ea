"""The models behind their queues, and the bound on how many calls may wait there."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby

import grpc
import numpy as np

from vlogmine_classifier import text_encoder
from vlogmine_classifier.serving import metrics
from vlogmine_classifier.serving.batcher import Batcher, Wanted, always
from vlogmine_classifier.serving.faults import AbandonedError, OverloadError
from vlogmine_classifier.serving.images import sample_image
from vlogmine_classifier.serving.uploads import Uploads
from vlogmine_core.cores import cores
from vlogmine_core.errors import InputError
from vlogmine_core.features import Floats, FrameFeatures
from vlogmine_core.inference_pb2 import LabelClipRequest
from vlogmine_core.models import Models
from vlogmine_core.settings import Settings
from vlogmine_core.stored_pb2 import Sample
from vlogmine_core.video.sampling import Sampled
from vlogmine_core.wire import MAX_ITEMS, TEXT_ENCODER

MAX_TEXT_CHARACTERS = 2000
GPU_LANES = 4  # some prepare their frames while another has the device
GPU_BATCH = 16


class Engine:
    def __init__(self, models: Callable[[], Models], settings: Settings) -> None:
        """`models` gives those that serve now."""
        self._models = models
        self.settings = settings
        # A CPU gains nothing from a batch, and loses when threads share one frame.
        lanes, max_batch = (GPU_LANES, GPU_BATCH) if models().device == "cuda" else (cores(), 1)
        self.encoder = Batcher(
            "encoder",
            _encode,
            settings.grpc.lanes or lanes,
            settings.grpc.max_batch or max_batch,
        )
        # Queued too, so that only as many full-size pictures are in memory as there are cores.
        self.decoder = Batcher("decoder", self._decode, cores())
        texts = text_encoder.TextEncoder()
        self.text_encoder: Batcher[str, Floats] = Batcher(
            "text_encoder", lambda batch: list(texts.embed(batch)), cores()
        )
        self.uploads = Uploads(settings)
        self._places = threading.Semaphore(settings.grpc.max_calls)

    def close(self) -> None:
        for part in (self.decoder, self.encoder, self.text_encoder, self.uploads):
            part.close()

    def caller(self, wanted: Wanted = always) -> "Caller":
        return Caller(self, self._models(), wanted)

    @contextmanager
    def admit(self, context: grpc.ServicerContext) -> Iterator["Caller"]:
        """A call is refused here or not at all, so no work is spent on one that is then dropped."""
        if not self._places.acquire(blocking=False):
            raise OverloadError(
                f"the queue is full with {self.settings.grpc.max_calls} calls (grpc.max_calls); "
                "try again"
            )
        try:
            with metrics.CALLS.track_inprogress():
                yield self.caller(lambda: context.is_active() and context.time_remaining() > 0)
        finally:
            self._places.release()

    def _decode(self, images: Sequence[tuple[str, bytes]]) -> list[Sample]:
        samples = []
        for name, content in images:
            try:
                samples.append(sample_image(content, self.settings.limits))
            except InputError as error:
                raise InputError(f"{name}: {error}") from error
        return samples


@dataclass(frozen=True)
class Caller:
    """One caller's use of the engine. It meets the `Models` protocol, and outlasts a swap."""

    engine: Engine
    models: Models
    wanted: Wanted

    @property
    def device(self) -> str:
        return self.models.device

    @property
    def encoder_variant(self) -> str:
        return self.models.encoder_variant

    @property
    def versions(self) -> Mapping[str, str]:
        return self.models.versions

    @property
    def classes(self) -> Mapping[str, Sequence[str]]:
        return self.models.classes

    def versions_of(self, names: Iterable[str] | None = None) -> dict[str, str]:
        """By default of all that is served, which is more than the stages use."""
        served = {**self.versions, TEXT_ENCODER: text_encoder.VERSION}
        return {name: served[name] for name in names or served}

    def encode(self, samples: Sequence[Sample]) -> list[FrameFeatures]:
        return self.engine.encoder.run([(self.models, sample) for sample in samples], self.wanted)

    def predict(self, head: str, frames: Sequence[FrameFeatures]) -> Floats:
        """In the caller's thread: a head costs less than a turn in the queue."""
        if not self.wanted():
            raise AbandonedError
        return self.models.predict(head, frames)

    def sample_images(self, images: Sequence[bytes]) -> list[Sample]:
        check_count(images, "images")
        named = [(f"image {index}", content) for index, content in enumerate(images)]
        return self.engine.decoder.run(named, self.wanted)

    def sample_clip(self, requests: Iterable[LabelClipRequest]) -> tuple[Sampled, bool]:
        """With whether it asks for anticipation."""
        return self.engine.uploads.sample(requests, self.wanted)

    def embed_images(self, images: Sequence[bytes]) -> Floats:
        frames = self.encode(self.sample_images(images))
        return np.array([frame.pooled for frame in frames], np.float32)

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        check_count(texts, "texts")
        for index, text in enumerate(texts):
            if not text.strip():
                raise InputError(f"text {index}: it is empty")
            if len(text) > MAX_TEXT_CHARACTERS:
                raise InputError(f"text {index}: longer than {MAX_TEXT_CHARACTERS} characters")
        return np.array(self.engine.text_encoder.run(texts, self.wanted))


def _encode(batch: Sequence[tuple[Models, Sample]]) -> list[FrameFeatures]:
    runs = groupby(batch, key=lambda item: item[0])
    return [frame for models, run in runs for frame in models.encode([item[1] for item in run])]


def check_count(items: Sized, what: str) -> None:
    if not 1 <= len(items) <= MAX_ITEMS:
        raise InputError(f"a call takes 1 to {MAX_ITEMS} {what}, not {len(items)}")
