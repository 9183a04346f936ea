"""Published model versions, and which of them are the champions.

Nothing here is ever overwritten. A file is stored before the version that names it, and numbers
are claimed by create-only writes, so readers see no half and two trainers lose nothing.
"""

import hashlib
import time
from collections.abc import Callable, Mapping, Sequence

from vlogmine_core import shipped
from vlogmine_core.errors import InputError, SetupError
from vlogmine_core.learning_pb2 import Lineage, ModelVersion, Promotion
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import Store, load, save_once

ENCODER = "encoder"


class Registry:
    def __init__(self, store: Store) -> None:
        self._store = store

    def publish(self, version: ModelVersion, content: bytes) -> ModelVersion:
        """Fills in its number, checksum and time. It serves only once it is promoted."""
        version.sha256 = hashlib.sha256(content).hexdigest()
        version.feature_space = shipped.feature_space()
        version.published_us = time.time_ns() // 1000
        self._store.put(keys.model_file(version.sha256), content)
        while True:
            version.number = self._last(keys.VERSIONS) + 1
            if save_once(self._store, keys.numbered(keys.VERSIONS, version.number), version):
                return version

    def versions(self) -> list[ModelVersion]:
        return [load(self._store, key, ModelVersion) for key in self._store.keys(keys.VERSIONS)]

    def version(self, number: int) -> ModelVersion:
        try:
            return load(self._store, keys.numbered(keys.VERSIONS, number), ModelVersion)
        except KeyError:
            raise InputError(f"there is no version {number}") from None

    def content(self, version: ModelVersion) -> bytes:
        if version.feature_space != shipped.feature_space():
            raise InputError(f"version {version.number} was made for another encoder")
        try:
            content = self._store.get(keys.model_file(version.sha256))
        except KeyError:
            raise InputError(f"the file of version {version.number} is missing") from None
        if hashlib.sha256(content).hexdigest() != version.sha256:
            raise InputError(f"the file of version {version.number} does not have its checksum")
        return content

    def promotions(self) -> Sequence[Promotion]:
        return self._lineage(self._last(keys.LINEAGES))

    def champions(self) -> dict[str, int]:
        """A model that is absent here serves as it was shipped."""
        return _champions(self.promotions())

    def promote(
        self, versions: Sequence[ModelVersion], rivals: Mapping[str, int] | None = None
    ) -> list[ModelVersion]:
        """In one step. Returns those promoted.

        `rivals` are the champions that they were measured against. One whose rival has been
        replaced since has proved nothing, and is left out.
        """
        for version in versions:
            self.content(version)
        promoted: list[ModelVersion] = []

        def add(standing: Sequence[Promotion], step: int) -> list[Promotion]:
            now = _champions(standing)
            beaten = now if rivals is None else rivals
            promoted[:] = [
                version
                for version in versions
                if beaten.get(version.model) == now.get(version.model) != version.number
            ]
            new = (Promotion(model=each.model, number=each.number, step=step) for each in promoted)
            return [*standing, *new]

        self._change(add)
        return promoted

    def roll_back(self, model: str | None = None) -> list[Promotion]:
        """Undoes the last step that stands, or one model's last promotion. Returns what went."""
        undone: list[Promotion] = []

        def remove(standing: Sequence[Promotion], _: int) -> list[Promotion]:
            own = [each for each in standing if model in (None, each.model)]
            if not own:
                raise SetupError(f"{model or 'every model'} is as it was shipped")
            undone[:] = [each for each in own if each.step == own[-1].step]
            return [each for each in standing if each not in undone]

        self._change(remove)
        return undone

    def _change(self, change: Callable[[Sequence[Promotion], int], list[Promotion]]) -> None:
        while True:
            step = self._last(keys.LINEAGES) + 1
            standing = self._lineage(step - 1)
            changed = change(standing, step)
            key = keys.numbered(keys.LINEAGES, step)
            if changed == standing or save_once(self._store, key, Lineage(promotions=changed)):
                return

    def _lineage(self, step: int) -> list[Promotion]:
        key = keys.numbered(keys.LINEAGES, step)
        return list(load(self._store, key, Lineage).promotions) if step else []

    def _last(self, prefix: str) -> int:
        found = self._store.keys(prefix)
        return int(found[-1].removeprefix(prefix).removesuffix(".pb")) if found else 0


def _champions(promotions: Sequence[Promotion]) -> dict[str, int]:
    return {promotion.model: promotion.number for promotion in promotions}
