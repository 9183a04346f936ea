"""Static clips as the dense pass saw them: what forecasts learn from, with no labels needed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vlogmine_core.answers.annotations import batches_of
from vlogmine_core.answers.votes import verdicts
from vlogmine_core.features import FrameFeatures, frames_of, load_features
from vlogmine_core.identity import split_of, uploader_of
from vlogmine_core.models import Models
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import Store, load
from vlogmine_core.stored_pb2 import Features, Manifest
from vlogmine_core.video.dense import FRAME_US

MOST_FRAMES = 6000  # of one split
SLACK_US = 1.1 * FRAME_US  # other frame rates have no frame at just the offset


@dataclass(frozen=True, eq=False)
class Stretch:
    uploader: str
    times_us: NDArray[np.int64]
    frames: Sequence[FrameFeatures]
    states: Mapping[int, str]  # by the frame's place, where an annotator gave one

    @classmethod
    def of(cls, uploader: str, features: Features, states: Mapping[int, str]) -> "Stretch":
        """`states` are by time."""
        times, frames = np.array(features.sample_times_us), frames_of(features)
        alike = np.searchsorted(features.key_times_us, times, side="right") - 1
        places = _nearest(times, np.array([*states], np.int64))
        said = {at: state for at, state in zip(places, states.values(), strict=True) if at >= 0}
        return cls(uploader, times, [frames[features.key_times_us[at]] for at in alike], said)

    def ahead(self, frames: int) -> NDArray[np.intp]:
        """For each frame, the place of the one so many frames later, or -1."""
        return _nearest(self.times_us, self.times_us + round(frames * FRAME_US))


def stretches_of(store: Store, models: Models, split: str) -> Iterator[Stretch]:
    most = MOST_FRAMES
    for key in store.keys(keys.MANIFESTS):  # in the order of their hashes, which is a fair one
        manifest = load(store, key, Manifest)
        uploader = uploader_of(manifest)
        if manifest.video.dense and split_of(uploader) == split:
            states = _states(store, manifest.video.id)
            for clip in (clip for clip in manifest.footage.clips if clip.kept):
                found = load_features(store, keys.dense_features(clip.id), models.encoder_variant)
                if found.frames:
                    yield Stretch.of(uploader, found, states)
                    if (most := most - len(found.sample_times_us)) <= 0:
                        return


def _states(store: Store, video_id: str) -> dict[int, str]:
    return {
        each.start_us: max(each.values, key=each.values.__getitem__)
        for each in verdicts(batches_of(store, video_id))
        if each.task == "hand_states" and each.values and each.start_us == each.end_us
    }


def _nearest(times_us: NDArray[np.int64], wanted_us: NDArray[np.int64]) -> NDArray[np.intp]:
    places = np.searchsorted((times_us[:-1] + times_us[1:]) / 2, wanted_us)
    return np.where(np.abs(times_us[places] - wanted_us) <= SLACK_US, places, -1)
