"""Settles each frame's hands and hand state between the two heads that have a view of them.

One boxes hands and the other names the state. Together they count better than either, and a
record's state then always agrees with its boxes.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from vlogmine_classifier.clip_frames import ClipFrames, smooth
from vlogmine_core.boxes import CONTACT, SCORE, Boxes, by_slot, with_bars
from vlogmine_core.features import Floats
from vlogmine_core.records import TOUCHING
from vlogmine_core.stored_pb2 import Bars, HandState
from vlogmine_core.vocabulary import BOX_FIELDS, HAND_COUNTS, HAND_SLOTS, HAND_STATES

CROWD = "multiple_people"
CONTACT_SAY = 0.7  # an exponent below 1, since both heads go by the same looks
DOUBT = 0.01  # no state is ruled out


class Sighting(NamedTuple):
    sample: HandState
    bars: Bars


# Each reading of a frame: its state, its number of hands, and the first two hands' contact.
_READINGS = [
    (HAND_STATES.index(state), count, *touching)
    for state, count, touching in product(HAND_STATES, range(HAND_SLOTS + 1), np.ndindex(2, 2))
    if state == CROWD or HAND_COUNTS[state] == (count, sum(touching[:count]))
]
_STATE, _COUNT = np.array(_READINGS)[:, :2].T
_TOUCHING = np.array(_READINGS)[:, 2:]
# A crowd may show any number of hands, so it says less for each number than another state does.
_PRIOR = np.where(HAND_STATES.index(CROWD) == _STATE, 1 / 3, 1)


def find_hands(frames: ClipFrames) -> list[Sighting]:
    states = smooth(frames.scores("hand_states"))
    guesses, bars = frames.places("hands")
    return [
        Sighting(settle(time_us, own, with_bars(boxes, cropped)), cropped)
        for time_us, own, boxes, cropped in zip(
            frames.times.tolist(), states, by_slot(guesses), bars, strict=True
        )
    ]


def settle(time_us: int, states: Floats, guesses: Boxes) -> HandState:
    guesses = guesses.astype(float)
    scores = guesses[:, SCORE].clip(1e-3, 1 - 1e-3)
    odds = scores / (1 - scores)
    contact = guesses[:2, CONTACT].clip(1e-2, 1 - 1e-2)
    fit = np.where(_TOUCHING, contact, 1 - contact) ** CONTACT_SAY
    chances = (states[_STATE] + DOUBT) * _PRIOR * np.cumprod([1, *odds])[_COUNT] * fit.prod(axis=1)
    chances /= chances.sum()
    guesses[:, SCORE] = chances @ (_COUNT[:, None] > np.arange(HAND_SLOTS))
    count = int((guesses[:, SCORE] >= 0.5).sum())
    possible = count == _COUNT
    guesses[:2, CONTACT] = chances[possible] @ _TOUCHING[possible] / chances[possible].sum()
    possible &= ((guesses[:2, CONTACT] >= TOUCHING) == _TOUCHING).all(axis=1)
    state = _STATE[(chances * possible).argmax()]
    sample = HandState(
        time_us=time_us, state=HAND_STATES[state], confidence=chances[state == _STATE].sum()
    )
    for hand in guesses[:count].clip(0, 1).tolist():
        sample.hands.add(**dict(zip(BOX_FIELDS, hand, strict=True)))
    return sample


def restate(sample: HandState) -> None:
    """After its hands' contact was changed. A new state is no surer than the least sure of them."""
    counts = len(sample.hands), sum(hand.contact >= TOUCHING for hand in sample.hands)
    if HAND_COUNTS.get(sample.state, counts) != counts:
        sample.state = next(state for state, own in HAND_COUNTS.items() if own == counts)
        sure = (max(hand.contact, 1 - hand.contact) for hand in sample.hands)
        sample.confidence = min(sample.confidence, *sure)
