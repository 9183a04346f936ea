"""How far the review has come, and what it has shown."""

from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sql

from vlogmine_catalog.reading import Catalog
from vlogmine_catalog.review.history import History
from vlogmine_catalog.review.precision import Share, precision_of, sample_among
from vlogmine_catalog.review.reliability import Annotator, annotators_of
from vlogmine_catalog.review.subjects import Subjects, is_askable
from vlogmine_catalog.review.tallies import Tally, video_of
from vlogmine_catalog.schema import clips
from vlogmine_core.outcomes import DropReason
from vlogmine_core.review_pb2 import Review


@dataclass(frozen=True)
class TaskProgress:
    answered: int
    open: int
    by_several: int
    alike: int  # of those, where all chose the same
    known: int


@dataclass(frozen=True)
class Progress:
    precision: Share | None
    test_precision: Share | None
    undecided: int  # in the sample
    waiting: int  # drawn for the sample, and without an answer
    unlabelled: int
    tasks: dict[str, TaskProgress]
    annotators: list[Annotator]
    known: list[tuple[str, Review]]  # with the video's id; the newest first
    flags: list[tuple[str, Review]]


def progress_of(history: History, subjects: Subjects, catalog: Catalog) -> Progress:
    with history.whole():
        by_task = {task: list(board.tallies.values()) for task, board in history.boards.items()}
        flags = [(flag.video_id, flag) for flag in history.flags()]
    every = [tally for tallies in by_task.values() for tally in tallies]
    judged = by_task["interaction"]
    sample = sample_among(judged)
    if waiting := _unanswered(catalog, judged, up_to=1):
        waiting = _unanswered(catalog, judged, up_to=sample[0].clip.draw) if sample else 0
    else:  # every kept clip has an answer, so none was chosen before another
        sample = [tally for tally in judged if tally.pipeline_kept]
    known = [(video_of(tally.clip.id), tally.known) for tally in every if tally.known]
    totals = subjects.counts()
    return Progress(
        precision=precision_of(sample),
        test_precision=precision_of(tally for tally in sample if tally.clip.split == "test"),
        undecided=sum(tally.passes is None for tally in sample),
        waiting=waiting,
        unlabelled=len(awaiting_labels(catalog)),
        tasks={task: _task(task, tallies, totals[task]) for task, tallies in by_task.items()},
        annotators=annotators_of(every),
        known=sorted(known, key=lambda each: -each[1].added_us),
        flags=sorted(flags, key=lambda each: -each[1].added_us),
    )


def awaiting_labels(catalog: Catalog) -> set[str]:
    """The dropped clips that people keep. Each is kept once it has been labelled."""
    is_dropped = clips.c.drop_reason == DropReason.NO_INTERACTION.value
    query = sql.select(clips.c.id).where(is_dropped, clips.c.interaction == 1, ~clips.c.labelled)
    with catalog.reading() as db:
        return set(db.scalars(query))


def _unanswered(catalog: Catalog, judged: Collection[Tally], up_to: float) -> int:
    """Of the kept clips with no later draw."""
    query = sql.select(sql.func.count()).where(clips.c.kept, clips.c.draw + 0 <= up_to)
    with catalog.reading() as db:
        kept = db.execute(query).scalar_one()
    return kept - sum(not t.clip.drop_reason and t.clip.draw <= up_to for t in judged)


def _task(task: str, tallies: Collection[Tally], total: int) -> TaskProgress:
    several = [tally for tally in tallies if tally.voters > 1]
    return TaskProgress(
        answered=len(tallies),
        open=total - sum(is_askable(task, tally.clip.drop_reason) for tally in tallies),
        by_several=len(several),
        alike=sum(len(set(tally.chosen.values())) == 1 for tally in several),
        known=sum(tally.known is not None for tally in tallies),
    )
