"""The filters that browsing, search, stats and export share."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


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
