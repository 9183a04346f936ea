from contextlib import closing

import pytest
from sqlalchemy import Engine, event

from vlogmine_core.settings import Settings
from vlogmine_core.storage.store import FolderStore
from vlogmine_crawler.state.tables import State


@pytest.fixture
def store(tmp_path):
    return FolderStore(tmp_path / "store")


@pytest.fixture(autouse=True)
def unsynced_sqlite():
    """These tests commit thousands of times, and none of them cuts the power."""

    def connect(connection, _):
        connection.execute("PRAGMA synchronous = OFF")

    event.listen(Engine, "connect", connect)
    yield
    event.remove(Engine, "connect", connect)


@pytest.fixture
def state(tmp_path):
    with closing(State(Settings(), tmp_path / "crawler.sqlite")) as state:
        yield state
