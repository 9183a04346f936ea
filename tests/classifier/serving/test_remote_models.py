from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import numpy as np
import pytest

from tests.waiting import wait_for
from vlogmine_classifier.labelling import label_samples
from vlogmine_classifier.serving.server import serve
from vlogmine_core import client
from vlogmine_core.client import RemoteModels
from vlogmine_core.errors import OutageError
from vlogmine_core.settings import GrpcSettings, Settings
from vlogmine_core.video.sampling import Sampled


def remote(address):
    return closing(RemoteModels(GrpcSettings(remote=address)))


def again(serving):
    return serve(Settings(grpc={"port": serving.address.rpartition(":")[2]}))


def test_results_are_those_of_the_models_in_process(serving, local_models, samples, monkeypatch):
    monkeypatch.setattr(client, "STAGE_ITEMS", 2)
    expected = local_models.encode(samples[:3])
    with remote(serving.address) as models:
        assert models.device == local_models.device
        assert models.encoder_variant == local_models.encoder_variant
        assert models.versions == local_models.versions
        frames = models.encode(samples[:3])
        for frame, local in zip(frames, expected, strict=True):
            assert np.array_equal(frame.pooled, local.pooled)
            assert np.array_equal(frame.patches, local.patches)
        assert models.classes == local_models.classes
        for head in models.classes:
            assert np.array_equal(models.predict(head, frames), local_models.predict(head, frames))
        sampled = Sampled(samples[:3])
        assert label_samples(sampled, models) == label_samples(sampled, local_models)
        assert models.encode([]) == []
        assert models.predict("view", []).shape == (0, 2)


def test_it_outlives_a_restart(held, samples):
    def encodes():
        with suppress(OutageError):
            return models.encode(samples[:1])

    with serve(Settings(grpc={"port": 0})) as serving:
        models = RemoteModels(GrpcSettings(remote=serving.address))
        assert encodes()
    with closing(models):
        with pytest.raises(OutageError, match=serving.address):
            models.encode(samples[:1])
        with again(serving):
            wait_for(encodes)


def test_every_job_that_began_on_other_models_starts_again(held, samples):
    def job():
        try:
            return models.encode(samples[:1]) and models.versions["encoder"]
        except OutageError as error:
            return "other models" in str(error) and "start again"

    with ThreadPoolExecutor(1) as other_thread:
        with serve(Settings(grpc={"port": 0})) as serving:
            models = RemoteModels(GrpcSettings(remote=serving.address))
            assert job() == other_thread.submit(job).result() == held.versions["encoder"]
        held.versions = {**held.versions, "encoder": "next"}
        with closing(models), again(serving):
            assert [wait_for(job), job()] == ["start again", "next"]
            assert [other_thread.submit(job).result() for _ in "12"] == ["start again", "next"]
