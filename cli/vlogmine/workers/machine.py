"""Shares this machine's cores and memory among workers, and gets the models ready for them."""

import math
from collections.abc import Callable
from importlib.util import find_spec

from vlogmine.workers import jobs
from vlogmine_core.cores import cores
from vlogmine_core.errors import InputError, SetupError
from vlogmine_core.settings import Settings
from vlogmine_core.workers import Workers, notes_to

WORKER_BYTES = 2**30  # an encoder and a 4K decoder, with room to spare


def share_cores(settings: Settings, items: int) -> tuple[int, int]:
    """The number of workers, and of threads for the models in each."""
    workers = 1 if items < 2 else min(settings.workers or _most_workers(), items)
    return workers, max(1, cores() // workers)


def _most_workers() -> int:
    import psutil  # which one file does without

    return max(1, min(cores(), psutil.virtual_memory().available // WORKER_BYTES))


def has_trainer() -> bool:
    return find_spec("torch") is not None


def require_trainer() -> None:
    if not has_trainer():
        raise SetupError("this needs PyTorch: run `make setup`, or install the `trainer` extra")


def prepare_models(settings: Settings, workers: Workers, note: Callable[[str], None]) -> None:
    """In a worker, which will need these imports anyway, and with no limit on a slow download."""
    [(_, built)] = workers.run(jobs.prepare_models, [settings.classifier], math.inf, notes_to(note))
    if isinstance(built, InputError):
        raise SetupError(f"the encoder could not be built: {built}")
    if built:
        workers.close()  # gives back the memory of the build
