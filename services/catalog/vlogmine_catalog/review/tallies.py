"""Who has answered which item. An item is a task and a clip, or for thumbnails a video."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from vlogmine_catalog.corrections import about, covers, verdicts_among
from vlogmine_catalog.review.forms import plain
from vlogmine_catalog.review.questions import QUESTIONS
from vlogmine_core.answers.annotations import Answers
from vlogmine_core.events_pb2 import Clip
from vlogmine_core.learning_pb2 import Annotation
from vlogmine_core.outcomes import DropReason
from vlogmine_core.review_pb2 import Review
from vlogmine_core.stored_pb2 import Manifest

KNOWN_ANNOTATOR = "known-answer"  # whose imported answers are known ones

Chosen = frozenset[str] | None  # None for "I cannot tell"
ItemKey = tuple[str, str]  # the task, and the id of the clip or the video


class Indexed(NamedTuple):
    """A clip as the index shows it, with people's corrections."""

    id: str
    draw: float
    split: str
    drop_reason: str | None


@dataclass(slots=True)
class Tally:
    clip: Indexed  # for thumbnails, any clip of the video
    start_us: int  # of the first answer's range: for a hand state, its frame
    answered_us: int  # when the first came
    pipeline_kept: bool  # whatever people said since
    chosen: dict[str, Chosen] = field(default_factory=dict)  # by annotator, tests too
    voters: int = 0
    sampled_us: int = 0  # when it was last answered for the random sample
    known: Review | None = None
    passes: bool | None = None  # as hand contact, by the majority, and not flagged

    @property
    def flagged(self) -> bool:
        return self.clip.drop_reason == DropReason.FLAGGED

    def tests(self, annotator: str) -> bool:
        """Whether this person's answer has one to be held against."""
        return self.known is not None and self.known.annotation.annotator != annotator


def key_of(task: str, clip_id: str) -> ItemKey:
    return task, video_of(clip_id) if task == "thumbnails" else clip_id


def video_of(clip_id: str) -> str:
    return clip_id.rpartition("_")[0]


def chosen_in(answer: Annotation) -> Chosen:
    return frozenset(answer.labels) if answer.asked else None


def tallies_of(
    manifest: Manifest, answers: Answers, indexed: Mapping[str, Indexed]
) -> dict[ItemKey, Tally]:
    """`manifest` is the store's own, which holds the pipeline's decisions."""
    tallies: dict[ItemKey, Tally] = {}
    voters = defaultdict(set)
    said = verdicts_among(answers)
    for review in sorted(_by_people(answers), key=lambda review: review.added_us):
        answer = review.annotation
        is_flag = review.purpose == Review.FLAG
        task = "interaction" if is_flag else answer.task  # a flag settles whether to keep it
        for clip in _clips_in(manifest, review):
            if clip.id not in indexed:  # cut a moment ago
                continue
            key = key_of(task, clip.id)
            if key not in tallies:
                tally = Tally(indexed[clip.id], answer.start_us, review.added_us, clip.kept)
                tallies[key] = tally
                if task == "interaction" and (values := about(clip.segment, said).get(task)):
                    tally.passes = bool(values[task])
                if tally.flagged:
                    tally.passes = False
            tally = tallies[key]
            if review.sampled_clip == clip.id and answer.task == task:
                tally.sampled_us = review.added_us
            # Of a clip's hand states, the frame that was answered first is the item.
            if is_flag or (task == "hand_states" and answer.start_us != tally.start_us):
                continue
            tally.chosen[plain(answer.annotator)] = chosen_in(answer)
            if review.purpose != Review.TEST:
                voters[key].add(plain(answer.annotator))
                tally.voters = len(voters[key])
            if review.purpose == Review.KNOWN and answer.asked:
                tally.known = review
    return tallies


def _by_people(answers: Answers) -> Iterator[Review]:
    yield from answers.reviews
    for batch in answers.imported:
        for answer in batch.annotations:
            if not answer.by_model and answer.task in QUESTIONS:
                purpose = Review.KNOWN if answer.annotator == KNOWN_ANNOTATOR else Review.ANSWER
                yield Review(added_us=batch.added_us, annotation=answer, purpose=purpose)


def _clips_in(manifest: Manifest, review: Review) -> list[Clip]:
    clips, answer = manifest.footage.clips, review.annotation
    start_us, end_us = answer.start_us, max(answer.end_us, answer.start_us + 1)
    touched = [c for c in clips if c.segment.start_us < end_us and start_us < c.segment.end_us]
    if review.purpose == Review.FLAG or answer.task == "hand_states":
        return touched
    if answer.task == "thumbnails":
        return touched[:1]
    return [clip for clip in touched if covers(start_us, end_us, clip.segment)]
