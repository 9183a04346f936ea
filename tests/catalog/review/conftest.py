import os

import pytest

from tests.catalog.review.desks import client_of, workspace_at


@pytest.fixture
def place(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)  # most of the time that a small store takes
    with workspace_at(tmp_path / "work") as place:
        yield place


@pytest.fixture
def client(place):
    with client_of(place) as client:
        yield client
