"""What a build makes of two pictures on the CPU, which a GPU must repeat before it is used."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from vlogmine_core.errors import SetupError
from vlogmine_core.features import IMAGE_SIDE, Floats

OUTPUTS = ["pooled", "patches"]
LEAST_COSINE = 0.999  # rounding to fp16 at every node stays above 0.9999
ADVICE = "use --device cpu, and report this with the GPU's name and its driver's version"

Pictures = NDArray[np.uint8]


@dataclass(frozen=True)
class KnownAnswer:
    pictures: Pictures
    pooled: Floats
    patches: Floats

    @classmethod
    def of(cls, session: Any) -> Self:
        blots = np.random.default_rng(0).integers(0, 256, (2, 9, 9, 3), np.uint8)
        pictures = np.array(
            [cv2.resize(each, (IMAGE_SIDE, IMAGE_SIDE)) for each in blots], np.uint8
        )
        return cls(pictures, *session.run(OUTPUTS, {"picture": pictures}))

    @classmethod
    def beside(cls, model: Path) -> Self:
        with np.load(model.with_suffix(".npz")) as arrays:
            return cls(**arrays)

    def save_beside(self, model: Path) -> None:
        np.savez(model.with_suffix(".npz"), **asdict(self))

    def check(self, answers: list[Floats]) -> None:
        """`answers` are to the pictures in turn, over and over."""
        for name, known, given in zip(OUTPUTS, (self.pooled, self.patches), answers, strict=True):
            given = given.reshape(len(given), -1)
            known = np.resize(known, given.shape)
            # The cosine if both are of one length, and less if not.
            likeness = 1 - (np.square(given - known).sum(1) / np.square(known).sum(1)).max() / 2
            if not likeness >= LEAST_COSINE:
                raise SetupError(
                    f"the GPU gives a wrong result: its `{name}` agrees with the CPU's to "
                    f"{likeness:.4f}, not {LEAST_COSINE}; {ADVICE}"
                )
