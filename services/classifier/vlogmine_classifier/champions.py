"""Follows the registry, so that a process always has the best models that load."""

import threading
from collections.abc import Callable, Sequence

from vlogmine_classifier.loading import LazyEncoder, LoadedHead, LocalModels, shipped_heads
from vlogmine_core.errors import InputError, SetupError
from vlogmine_core.learning_pb2 import ModelVersion
from vlogmine_core.settings import ClassifierSettings
from vlogmine_core.storage.registry import ENCODER, Registry

Part = LazyEncoder | LoadedHead


class Champions:
    """`current` is replaced whole, so other threads may read it at any time."""

    def __init__(
        self, settings: ClassifierSettings, threads: int, shipped: LocalModels | None = None
    ) -> None:
        shipped = shipped or LocalModels(LazyEncoder(settings, threads), shipped_heads())
        self.shipped, self._settings, self._threads = shipped, settings, threads
        self._parts: dict[tuple[int, str], Part] = {}  # by number and checksum
        self._refreshing = threading.Lock()
        self.current = shipped
        self.faults: dict[str, str] = {}  # by model, why its champion does not serve

    def refresh(self, registry: Registry, warn: Callable[[str], None]) -> LocalModels:
        """A version that does not load leaves the one before it serving."""
        with self._refreshing:
            chosen: dict[str, Part] = {}
            faults: dict[str, str] = {}
            for promotion in reversed(registry.promotions()):
                if promotion.model not in chosen:
                    try:
                        chosen[promotion.model] = self._load(registry, promotion.number)
                    except InputError as error:
                        faults.setdefault(promotion.model, str(error))
            for model, cause in faults.items() - self.faults.items():
                warn(f"The champion of {model} is passed over: {cause}")
            self._parts = {key: p for key, p in self._parts.items() if p in chosen.values()}
            self.faults = faults
            models = self._combine(list(chosen.items()))
            if (models.encoder, models.heads) != (self.current.encoder, self.current.heads):
                self.current = models
            return self.current

    def trying(self, registry: Registry, number: int) -> LocalModels:
        """The champions, with one other version in the place of its model's."""
        tried = registry.version(number).model, self._load(registry, number)
        return self._combine([(ENCODER, self.current.encoder), *self.current.heads.items(), tried])

    def with_encoder(self, tuned: bytes) -> LocalModels:
        return LocalModels(LazyEncoder(self._settings, self._threads, tuned), self.current.heads)

    def _combine(self, parts: Sequence[tuple[str, Part]]) -> LocalModels:
        encoders = [self.shipped.encoder, *(p for _, p in parts if isinstance(p, LazyEncoder))]
        heads = {model: part for model, part in parts if isinstance(part, LoadedHead)}
        return LocalModels(encoders[-1], {**self.shipped.heads, **heads})

    def _load(self, registry: Registry, number: int) -> Part:
        version = registry.version(number)
        if (key := (number, version.sha256)) not in self._parts:
            self._parts[key] = self._open(version, registry.content(version))
        return self._parts[key]

    def _open(self, version: ModelVersion, content: bytes) -> Part:
        number = version.number
        if version.model != ENCODER:
            return LoadedHead(str(number), version.classes, content).checked()
        try:
            encoder = self.with_encoder(content).encoder
            _ = encoder.loaded
        except SetupError:
            raise  # this machine's fault, and not the version's
        except Exception as error:  # safetensors and the graph's builder share no base class
            raise InputError(f"version {number} does not build: {error}") from error
        return encoder
