"""Keeps what is slow to compute, by its input's content, so that a second rebuild only fits."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from vlogmine_core.features import Floats, FrameFeatures, bars_of, load_features
from vlogmine_core.identity import video_id
from vlogmine_core.settings import Limits
from vlogmine_core.storage.store import Store, load, save
from vlogmine_core.stored_pb2 import Sample, Samples
from vlogmine_core.video.motion import motion_of
from vlogmine_core.video.samples import sample_file

Encode = Callable[[Sequence[Sample]], list[FrameFeatures]]


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def cached_samples(store: Store, path: Path) -> list[Sample]:
    key = f"samples/{video_id(path)}"
    if not store.exists(key):
        save(store, key, Samples(samples=sample_file(path, Limits())))
    return list(load(store, key, Samples).samples)


def cached_vectors(
    store: Store, embed: Callable[[Sequence[str]], Floats], texts: Sequence[str]
) -> Floats:
    keys = [f"vectors/{digest(text.encode())}" for text in texts]
    for key, text in zip(keys, texts, strict=True):
        if not store.exists(key):
            store.put(key, embed([text]).tobytes())
    return np.stack([np.frombuffer(store.get(key), np.float32) for key in keys])


class CachedEncoder:
    def __init__(self, store: Store, encode: Encode, variant: str) -> None:
        self._store = store
        self._encode = encode
        self.variant = variant

    def encode(self, samples: Sequence[Sample]) -> list[FrameFeatures]:
        return [self.encode_one(sample) for sample in samples]

    def encode_one(self, sample: Sample) -> FrameFeatures:
        key = f"features/{digest(sample.jpeg)}"
        features = load_features(self._store, key, self.variant)
        if not features.frames:
            features.frames.append(self._encode([sample])[0].pack())
            save(self._store, key, features)
        frame = FrameFeatures.unpack(features.frames[0])
        return replace(frame, motion=motion_of(sample.motion), bars=bars_of(sample))
