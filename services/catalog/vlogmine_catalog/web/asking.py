"""What the address of the grid asks for. Its names are those of a Selection, and three more."""

from dataclasses import dataclass
from typing import Self
from urllib.parse import urlencode

from pydantic import BaseModel, Field, ValidationError
from starlette.datastructures import QueryParams

from vlogmine_catalog.selection import Selection, select
from vlogmine_core.errors import InputError

SEVERAL = ("objects", "verbs")
MAX_PARAMETERS = 200


class View(BaseModel):
    q: str = Field("", max_length=500)
    like: str = ""
    page: int = Field(1, ge=1, le=10**9)


@dataclass(frozen=True)
class Asked:
    selection: Selection
    view: View
    pairs: list[tuple[str, str]]  # without the page

    @classmethod
    def of(cls, query: QueryParams) -> Self:
        # A form sends its empty fields too.
        given = [*dict.fromkeys(pair for pair in query.multi_items() if pair[1].strip())]
        if len(given) > MAX_PARAMETERS:
            raise InputError(f"at most {MAX_PARAMETERS} filters can be set")
        values: dict[str, object] = dict(given)
        values |= {name: [value for key, value in given if key == name] for name in SEVERAL}
        own = {name: values.pop(name) for name in View.model_fields if name in values}
        try:
            view = View.model_validate(own)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"{fault['loc'][0]}: {fault['msg']}") from None
        unsaid = {"page", "like"} if view.q else {"page"}
        pairs = [pair for pair in given if pair[0] not in unsaid and pair != ("fate", "kept")]
        return cls(select(values), view, pairs)

    def at_page(self, page: int) -> str:
        return _address(self.pairs if page == 1 else [*self.pairs, ("page", str(page))])

    def without(self, pair: tuple[str, str]) -> str:
        return _address([other for other in self.pairs if other != pair])


def _address(pairs: list[tuple[str, str]]) -> str:
    return f"/?{urlencode(pairs)}" if pairs else "/"
