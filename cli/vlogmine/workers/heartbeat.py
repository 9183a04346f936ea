"""Keeps a long encoding job from being taken for a hang."""

from collections.abc import Sequence

from vlogmine_core.features import FrameFeatures
from vlogmine_core.models import Models
from vlogmine_core.stored_pb2 import Sample
from vlogmine_core.workers import Report

FRAMES_A_BEAT = 32


class ReportingModels:
    def __init__(self, models: Models, report: Report) -> None:
        self._models, self._report = models, report
        self.device, self.encoder_variant = models.device, models.encoder_variant
        self.versions, self.classes, self.predict = models.versions, models.classes, models.predict

    def encode(self, samples: Sequence[Sample]) -> list[FrameFeatures]:
        features = []
        for start in range(0, len(samples), FRAMES_A_BEAT):
            features += self._models.encode(samples[start : start + FRAMES_A_BEAT])
            self._report(0.0)
        return features
