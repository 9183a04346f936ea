"""Mine vlogs for clean, labelled clips of hands handling everyday objects."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from vlogmine_core.errors import InputError, SetupError, VlogmineError

if TYPE_CHECKING:
    from vlogmine.api import clips, label, mine, search, segment
    from vlogmine.exporting import export

__all__ = [
    "InputError",
    "SetupError",
    "VlogmineError",
    "clips",
    "export",
    "label",
    "mine",
    "search",
    "segment",
]
DEFAULT_WORKSPACE = Path("vlogmine-data")


def __getattr__(name: str) -> object:
    # On demand, so that `--help` and the workers do not pay for the API's imports.
    if name in __all__:
        module = "exporting" if name == "export" else "api"
        return getattr(import_module(f"vlogmine.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
