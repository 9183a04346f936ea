import pytest

from tests.catalog.catalogs import made_up
from vlogmine_core.workers import Workers


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    """For tests that only read."""
    with made_up(tmp_path_factory.mktemp("shelf"), 20) as place:
        yield place


@pytest.fixture
def place(tmp_path):
    with made_up(tmp_path / "work", 3) as place:
        yield place


@pytest.fixture(scope="module")
def pool():
    with Workers(1) as workers:
        yield workers


@pytest.fixture
def shared_worker(pool, monkeypatch):
    """One real worker serves all of a module's tests, since starting it is most of their time."""
    monkeypatch.setattr(Workers, "__enter__", lambda _: pool)
