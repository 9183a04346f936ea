"""The further keywords of the Python calls that select clips."""

from typing import Any

from vlogmine_catalog.selection import Selection, select
from vlogmine_core.settings import Settings


def selection_and_settings(keywords: dict[str, Any]) -> tuple[Selection, dict[str, Any]]:
    settings = {name: value for name, value in keywords.items() if name in Settings.model_fields}
    return select({name: keywords[name] for name in keywords.keys() - settings}), settings
