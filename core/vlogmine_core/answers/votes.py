"""What several annotators' answers add up to."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from vlogmine_core.answers.tasks import TASKS
from vlogmine_core.learning_pb2 import Annotation, Annotations, Box
from vlogmine_core.vocabulary import BOX_FIELDS

MIN_OVERLAP = 0.8  # of two ranges' union

Stance = dict[str, bool]  # whether one annotator chose each class that they were asked about


@dataclass(frozen=True)
class Verdict:
    task: str
    start_us: int
    end_us: int
    values: Mapping[str, float]  # an inconclusive or never-asked class is absent
    annotators: int
    by_model: bool
    ballots: tuple[frozenset[str], ...]  # what each single annotator chose


def verdicts(batches: Sequence[Annotations]) -> list[Verdict]:
    """One for each task and range of a video, from its batches, oldest first.

    No two people draw a range alike, so one that nearly equals an earlier one counts as that.
    """
    questions: dict[tuple[int, int, str], list[Annotation]] = defaultdict(list)
    ranges: dict[str, list[tuple[int, int]]] = defaultdict(list)  # by task
    for batch in batches:
        for answer in batch.annotations:
            span = answer.start_us, answer.end_us
            if (*span, answer.task) not in questions and span[1] > span[0]:
                near = next((each for each in ranges[answer.task] if _is_near(each, span)), None)
                if near is None:
                    ranges[answer.task].append(span)
                span = near or span
            questions[*span, answer.task].append(answer)
    return [_verdict(answers) for _, answers in sorted(questions.items())]


def stance(answers: Iterable[Annotation]) -> Stance:
    """Where one annotator stands after their answers to one question, oldest first.

    A crowd is often asked one class at a time, so an answer replaces only what it speaks of. One
    that speaks of no class says "I cannot tell", and withdraws all before it.
    """
    chosen: Stance = {}
    for answer in answers:
        if not answer.asked or TASKS[answer.task].answer == "one":
            chosen.clear()
        labels = set(answer.labels)
        chosen.update((name, name in labels) for name in answer.asked)
    return chosen


def _is_near(a: tuple[int, int], b: tuple[int, int]) -> bool:
    return min(a[1], b[1]) - max(a[0], b[0]) >= MIN_OVERLAP * (max(a[1], b[1]) - min(a[0], b[0]))


def _verdict(answers: Sequence[Annotation]) -> Verdict:
    counted = [answer for answer in answers if not answer.by_model] or answers
    by_annotator: dict[str, list[Annotation]] = defaultdict(list)
    for answer in counted:
        by_annotator[answer.annotator].append(answer)
    stances = [held for own in by_annotator.values() if (held := stance(own))]
    ballots = tuple(frozenset(name for name in held if held[name]) for held in stances)
    asked = Counter(name for held in stances for name in held)
    chosen = Counter(name for ballot in ballots for name in ballot)
    first = answers[0]
    kind = TASKS[first.task].answer
    if kind == "boxes":  # they cannot be voted on, so the last word stands
        values = _columns(counted[-1].boxes)
    elif kind == "shares":
        values = {name: chosen[name] / count for name, count in asked.items()}
    else:
        values = _agreed(asked, chosen, unsure=len(by_annotator) - len(stances))
    if kind == "one" and sum(values.values()) != 1:
        values = {}
    return Verdict(
        task=first.task,
        start_us=first.start_us,
        end_us=first.end_us,
        values=values,
        annotators=len(by_annotator),
        by_model=counted[0].by_model,
        ballots=ballots,
    )


def _columns(boxes: Sequence[Box]) -> dict[str, float]:
    values = dict.fromkeys(TASKS["hands"].classes, 0.0)
    for slot, box in enumerate(boxes, 1):
        fields = box.left, box.top, box.right, box.bottom, 1.0, float(box.contact)
        values.update(zip((f"{slot}.{name}" for name in BOX_FIELDS), fields, strict=True))
        if not box.HasField("contact"):
            del values[f"{slot}.contact"]
    return values


def _agreed(asked: Counter[str], chosen: Counter[str], unsure: int) -> dict[str, float]:
    """Those who could not tell were asked too, so one voice among them is no majority."""
    return {
        name: float(2 * chosen[name] > count)
        for name, count in asked.items()
        if 2 * max(chosen[name], count - chosen[name]) > count + unsure
    }
