"""A clip's samples and the heads' answers for them."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from vlogmine_classifier.key_frames import key_frames
from vlogmine_core.features import Floats, frames_of
from vlogmine_core.models import GIVEN_HANDLING, Models
from vlogmine_core.stored_pb2 import Bars, Features, Sample
from vlogmine_core.video.samples import spread

MIN_PROBES = 2
KEY_FRAMES_A_PROBE = 4
HOPELESS = 0.4  # of the threshold: probes that score less decide alone
NEIGHBOURS = 0.3  # the weight of the sample before, and of the one after


class ClipFrames:
    """A clip's key frames, each encoded when it is first needed and added to `features`.

    The samples are read only if that has to be done.
    """

    def __init__(
        self, samples: Callable[[], Sequence[Sample]], models: Models, features: Features
    ) -> None:
        self._samples = cache(samples)
        self.models, self.features = models, features
        if not features.sample_times_us:
            features.sample_times_us.extend(sample.time_us for sample in self._samples())
            features.key_times_us.extend(sample.time_us for sample in key_frames(self._samples()))
        self.times, self._keys = np.array(features.sample_times_us), tuple(features.key_times_us)
        self._frames = frames_of(features)
        self._answers = cache(self._predict)

    def interaction(self, threshold: float) -> float:
        """The filter's score. A clip far below the threshold is scored on a few frames only."""
        probes = spread(self._keys, max(MIN_PROBES, len(self._keys) // KEY_FRAMES_A_PROBE))
        score = float(self._interpolated("interaction", tuple(probes)).mean())
        if score < HOPELESS * threshold:
            return score
        return float(self.scores("interaction").mean())

    def scores(self, head: str) -> Floats:
        """A row for each sample. One between two key frames gets a blend of theirs."""
        each = self._interpolated(head, self._keys)
        return each * self.scores("interaction") if head in GIVEN_HANDLING else each

    def places(self, head: str) -> tuple[Floats, list[Bars]]:
        """For answers that cannot be blended: those of the key frame that a sample looks like."""
        rows = np.searchsorted(self._keys, self.times, side="right") - 1
        answers = self._answers(head, self._keys)[rows]
        return answers, [self._frames[self._keys[row]].bars or Bars() for row in rows]

    def _interpolated(self, head: str, times: tuple[int, ...]) -> Floats:
        answers = self._answers(head, times)
        place = np.interp(self.times, times, np.arange(len(times)))
        before, share = place.astype(int), (place % 1).astype(np.float32)[:, None]
        after = np.minimum(before + 1, len(times) - 1)
        return np.asarray((1 - share) * answers[before] + share * answers[after], np.float32)

    def _predict(self, head: str, times: tuple[int, ...]) -> Floats:
        if missing := set(times) - self._frames.keys():
            new = [sample for sample in self._samples() if sample.time_us in missing]
            for sample, frame in zip(new, self.models.encode(new), strict=True):
                self._frames[sample.time_us] = frame
                self.features.frames.append(frame.pack(sample.time_us))
            self.features.frames.sort(key=lambda frame: frame.time_us)
        return self.models.predict(head, [self._frames[time_us] for time_us in times])


def smooth(rows: Floats) -> Floats:
    """Things stay as they are for longer than a head keeps a mistake."""
    padded = np.concatenate([rows[:1], rows, rows[-1:]])
    return np.asarray(
        rows + NEIGHBOURS * (padded[:-2] + padded[2:] - 2 * rows) / (1 + 2 * NEIGHBOURS)
    )
