"""Mine vlogs for clean, labelled clips of hands handling everyday objects."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from vlogmine_core.errors import InputError, SetupError, VlogmineError

if TYPE_CHECKING:
    from vlogmine.api import clips, label, mine, search, segment
    from vlogmine.dataset.export import export
    from vlogmine.dataset.stats import stats
    from vlogmine.forgetting.erasing import forget

__all__ = [
    "InputError",
    "SetupError",
    "VlogmineError",
    "clips",
    "export",
    "forget",
    "label",
    "mine",
    "search",
    "segment",
    "stats",
]
DEFAULT_WORKSPACE = Path("vlogmine-data")
# The rest is in `api`. No module may have a function's name: importing it would hide the function.
_HOMES = {"export": "dataset.export", "forget": "forgetting.erasing", "stats": "dataset.stats"}


def __getattr__(name: str) -> object:
    # On demand, so that `--help` and the workers do not pay for the API's imports.
    if name in __all__:
        return getattr(import_module(f"vlogmine.{_HOMES.get(name, 'api')}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
