"""Pictures of what was found: each hand's box, and where the hands will be."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from vlogmine_core.boxes import without_bars
from vlogmine_core.errors import SetupError
from vlogmine_core.identity import video_id
from vlogmine_core.records import TOUCHING
from vlogmine_core.storage.store import atomic_write
from vlogmine_core.stored_pb2 import FutureHands, HandState, Labels, Sample
from vlogmine_core.times import to_seconds
from vlogmine_core.video.picture import Picture
from vlogmine_core.video.samples import picture_of
from vlogmine_core.vocabulary import MAP_SIDE

FREE, IN_CONTACT, AHEAD = (70, 190, 255), (255, 140, 0), (255, 0, 200)
DRAWN_OFFSETS = (4, 16, 32)
NAME_LENGTH = 40


def save_pictures(
    folder: Path, source: Path, samples: Sequence[Sample], labels: Labels
) -> list[Path]:
    """One for each sample. The file's id is in their names, so that namesakes stay apart."""
    start, saved = f"{source.stem[:NAME_LENGTH]}-{video_id(source)[:8]}", []
    try:
        for sample, found in zip(samples, labels.hand_states, strict=True):
            saved.append(folder / f"{start}-{to_seconds(sample.time_us):08.2f}.png")
            with atomic_write(saved[-1], folder) as file:
                file.write(cv2.imencode(".png", draw(sample, found)[..., ::-1])[1].tobytes())
    except OSError as error:
        raise SetupError(f"cannot write to {folder}: {error.strerror}") from error
    return saved


def draw(sample: Sample, found: HandState) -> Picture:
    """The frame with its hands, and beside it the forecasts that there are."""
    picture = picture_of(sample)
    now = picture.copy()
    for hand in found.hands:
        [box] = without_bars(
            np.array([[hand.left, hand.top, hand.right, hand.bottom]]), sample.bars
        )
        corner, opposite = (box.reshape(2, 2) * now.shape[1::-1]).astype(int).tolist()
        colour = IN_CONTACT if hand.contact >= TOUCHING else FREE
        cv2.rectangle(now, corner, opposite, colour, 2)
        _write(now, str(hand.track), corner[0], max(corner[1], 16))
    _write(now, found.state, 0, len(now) - 6)
    later = [_forecast(picture, at) for at in found.future.hands if at.frames in DRAWN_OFFSETS]
    return np.hstack([now, *later])


def _forecast(picture: Picture, hands: FutureHands) -> Picture:
    cells = np.frombuffer(hands.cells, np.uint8).reshape(MAP_SIDE, MAP_SIDE)
    cover = cv2.resize(cells, picture.shape[1::-1], interpolation=cv2.INTER_CUBIC)[..., None] / 300
    tinted = (picture * (1 - cover) + cover * AHEAD).astype(np.uint8)
    _write(tinted, f"+{hands.frames} frames", 0, len(tinted) - 6)
    return np.asarray(tinted)


def _write(picture: Picture, text: str, left: int, base: int) -> None:
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.45, 1)
    cv2.rectangle(picture, (left, base - height - 4), (left + width + 6, base + 5), (0, 0, 0), -1)
    cv2.putText(
        picture, text, (left + 3, base), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (255,) * 3, 1, cv2.LINE_AA
    )
