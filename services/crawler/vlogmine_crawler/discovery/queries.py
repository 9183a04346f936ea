"""Expands the templates of `queries.toml`, and of the user's file, into search queries."""

import hashlib
import itertools
import math
import re
import tomllib
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from vlogmine_core.errors import SetupError
from vlogmine_core.settings import Settings

SHIPPED = Path(__file__).with_suffix(".toml")
FIRST_YEAR = 2013
MOST_QUERIES = 100_000
SLOT = re.compile(r"\{([^{}]*)\}")

Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class QueryFile(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    format_version: Literal[1] = 1
    languages: dict[str, dict[str, list[Phrase]]] = {}  # `templates`, and each slot's phrases


def search_queries(settings: Settings) -> list[str]:
    return list(queries_with_languages(settings))


def queries_with_languages(settings: Settings) -> dict[str, str]:
    """Each query's language. Templates and languages take turns, so any start is a fair mix."""
    languages = _read(SHIPPED)
    if path := settings.crawler.queries_file:
        for language, lists in _read(path.expanduser()).items():
            for name, phrases in lists.items():
                languages.setdefault(language, {}).setdefault(name, []).extend(phrases)
    years = [str(year) for year in range(FIRST_YEAR, date.today().year + 1)]
    turns: list[tuple[int, int, str, str]] = []
    for language, lists in languages.items():
        for place, template in enumerate(lists.get("templates", [])):
            found = _expand(template, {"year": years, **lists}, language, MOST_QUERIES - len(turns))
            # By a hash, so that adding a phrase leaves the order of the others as it was.
            found.sort(key=lambda query: hashlib.sha256(query.encode()).digest())
            turns += [(turn, place, language, query) for turn, query in enumerate(found)]
    turns.sort(key=lambda entry: entry[:2])
    distinct: dict[str, tuple[str, str]] = {}
    for *_, language, query in turns:
        distinct.setdefault(query.casefold(), (query, language))
    return dict(distinct.values())


def _expand(
    template: str, slots: Mapping[str, Sequence[str]], language: str, most: int
) -> list[str]:
    pieces = SLOT.split(template)  # text and slots' names, in turn
    for name in pieces[1::2]:
        if name not in slots or name == "templates":
            raise SetupError(f"the template {template!r} needs a list {name!r} under {language!r}")
    choices = [slots[piece] if at % 2 else [piece] for at, piece in enumerate(pieces)]
    if math.prod(map(len, choices)) > most:
        raise SetupError(f"with the template {template!r} there are over {MOST_QUERIES} queries")
    return [" ".join("".join(parts).split()) for parts in itertools.product(*choices)]


def _read(path: Path) -> dict[str, dict[str, list[str]]]:
    try:
        return QueryFile.model_validate(tomllib.loads(path.read_text("utf-8-sig"))).languages
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise SetupError(f"bad entry in {path}: {'; '.join(faults)}") from error
    except (OSError, ValueError) as error:
        raise SetupError(f"cannot read the queries in {path} as UTF-8 TOML: {error}") from error
