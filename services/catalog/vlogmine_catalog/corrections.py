"""Lays people's answers over the models' own.

The store keeps the two apart, and they meet only here, so no model can override a person.
"""

from collections.abc import Mapping, Sequence
from copy import deepcopy

from vlogmine_core.answers.annotations import Answers, answers_of
from vlogmine_core.answers.votes import Verdict, verdicts
from vlogmine_core.events_pb2 import Clip, Segment
from vlogmine_core.outcomes import DropReason
from vlogmine_core.storage.store import Store
from vlogmine_core.stored_pb2 import Hand, HandState, Labels
from vlogmine_core.times import INSTANT_US, SECOND
from vlogmine_core.vocabulary import BOX_FIELDS, HAND_SLOTS

ADULT = "adult"  # a flag's verdict; no head learns it


def peoples_verdicts(video_id: str, store: Store) -> list[Verdict]:
    return verdicts_among(answers_of(store, video_id))


def verdicts_among(answers: Answers) -> list[Verdict]:
    """A flag is not voted on: one is enough."""
    flagged = (flag.annotation for flag in answers.flags())
    return [
        *(each for each in verdicts(answers.batches()) if each.values and not each.by_model),
        *(Verdict(ADULT, at.start_us, at.end_us, {ADULT: 1.0}, 1, False, ()) for at in flagged),
    ]


def is_flagged(segment: Segment, said: Sequence[Verdict]) -> bool:
    """Any overlap counts, since nobody said where in the range the content is."""
    return any(
        each.task == ADULT and each.start_us < segment.end_us and segment.start_us < each.end_us
        for each in said
    )


def covers(start_us: int, end_us: int, segment: Segment) -> bool:
    """Whether the range has most of the clip."""
    shared = min(end_us, segment.end_us) - max(start_us, segment.start_us)
    return 2 * shared > segment.end_us - segment.start_us


def about(segment: Segment, said: Sequence[Verdict]) -> dict[str, Mapping[str, float]]:
    """By task, the answers for a range that covers most of the clip; the closest fit counts."""

    def misfit(verdict: Verdict) -> int:
        return abs(verdict.start_us - segment.start_us) + abs(verdict.end_us - segment.end_us)

    covering = [v for v in said if v.task != ADULT and covers(v.start_us, v.end_us, segment)]
    return {each.task: each.values for each in sorted(covering, key=misfit, reverse=True)}


def is_wanted(clip: Clip, said: Sequence[Verdict]) -> bool:
    """Whether people said something of it that only a labelled clip can show."""
    answers = about(clip.segment, said)
    shown = answers.keys() - {"interaction", "thumbnails"} or answers.get("interaction", {}).get(
        "interaction"
    )
    return bool(shown) or any(_instants(clip.segment, said))


def correct(clip: Clip, labels: Labels | None, said: Sequence[Verdict]) -> Labels | None:
    """Changes the clip's fate and its labels, and returns those."""
    answers = about(clip.segment, said)
    answers.pop("thumbnails", None)
    if "interaction" in answers:
        clip.interaction = answers["interaction"]["interaction"]
        if clip.kept and not clip.interaction:
            clip.kept, clip.drop_reason = False, DropReason.REJECTED
        elif clip.interaction and clip.labelled and clip.drop_reason == DropReason.NO_INTERACTION:
            clip.kept = True
            clip.ClearField("drop_reason")
            clip.ClearField("drop_score")
    if is_flagged(clip.segment, said):
        clip.kept, clip.drop_reason = False, DropReason.FLAGGED
        clip.ClearField("drop_score")
    if labels is None:
        return Labels(by_people=["interaction"]) if "interaction" in answers else None
    for task, values in answers.items():
        if task == "view":
            labels.view = _chosen(values)
        elif task != "interaction" and task != "hand_states":
            getattr(labels, task).update(values)
    if "verbs" in answers:
        labels.ClearField("verb_spans")  # they would contradict it
    answered = answers.keys() - {"hand_states"}
    for verdict in _instants(clip.segment, said):
        for sample in _covered(labels.hand_states, verdict):
            sample.state, sample.confidence = _chosen(verdict.values), 1.0
            answered.add("hand_states")
    for verdict in (each for each in said if each.task == "hands"):
        for sample in labels.hand_states:
            if abs(sample.time_us - verdict.start_us) <= INSTANT_US:
                _box(sample, verdict.values)
                answered.add("hands")
    labels.by_people.extend(sorted(answered))
    return labels


def _box(sample: HandState, values: Mapping[str, float]) -> None:
    """A drawn box takes the track of the nearest found one, and its contact unless it has one."""
    found = [*map(deepcopy, sample.hands)]
    del sample.hands[:]
    for slot in range(1, HAND_SLOTS + 1):
        if values[f"{slot}.score"]:
            sides = {name: values[f"{slot}.{name}"] for name in BOX_FIELDS[:4]}
            found.sort(key=lambda hand: sum(abs(getattr(hand, n) - sides[n]) for n in sides))
            like = found.pop(0) if found else Hand()
            contact = values.get(f"{slot}.contact", like.contact)
            sample.hands.add(**sides, score=1, contact=contact, track=like.track)


def _instants(segment: Segment, said: Sequence[Verdict]) -> list[Verdict]:
    """The hand states within the clip, the narrowest last."""
    within = (
        each
        for each in said
        if each.task == "hand_states"
        and each.start_us < segment.end_us
        and max(each.end_us, each.start_us + 1) > segment.start_us
    )
    return sorted(within, key=lambda each: each.start_us - each.end_us)


def _covered(samples: Sequence[HandState], verdict: Verdict) -> list[HandState]:
    """Those in its range, or else the one that stands for its second."""
    inside = [each for each in samples if verdict.start_us <= each.time_us < verdict.end_us]
    near = [each for each in samples if abs(each.time_us - verdict.start_us) <= SECOND // 2]
    return inside or near[:1]


def _chosen(values: Mapping[str, float]) -> str:
    return max(values, key=values.__getitem__)
