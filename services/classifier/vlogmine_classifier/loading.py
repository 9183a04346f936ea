"""Gets the models ready, and loads them into this process."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, Self

import numpy as np

from vlogmine_classifier.devices import Device, choose_device, open_session
from vlogmine_classifier.encoder.session import Encoder
from vlogmine_classifier.encoder.variants import Form, model_path
from vlogmine_core import shipped
from vlogmine_core.answers.tasks import HEADS
from vlogmine_core.errors import InputError, SetupError
from vlogmine_core.features import Floats, FrameFeatures, head_inputs
from vlogmine_core.settings import ClassifierSettings
from vlogmine_core.storage.registry import ENCODER
from vlogmine_core.stored_pb2 import Sample

FORMS: dict[Device, Form] = {"cpu": "int8", "cuda": "fp16"}


def is_prepared(settings: ClassifierSettings, tuned: bytes = b"") -> bool:
    return model_path(settings.cache_dir, FORMS[choose_device(settings.device)], tuned).exists()


def prepare(
    settings: ClassifierSettings, report: Callable[[str], None], tuned: bytes = b""
) -> None:
    """Downloads and builds the encoder for the device, unless that is done."""
    if not is_prepared(settings, tuned):
        from vlogmine_classifier.encoder.build import build_encoder  # its imports are slow

        form = FORMS[choose_device(settings.device)]
        build_encoder(model_path(settings.cache_dir, form, tuned), form, report, tuned)


class LazyEncoder:
    """Loaded when first needed, which work on stored features may never do."""

    def __init__(self, settings: ClassifierSettings, threads: int, tuned: bytes = b"") -> None:
        self._settings, self._threads, self._tuned = settings, threads, tuned
        self.device = choose_device(settings.device)
        self._model = model_path(settings.cache_dir, FORMS[self.device], tuned)
        self.variant = self._model.parent.name

    @cached_property
    def loaded(self) -> Encoder:
        prepare(self._settings, lambda _: None, self._tuned)
        return Encoder(self._model, self.device, self._threads)


class LoadedHead:
    """On the CPU, since it is too small to gain from a GPU. It is opened when first needed."""

    def __init__(self, version: str, classes: Sequence[str], content: bytes) -> None:
        self.version, self.classes, self._content = version, tuple(classes), content

    def checked(self) -> Self:
        """Tries it on a frame, so that a bad one is refused before it serves."""
        try:
            answer = self.predict([FrameFeatures.blank()])
        except Exception as error:  # the runtime's errors share no narrower base class
            raise InputError(f"version {self.version} does not run: {error}") from error
        if not ((answer >= 0) & (answer <= 1)).all():
            raise InputError(f"version {self.version} does not give probabilities")
        return self

    def predict(self, frames: Sequence[FrameFeatures]) -> Floats:
        # One run a frame, since the shape of a product decides the order of its sums.
        rows = [self._session.run(None, head_inputs([frame]))[0] for frame in frames]
        return np.array(rows, np.float32).reshape(len(frames), len(self.classes))

    @cached_property
    def _session(self) -> Any:
        try:
            return open_session(self._content, "cpu", threads=1)
        except Exception as error:  # the runtime's errors share no narrower base class
            raise SetupError(f"the model's file is damaged ({self.version}): {error}") from error


class LocalModels:
    """One set of versions. A swap makes another, so that work under way keeps its own."""

    def __init__(self, encoder: LazyEncoder, heads: Mapping[str, LoadedHead]) -> None:
        self.encoder, self.heads = encoder, heads
        self.device = encoder.device
        self.encoder_variant = encoder.variant
        self.classes = {name: head.classes for name, head in heads.items()}
        self.versions = {name: head.version for name, head in heads.items()}
        self.versions[ENCODER] = encoder.variant

    def encode(self, samples: Sequence[Sample]) -> list[FrameFeatures]:
        return self.encoder.loaded.encode(samples)

    def predict(self, head: str, frames: Sequence[FrameFeatures]) -> Floats:
        return self.heads[head].predict(frames)


@cache
def shipped_heads() -> dict[str, LoadedHead]:
    return {
        name: LoadedHead(f"shipped-{shipped.version_of(path)}", classes, path.read_bytes())
        for name, classes in HEADS.items()
        if (path := shipped.head_file(name)).exists()
    }


def load_models(settings: ClassifierSettings, threads: int) -> LocalModels:
    """The shipped ones, opened and tried."""
    encoder = LazyEncoder(settings, threads)
    _ = encoder.loaded
    return LocalModels(encoder, {name: head.checked() for name, head in shipped_heads().items()})
