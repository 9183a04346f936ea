import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.classifier.serving.probes import metric
from tests.waiting import wait_for
from vlogmine_classifier.serving.server import serve
from vlogmine_core import shipped
from vlogmine_core.answers.tasks import TASKS
from vlogmine_core.client import Client
from vlogmine_core.learning_pb2 import ModelVersion
from vlogmine_core.settings import Settings
from vlogmine_core.storage import keys
from vlogmine_core.storage.registry import Registry
from vlogmine_core.storage.store import FolderStore


@pytest.fixture
def store(tmp_path):
    return FolderStore(tmp_path)


def crown(store, content=None):
    """A new champion for the view, which swaps the shipped one's two classes."""
    registry, version = (
        Registry(store),
        ModelVersion(model="view", classes=TASKS["view"].classes[::-1]),
    )
    registry.promote([registry.publish(version, content or shipped.head_file("view").read_bytes())])
    return version


def serving_from(store):
    return serve(Settings(grpc={"port": 0}), Registry(store))


def test_a_swap_under_load_fails_no_call_and_mixes_no_versions(held, store, samples):
    answers, stop = [], threading.Event()

    def call(client):
        while not stop.is_set():
            labels = client.label_image(samples[0].jpeg)
            answers.append((labels["models"]["view"], labels["view"]))

    with (
        serving_from(store) as serving,
        Client(serving.address) as client,
        ThreadPoolExecutor(4) as callers,
    ):
        calls = [callers.submit(call, client) for _ in range(4)]
        try:
            wait_for(lambda: len(answers) > 2)
            crown(store)
            serving.refresh()
            wait_for(lambda: answers[-1][0] == "1")
        finally:
            stop.set()
        assert [each.result() for each in calls] == [None] * 4
    assert len(set(answers)) == len({view for _, view in answers}) == 2


@pytest.mark.parametrize("fault", ["checksum", "no model"])
def test_a_corrupt_champion_leaves_the_old_one_serving(held, store, fault):
    crown(store)
    with serving_from(store) as serving:
        assert serving.models().versions["view"] == "1"
        bad = crown(store, b"not ONNX")
        if fault == "checksum":
            store.put(keys.model_file(bad.sha256), b"changed")
        serving.refresh()
        assert serving.models().versions["view"] == "1"
        assert metric("inference_failed_models") == 1
    with serving_from(store) as later:
        assert later.models().versions["view"] == "1"
