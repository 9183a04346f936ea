"""Checks an answer, and makes of it what the store keeps."""

from vlogmine_catalog.importing.answers import folded
from vlogmine_catalog.review.forms import Answer
from vlogmine_catalog.review.questions import QUESTIONS
from vlogmine_catalog.review.tallies import Tally
from vlogmine_core.answers.tasks import Task
from vlogmine_core.errors import InputError
from vlogmine_core.events_pb2 import Segment
from vlogmine_core.identity import uploader_of
from vlogmine_core.learning_pb2 import Annotation
from vlogmine_core.review_pb2 import Review
from vlogmine_core.stored_pb2 import Manifest


def review_of(answer: Answer, task: Task, manifest: Manifest, tally: Tally | None) -> Review:
    segment = next((c.segment for c in manifest.footage.clips if c.id == answer.clip_id), None)
    if segment is None:
        raise InputError("the video has been cut anew, and has this clip no more")
    start_us, end_us = _range(answer, segment, manifest)
    review = Review(
        id=answer.id,
        video_id=manifest.video.id,
        uploader=uploader_of(manifest),
        annotation=Annotation(
            start_us=start_us, end_us=end_us, annotator=answer.annotator, task=answer.task
        ),
        sampled_clip=answer.clip_id if answer.sampled else "",
    )
    if answer.kind == "adult":
        review.purpose = Review.FLAG
    elif answer.kind == "known":
        review.purpose = Review.KNOWN
    elif tally and tally.tests(answer.annotator):
        review.purpose = Review.TEST
    if answer.kind in ("answer", "known"):
        labels, others = _chosen(answer, task)
        review.annotation.asked.extend(sorted(task.classes))
        review.annotation.labels.extend(sorted(labels))
        review.other_objects.extend(sorted(others))
    return review


def _range(answer: Answer, segment: Segment, manifest: Manifest) -> tuple[int, int]:
    if answer.task == "thumbnails":
        return 0, manifest.footage.segmentation.duration_us
    if answer.task != "hand_states" or answer.kind == "adult":
        return segment.start_us, segment.end_us
    if answer.frame_us is None or not segment.start_us <= answer.frame_us < segment.end_us:
        raise InputError("a hand state needs the time of one of the clip's frames")
    return answer.frame_us, answer.frame_us


def _chosen(answer: Answer, task: Task) -> tuple[set[str], set[str]]:
    """The classes, and the other objects. A class that was typed as another object is a class."""
    if unknown := answer.labels - set(task.classes):
        raise InputError(f"{min(unknown)!r} is not a class of {answer.task}")
    if task.answer == "one" and len(answer.labels) != 1:
        raise InputError(f"{answer.task} needs exactly one class")
    if answer.other_objects and not QUESTIONS[answer.task].free_text:
        raise InputError(f"{answer.task} takes no other objects")
    classes = {folded(name): name for name in task.classes}
    typed = {name: classes.get(folded(name)) for name in answer.other_objects}
    labels = {*answer.labels, *filter(None, typed.values())}
    return labels, {name for name, known in typed.items() if not known}
