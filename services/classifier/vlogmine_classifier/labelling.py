"""From a clip's frames to its labels."""

from collections.abc import Iterator

import numpy as np

from vlogmine_classifier.anticipation import futures
from vlogmine_classifier.clip_frames import ClipFrames, smooth
from vlogmine_classifier.hands import find_hands, restate
from vlogmine_classifier.tracks import figures_of, follow, tracks_of
from vlogmine_core.answers.tasks import FORECASTS
from vlogmine_core.features import Floats
from vlogmine_core.models import AT_ANY_MOMENT, Models
from vlogmine_core.records import likeliest
from vlogmine_core.stored_pb2 import Features, Labels, VerbSpan
from vlogmine_core.times import SECOND
from vlogmine_core.video.sampling import Sampled

SPAN_SAMPLES = 4  # about as many seconds
SPAN_VERBS = 5
MAPS = ("objects", "verbs", "scene", "distance", "present_objects", "body_parts")


def labels_of(
    frames: ClipFrames, span: tuple[int, int], dense: ClipFrames | None, anticipate: bool
) -> Labels:
    """`span` is the clip's range."""
    classes, versions = frames.models.classes, frames.models.versions
    labels = Labels(
        interaction=frames.scores("interaction").mean(),
        view=classes["view"][frames.scores("view").mean(axis=0).argmax()],
        verb_spans=_verb_spans(frames, *span),
        models={name: versions[name] for name in versions if anticipate or name not in FORECASTS},
    )
    for head in MAPS:
        if head in classes:
            getattr(labels, head).update(_overall(frames, head, frames.scores(head)))
    _add_hands(labels, frames, span, dense)
    if anticipate:
        for sample, future in zip(labels.hand_states, futures(frames), strict=True):
            sample.future.CopyFrom(future)
    return labels


def label_samples(sampled: Sampled, models: Models, anticipate: bool = False) -> Labels:
    """Labels one image, or a whole video as one clip."""
    frames = ClipFrames(lambda: sampled.usual, models, Features())
    dense = ClipFrames(lambda: sampled.dense, models, Features()) if sampled.dense else None
    end_us = sampled.duration_us or sampled.usual[-1].time_us + SECOND // 2
    return labels_of(frames, (0, end_us), dense, anticipate)


def _add_hands(
    labels: Labels, frames: ClipFrames, span: tuple[int, int], dense: ClipFrames | None
) -> None:
    sightings = find_hands(dense or frames)
    follow(sightings)
    labels.hand_figures.CopyFrom(figures_of(sightings))
    if dense:
        labels.dense = True
        labels.tracks.extend(tracks_of(sightings, *span))
        sightings = [sightings[np.abs(dense.times - at).argmin()] for at in frames.times]
    for time_us, sighting in zip(frames.times.tolist(), sightings, strict=True):
        restate(sighting.sample)  # a track steadies its hand's contact
        labels.hand_states.append(sighting.sample)
        labels.hand_states[-1].time_us = time_us


def _verb_spans(frames: ClipFrames, start_us: int, end_us: int) -> Iterator[VerbSpan]:
    if (count := len(frames.times) // SPAN_SAMPLES) < 2:
        return
    parts = np.array_split(np.arange(len(frames.times)), count)
    between = [int(frames.times[part[0] - 1 : part[0] + 1].mean()) for part in parts[1:]]
    each = frames.scores("verbs")
    for part, start, end in zip(parts, [start_us, *between], [*between, end_us], strict=True):
        verbs = likeliest(_overall(frames, "verbs", each[part]), SPAN_VERBS)
        yield VerbSpan(start_us=start, end_us=end, verbs=verbs)


def _overall(frames: ClipFrames, head: str, rows: Floats) -> dict[str, float]:
    scores = smooth(rows).max(axis=0) if head in AT_ANY_MOMENT else rows.mean(axis=0)
    return dict(zip(frames.models.classes[head], scores.tolist(), strict=True))
