"""Reads a service's answers, in which one bad entry costs only itself."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

import httpx
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from vlogmine_core.errors import InputError, PassingError
from vlogmine_core.settings.sources import SourceSettings
from vlogmine_crawler.sources.licences import normalise
from vlogmine_crawler.sources.source import Candidate, Page

LONGEST_TEXT = 500


class Json(BaseModel):
    """The fields that matter here of an object that a service sends."""

    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)


Model = TypeVar("Model", bound=BaseModel)
Entry = TypeVar("Entry")


def require_ok(response: httpx.Response, detail: str = "") -> None:
    status = response.status_code
    if status != httpx.codes.OK:
        kind = PassingError if status >= 500 or status == 408 else InputError
        raise kind(f"the server answered {status} {plain(detail) or response.reason_phrase}")


def read_json(response: httpx.Response, model: type[Model]) -> Model:
    """An answer of another shape is taken for a maintenance page, never for the end of a list."""
    require_ok(response)
    try:
        return model.model_validate_json(response.content)
    except ValidationError as error:
        raise PassingError(f"the answer is not this service's: {_fault(error)}") from None


def page_of(
    entries: Iterable[tuple[str, Entry]],
    convert: Callable[[Entry], Iterable[Candidate]],
    own: SourceSettings,
    cursor: str | None = None,
) -> Page:
    """Each entry comes with the name by which a message calls it."""
    candidates: dict[str, Candidate] = {}
    problems = []
    for name, entry in entries:
        try:
            for candidate in convert(entry):
                candidates.setdefault(candidate.url, _tidy(candidate, own))
        except PassingError:
            raise  # the page is asked for again, or the entry would be lost
        except (InputError, ValidationError) as error:
            cause = _fault(error) if isinstance(error, ValidationError) else error
            problems.append(f"{plain(name)}: {cause}")
    return Page(list(candidates.values()), cursor, problems)


def numbered(entries: Iterable[Entry], after: int = 0) -> list[tuple[str, Entry]]:
    return [(f"entry {number}", entry) for number, entry in enumerate(entries, after + 1)]


def plain(text: str) -> str:
    """One short line that any database and any event can hold."""
    line = " ".join(text.replace("\0", "").split())[:LONGEST_TEXT]
    return line.encode(errors="replace").decode()


def _tidy(candidate: Candidate, own: SourceSettings) -> Candidate:
    seconds = candidate.duration_seconds
    return replace(
        candidate,
        uploader=plain(candidate.uploader) or own.uploader,
        licence=normalise(plain(candidate.licence)) or normalise(own.licence),
        title=plain(candidate.title),
        follow=plain(candidate.follow),
        duration_seconds=seconds if seconds and 0 < seconds < math.inf else None,
    )


def _fault(error: ValidationError) -> str:
    first = error.errors()[0]
    return plain(f"{'.'.join(map(str, first['loc']))} {first['msg'].lower()}")
