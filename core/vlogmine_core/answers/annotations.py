"""Annotators' answers in the store. They are added to, and never overwritten."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from vlogmine_core.answers.votes import stance
from vlogmine_core.learning_pb2 import Annotation, Annotations
from vlogmine_core.review_pb2 import Review, Undo
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import Store, load, save, save_once

REVIEW, UNDO = ".review.pb", ".undo.pb"  # the ends of their keys, which lie among the batches'
VOTING = (Review.ANSWER, Review.KNOWN)

_Question = tuple[str, bool, str, int, int]


class Answers(NamedTuple):
    """All that was said of one video, oldest first."""

    imported: list[Annotations]
    reviews: list[Review]  # those that stand
    undone: list[Review]

    def batches(self) -> list[Annotations]:
        """A review that is no vote gives an empty one, which still names the uploader."""
        batches = [
            *self.imported,
            *(_batch(review, review.purpose in VOTING) for review in self.reviews),
            *(_batch(review, False) for review in self.undone),
        ]
        return sorted(batches, key=lambda batch: batch.added_us)

    def flags(self) -> list[Review]:
        return [review for review in self.reviews if review.purpose == Review.FLAG]


def add_annotations(
    store: Store, video_id: str, uploader: str, origin: str, annotations: Iterable[Annotation]
) -> int:
    """Stores the answers that the video does not have yet as one batch, and counts them."""
    earlier = batches_of(store, video_id)
    fresh = unseen(earlier, origin, annotations)
    if not fresh:
        return 0
    batch = Annotations(video_id=video_id, uploader=uploader, origin=origin, annotations=fresh)
    # With its place in the row, an answer that is given once more gets a key of its own.
    digest = hashlib.sha256(b"%d " % len(earlier) + batch.SerializeToString(deterministic=True))
    batch.added_us = _after(earlier)
    save(store, f"{keys.annotations(video_id)}{digest.hexdigest()[:32]}.pb", batch)
    return len(fresh)


def add_review(store: Store, review: Review) -> str:
    """Returns its key. Does nothing if its id is there already."""
    review.added_us = _after(batches_of(store, review.video_id))
    key = f"{keys.annotations(review.video_id)}{review.id}{REVIEW}"
    save_once(store, key, review)
    return key


def undo_review(store: Store, video_id: str, review_id: str) -> None:
    """From now on it is as if it had never been given. A KeyError if it never was."""
    start = f"{keys.annotations(video_id)}{review_id}"
    store.info(start + REVIEW)
    save_once(store, start + UNDO, Undo(added_us=_after(())))


def annotated_videos(store: Store) -> list[str]:
    return sorted({key.split("/")[1] for key in store.keys(keys.ANNOTATIONS)})


def batches_of(store: Store, video_id: str) -> list[Annotations]:
    """Oldest first."""
    return answers_of(store, video_id).batches()


def answers_of(store: Store, video_id: str) -> Answers:
    answers, stored = Answers([], [], []), store.listing(keys.annotations(video_id))
    for key in sorted(stored):
        if key.endswith(REVIEW):
            is_undone = key.removesuffix(REVIEW) + UNDO in stored
            (answers.undone if is_undone else answers.reviews).append(load(store, key, Review))
        elif not key.endswith(UNDO):
            answers.imported.append(load(store, key, Annotations))
    for each in (answers.imported, answers.reviews, answers.undone):
        each.sort(key=lambda message: message.added_us)
    return answers


def unseen(
    earlier: Sequence[Annotations], origin: str, annotations: Iterable[Annotation]
) -> list[Annotation]:
    """The answers that are news.

    An old file that is read again must not undo a correction from elsewhere. Only the origin
    that had the last word on a question may go back to an answer that was given before.
    """
    history: dict[_Question, list[Annotation]] = defaultdict(list)
    last_word = {}
    for batch in earlier:
        for answer in batch.annotations:
            history[_question(answer)].append(answer)
            last_word[_question(answer)] = batch.origin
    offered: dict[_Question, list[Annotation]] = defaultdict(list)
    for answer in annotations:
        answers = offered[_question(answer)]
        if answer in answers:
            answers.remove(answer)
        answers.append(answer)
    fresh = []
    for question, answers in offered.items():
        had = history[question]
        new = [answer for answer in answers if answer not in had]
        may_go_back = bool(new) or last_word[question] == origin
        stands, asked = ((stance(all_), all_[-1].boxes) for all_ in (had + new, had + answers))
        goes_back = may_go_back and stands != asked
        fresh += answers if goes_back else new
    return fresh


def _after(earlier: Sequence[Annotations]) -> int:
    """Now, but later than all before it, also where the clock was set back."""
    return max(time.time_ns() // 1000, earlier[-1].added_us + 1 if earlier else 0)


def _batch(review: Review, votes: bool) -> Annotations:
    return Annotations(
        video_id=review.video_id,
        uploader=review.uploader,
        added_us=review.added_us,
        origin=f"review/{review.id}",  # which is no file's name
        annotations=[review.annotation] if votes else [],
    )


def _question(answer: Annotation) -> _Question:
    return answer.annotator, answer.by_model, answer.task, answer.start_us, answer.end_us
