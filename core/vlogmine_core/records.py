"""The JSON records that users read: one a video from `segment`, one a clip from `mine`."""

from collections.abc import Mapping, Sequence
from typing import Any

from vlogmine_core import vocabulary
from vlogmine_core.events_pb2 import Clip, Segment, Segmentation, Transition
from vlogmine_core.identity import split_of, uploader_of
from vlogmine_core.stored_pb2 import Contact, Future, Hand, Labels, Manifest, Track, VerbSpan
from vlogmine_core.times import to_seconds

Record = dict[str, Any]
FORMAT_VERSION = 1
DIGITS = 4
TOUCHING = 0.5  # the chance of contact from which a hand counts as touching


def segmentation_record(source: str, segmentation: Segmentation) -> Record:
    return {
        "format_version": FORMAT_VERSION,
        "source": source,
        "duration_seconds": to_seconds(segmentation.duration_us),
        "transitions": [{"kind": edit.kind, **_span(edit)} for edit in segmentation.transitions],
        "segments": [_segment(segment) for segment in segmentation.segments],
    }


def clip_record(source: str, manifest: Manifest, clip: Clip, labels: Labels | None) -> Record:
    video, media = manifest.video, manifest.footage.media
    record = {
        "format_version": FORMAT_VERSION,
        "clip_id": clip.id,
        "video_id": video.id,
        "source": source,
        "title": video.title or None,
        "uploader": video.uploader,
        "licence": video.licence or None,
        "split": split_of(uploader_of(manifest)),
        "duplicate_of": manifest.duplicate_of or None,
        "width": media.width,
        "height": media.height,
        "fps": round(media.fps, 3),
        **_segment(clip.segment),
        "kept": clip.kept,
        "drop_reason": clip.drop_reason or None,
        "drop_score": round(clip.drop_score, DIGITS) if clip.HasField("drop_score") else None,
        **label_fields(labels or Labels()),
    }
    # The score that decided the clip's fate stands, whatever labelling saw later.
    if clip.HasField("interaction"):
        record["interaction"] = round(clip.interaction, DIGITS)
    return record


def label_fields(labels: Labels) -> Record:
    """Empty labels give null scores and empty maps."""
    return {
        "interaction": round(labels.interaction, DIGITS) if labels.models else None,
        "view": labels.view or None,
        "objects": _scores(labels.objects, vocabulary.OBJECTS),
        "verbs": _scores(labels.verbs, vocabulary.VERBS),
        "scene": _scores(labels.scene, vocabulary.SCENES),
        "distance": _scores(labels.distance, vocabulary.DISTANCES),
        "present_objects": _scores(labels.present_objects, vocabulary.OBJECTS),
        "body_parts": _scores(labels.body_parts, vocabulary.BODY_PARTS),
        "verb_spans": [
            {**_span(span), "verbs": likeliest(_scores(span.verbs, ()), len(span.verbs))}
            for span in labels.verb_spans
        ],
        "hand_states": [
            {
                "seconds": to_seconds(sample.time_us),
                "state": sample.state,
                "confidence": round(sample.confidence, DIGITS),
                "hands": [{**_hand(hand), "track": hand.track} for hand in sample.hands],
                **({"future": _future(sample.future)} if sample.HasField("future") else {}),
            }
            for sample in labels.hand_states
        ],
        **_hand_figures(labels),
        "tracks": [_track(track) for track in labels.tracks] if labels.dense else None,
        "models": dict(sorted(labels.models.items())),
        "by_people": list(labels.by_people),
    }


def likeliest(scores: Mapping[str, float], most: int, floor: float = 0.0) -> dict[str, float]:
    """The few entries of a label map that are worth showing to a person, best first."""
    ranked = sorted(scores.items(), key=lambda entry: -entry[1])
    return {name: score for name, score in ranked[:most] if score >= floor}


def _hand(hand: Hand) -> Record:
    return {
        "box": [round(side, DIGITS) for side in (hand.left, hand.top, hand.right, hand.bottom)],
        "score": round(hand.score, DIGITS),
        "contact": hand.contact >= TOUCHING,
        "contact_score": round(hand.contact, DIGITS),
    }


def _future(future: Future) -> Record:
    across, down = round(future.bars.across, DIGITS), round(future.bars.down, DIGITS)
    side = vocabulary.MAP_SIDE
    return {
        "states": [
            {"frames": at.frames, "state": at.state, "confidence": round(at.confidence, DIGITS)}
            for at in future.states
        ],
        "hands": [
            {
                "frames": at.frames,
                "box": [across, down, round(1 - across, DIGITS), round(1 - down, DIGITS)],
                "map": [
                    [round(cell / 255, 2) for cell in at.cells[start : start + side]]
                    for start in range(0, len(at.cells), side)
                ],
            }
            for at in future.hands
        ],
    }


def _hand_figures(labels: Labels) -> Record:
    figures, known = labels.hand_figures, labels.HasField("hand_figures")
    seen = known and figures.visible_share > 0
    return {
        "hand_visibility": round(figures.visible_share, DIGITS) if known else None,
        "hand_size": round(figures.size, DIGITS) if seen else None,
        "hands_cut": round(figures.cut_share, DIGITS) if seen else None,
    }


def _track(track: Track) -> Record:
    return {
        "track": track.number,
        "points": [{"seconds": to_seconds(p.time_us), **_hand(p.hand)} for p in track.points],
        "contacts": [_span(contact) for contact in track.contacts],
    }


def _span(span: Segment | Transition | VerbSpan | Contact) -> Record:
    return {"start_seconds": to_seconds(span.start_us), "end_seconds": to_seconds(span.end_us)}


def _segment(segment: Segment) -> Record:
    return {
        **_span(segment),
        "camera": segment.camera,
        "graphic": segment.graphic or None,
        "camera_motion": round(segment.camera_motion, DIGITS),
        "sped_up": segment.sped_up,
    }


def _scores(scores: Mapping[str, float], names: Sequence[str]) -> dict[str, float]:
    """In the order of `names`, and then the classes that users added."""
    order = dict.fromkeys([*names, *sorted(scores)])
    return {name: round(scores[name], DIGITS) for name in order if name in scores}
