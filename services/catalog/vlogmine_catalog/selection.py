"""The filters that browsing, search, stats and export share."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from vlogmine_core.errors import InputError


class Selection(BaseModel):
    """A clip must pass every filter that is set. By default that leaves all kept clips."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    fate: Literal["kept", "dropped", "all"] = "kept"
    objects: tuple[str, ...] = Field((), description="It shows all of these being touched.")
    verbs: tuple[str, ...] = Field((), description="All of these apply to it.")
    hand_state: str | None = Field(None, description="Its commonest hand state.")
    scene: str | None = Field(None, description="Its likeliest scene.")
    view: Literal["first_person", "third_person"] | None = None
    min_hand_visibility: float | None = Field(None, ge=0, le=1)
    min_hand_size: float | None = Field(None, ge=0, le=1)
    max_hands_cut: float | None = Field(None, ge=0, le=1)
    min_seconds: float | None = Field(None, ge=0)
    max_seconds: float | None = Field(None, ge=0)
    uploader: str | None = None
    licence: str | None = None
    split: Literal["train", "validation", "test"] | None = None
    video_id: str | None = None

    @field_validator("objects", "verbs", mode="before")
    @classmethod
    def _one_or_several(cls, names: object) -> object:
        return (names,) if isinstance(names, str) else names


def select(filters: Mapping[str, Any], known_as: Mapping[str, str] | None = None) -> Selection:
    """None leaves a filter unset. `known_as` has the names by which a message calls them."""
    try:
        return Selection(**{name: value for name, value in filters.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        if first["type"] == "extra_forbidden":
            names = ", ".join(Selection.model_fields)
            raise InputError(f"there is no filter {name}; there are {names}") from None
        raise InputError(f"{(known_as or {}).get(name, name)}: {first['msg']}") from None
