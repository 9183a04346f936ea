import pytest

from tests.querying.catalogs import made_up


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    """For tests that only read."""
    with made_up(tmp_path_factory.mktemp("shelf"), 20) as place:
        yield place


@pytest.fixture
def place(tmp_path):
    with made_up(tmp_path / "work", 3) as place:
        yield place
