import threading
from contextlib import ExitStack

import cv2
import grpc
import pytest

from tests.videos import backdrop, shot, write_video
from vlogmine_classifier.loading import load_models
from vlogmine_classifier.serving import server
from vlogmine_core.client import Client
from vlogmine_core.settings import Settings
from vlogmine_core.video.samples import sample_picture


class Held:
    """The real models, with an encoder that can be made to wait and that notes its batches."""

    def __init__(self, models):
        self._models = models
        self.open = threading.Event()
        self.open.set()
        self.batches = []

    def __getattr__(self, name):
        return getattr(self._models, name)

    def encode(self, samples):
        self.batches.append([sample.time_us for sample in samples])
        self.open.wait()
        return self._models.encode(samples)


@pytest.fixture(scope="session")
def local_models():
    return load_models(Settings().classifier, threads=1)


@pytest.fixture(scope="session")
def serving():
    with server.serve(Settings(grpc={"port": 0})) as running:
        yield running


@pytest.fixture
def client(serving):
    with Client(serving.address) as connected:
        yield connected


@pytest.fixture
def held(local_models, monkeypatch):
    """Servers that a test starts share these models rather than load their own."""
    models = Held(local_models)
    monkeypatch.setattr(server, "load_models", lambda *_, **__: models)
    return models


@pytest.fixture
def start(held):
    """Starts a server with the given gRPC settings, until the test ends."""
    with ExitStack() as stack:

        def start(limits=None, **settings):
            chosen = Settings(grpc={"port": 0, **settings}, limits=limits or {})
            return stack.enter_context(server.serve(chosen))

        yield start
        held.open.set()


@pytest.fixture
def channel():
    with ExitStack() as stack:
        yield lambda address: stack.enter_context(grpc.insecure_channel(address))


@pytest.fixture(scope="session")
def samples():
    return [sample_picture(number, backdrop(number)) for number in range(6)]


@pytest.fixture(scope="session")
def media(tmp_path_factory):
    """A folder with photo.jpg and clip.mp4."""
    folder = tmp_path_factory.mktemp("media")
    cv2.imwrite(str(folder / "photo.jpg"), backdrop(1, 640, 360))
    write_video(folder / "clip.mp4", shot(2, 40), fps=10)
    return folder
