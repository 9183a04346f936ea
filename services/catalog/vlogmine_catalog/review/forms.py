"""What the review page sends."""

import unicodedata
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from vlogmine_catalog.review.questions import QUESTIONS

MAX_NAME = 60
MAX_PEOPLE = 50
MAX_ITEMS = 50
MAX_SKIPPED = 5000


def plain(text: str) -> str:
    """One spelling for `Tea  Pot` and `tea pot`."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _name(text: str) -> str:
    if not (name := plain(text)) or not name.isprintable():
        raise ValueError("a name needs some letters, and no control characters")
    return name


def _task(name: str) -> str:
    if name not in QUESTIONS:
        raise ValueError(f"the tasks are {', '.join(QUESTIONS)}")
    return name


Name = Annotated[str, Field(max_length=MAX_NAME), AfterValidator(_name)]
TaskName = Annotated[str, AfterValidator(_task)]
ReviewId = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Asking(Form):
    task: TaskName
    annotator: Name
    people: int = Field(1, ge=1, le=MAX_PEOPLE)
    mode: Literal["mixed", "sample", "known"] = "mixed"
    count: int = Field(5, ge=0, le=MAX_ITEMS)
    held: tuple[str, ...] = Field((), max_length=MAX_ITEMS)  # the clips that the page has waiting
    skipped: tuple[str, ...] = Field((), max_length=MAX_SKIPPED)  # in setting known answers
    clip_id: str | None = None  # one that is wanted first


class Answer(Form):
    id: ReviewId
    task: TaskName
    annotator: Name
    clip_id: str
    kind: Literal["answer", "known", "unsure", "adult"] = "answer"
    labels: frozenset[str] = frozenset()
    other_objects: frozenset[Name] = Field(frozenset(), max_length=MAX_ITEMS)
    frame_us: int | None = None
    sampled: bool = False


class Undoing(Form):
    id: ReviewId
    video_id: str
