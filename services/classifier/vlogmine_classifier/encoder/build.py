"""First use: downloads the published weights and builds one form of the encoder from them."""

import os
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from filelock import FileLock, Timeout
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load, load_file

from vlogmine_classifier.devices import open_session
from vlogmine_classifier.encoder.fp16 import Fp16
from vlogmine_classifier.encoder.int8 import Int8
from vlogmine_classifier.encoder.known_answer import KnownAnswer
from vlogmine_classifier.encoder.variants import Form
from vlogmine_core import shipped
from vlogmine_core.errors import SetupError
from vlogmine_core.features import Floats
from vlogmine_core.models import ENCODER_REPOSITORY, ENCODER_REVISION
from vlogmine_core.storage.store import atomic_write

PUBLISHED_FILE = "model.safetensors"


def build_encoder(
    model: Path, form: Form, report: Callable[[str], None], tuned: bytes = b""
) -> None:
    """The model file appears last and whole, so where it exists the build is complete."""
    folder = model.parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / "build.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            report("Waiting for another process that is building the encoder")
            lock.acquire()
        try:
            if not model.exists():
                published = _download(report)
                report(f"Building the {form} encoder in {folder}")
                _write(published, model, form, load(tuned) if tuned else {})
        finally:
            lock.release()
    except OSError as error:
        raise SetupError(f"cannot build the encoder in {folder}: {error}") from error


def _download(report: Callable[[str], None]) -> Path:
    cached = try_to_load_from_cache(ENCODER_REPOSITORY, PUBLISHED_FILE, revision=ENCODER_REVISION)
    if isinstance(cached, str):
        return Path(cached)
    report(f"Downloading {ENCODER_REPOSITORY} from huggingface.co (1.5 GB, once)")
    try:
        return Path(hf_hub_download(ENCODER_REPOSITORY, PUBLISHED_FILE, revision=ENCODER_REVISION))
    except Exception as error:  # the hub's client passes on those of each of its transports
        raise SetupError(f"cannot download {ENCODER_REPOSITORY}: {error}") from error


def _write(published: Path, model: Path, form: Form, tuned: Mapping[str, Floats]) -> None:
    def weight(name: str) -> Floats:
        if name in tuned:
            return tuned[name]
        # Opened anew each time, or every page read so far would stay mapped.
        try:
            with safe_open(published, "numpy") as file:
                tensor: Floats = file.get_tensor(f"vision_model.{name}")
        except SafetensorError as error:
            raise SetupError(f"{published.resolve()} is damaged; delete it and retry") from error
        return tensor

    scratch = model.parent / "partial"
    shutil.rmtree(scratch, ignore_errors=True)  # what a killed build left
    with model.with_suffix(".weights").open("wb") as weights:
        tower = Int8 if form == "int8" else Fp16
        graph = tower(weights, weight, load_file(shipped.CALIBRATION)).model().SerializeToString()
        weights.flush()
        os.fsync(weights.fileno())
    if form == "fp16":
        draft = model.with_suffix(".draft")  # beside the weights, which it names
        draft.write_bytes(graph)
        KnownAnswer.of(open_session(draft, "cpu", threads=1, optimise=False)).save_beside(model)
        draft.unlink()
    with atomic_write(model, scratch) as file:
        file.write(graph)
