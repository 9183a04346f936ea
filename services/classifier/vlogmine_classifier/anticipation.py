"""What the hands will do next, by the heads that there are for it."""

import numpy as np

from vlogmine_classifier.clip_frames import ClipFrames
from vlogmine_core.stored_pb2 import Future
from vlogmine_core.vocabulary import HAND_STATES, MAP_OFFSETS, STATE_OFFSETS


def futures(frames: ClipFrames) -> list[Future]:
    """One for each sample. Nothing is blended or smoothed, which would look ahead."""
    found = [Future() for _ in frames.times]
    if "future_states" in frames.models.classes:
        for future, row in zip(found, frames.places("future_states")[0], strict=True):
            for offset, own in zip(STATE_OFFSETS, np.split(row, len(STATE_OFFSETS)), strict=True):
                future.states.add(
                    frames=offset, state=HAND_STATES[own.argmax()], confidence=own.max()
                )
    if "future_hands" in frames.models.classes:
        for future, row, bars in zip(found, *frames.places("future_hands"), strict=True):
            future.bars.CopyFrom(bars)
            for offset, own in zip(MAP_OFFSETS, np.split(row, len(MAP_OFFSETS)), strict=True):
                future.hands.add(frames=offset, cells=np.rint(255 * own).astype(np.uint8).tobytes())
    return found
