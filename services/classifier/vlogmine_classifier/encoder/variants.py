"""The encoder's forms, and the names that their builds and their features go by."""

import hashlib
from pathlib import Path
from typing import Literal

from vlogmine_core import shipped

Form = Literal["int8", "fp16"]

GRAPH_VERSION = 4  # raise it with any change to the graph, or users keep running their old build
# Raise this only where a graph's features differ from the last one's by more than rounding:
# every stored frame is then encoded again.
FEATURES_VERSION = 2


def model_path(cache_dir: Path, form: Form, tuned: bytes = b"") -> Path:
    """Its folder's name is the variant. `tuned` holds the weights that fine-tuning changed."""
    variant = f"siglip2-b16-{form}-{FEATURES_VERSION}-{shipped.feature_space()}"
    if tuned:
        variant += f"-tuned-{hashlib.sha256(tuned).hexdigest()[:8]}"
    return cache_dir / "encoders" / variant / f"encoder-{GRAPH_VERSION}.onnx"
