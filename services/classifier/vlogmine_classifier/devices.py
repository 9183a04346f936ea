"""Opens ONNX Runtime sessions, and finds out where they really run."""

import shutil
import sys
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any, Literal

import onnxruntime

from vlogmine_core.errors import SetupError

Device = Literal["cpu", "cuda"]

CUDA = "CUDAExecutionProvider"
PROVIDERS = {"cpu": ["CPUExecutionProvider"], "cuda": [CUDA, "CPUExecutionProvider"]}
ERRORS_ONLY = 3


def choose_device(asked: str) -> Device:
    if asked == "cpu":
        return "cpu"
    fault = cuda_fault()
    if fault and asked == "cuda":
        raise SetupError(f"the device is set to cuda, but {fault}")
    return "cpu" if fault else "cuda"


def has_fallen_back(asked: str, device: str) -> bool:
    """On the CPU unasked, where a driver or the runtime's build shows that a GPU was meant."""
    if asked == "cpu" or device == "cuda":
        return False
    return CUDA in onnxruntime.get_available_providers() or bool(shutil.which("nvidia-smi"))


@cache
def cuda_fault() -> str | None:
    """Why CUDA cannot be used. The runtime lists it even where it cannot load, so run something."""
    if CUDA not in onnxruntime.get_available_providers():
        return "this ONNX Runtime has no CUDA support; install onnxruntime-gpu in its place"
    from vlogmine_classifier.encoder.graph import trial  # onnx is slow to import

    try:
        with redirect_stdout(sys.stderr):  # it prints what is missing, and stdout may be JSON
            onnxruntime.preload_dlls()
        model, inputs = trial()
        open_session(model, "cuda", threads=1).run(None, inputs)
    except Exception as error:  # the runtime's errors share no narrower base class
        return f"CUDA does not load: {error}"
    return None


def open_session(model: Path | bytes, device: Device, threads: int, optimise: bool = True) -> Any:
    """A graph that was fused by hand opens faster, and runs faster, without `optimise`."""
    options = onnxruntime.SessionOptions()
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = threads
    options.log_severity_level = ERRORS_ONLY
    # Idle threads would otherwise spin, on cores that other workers need.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(model, options, PROVIDERS[device], enable_fallback=False)
    if device == "cuda" and CUDA not in session.get_providers():
        raise SetupError("ONNX Runtime fell back to the CPU; check the NVIDIA driver and libraries")
    return session
