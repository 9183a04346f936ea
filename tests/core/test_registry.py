from concurrent.futures import ThreadPoolExecutor

import pytest

from vlogmine_core.errors import InputError, SetupError
from vlogmine_core.learning_pb2 import ModelVersion
from vlogmine_core.storage import keys
from vlogmine_core.storage.registry import Registry
from vlogmine_core.storage.store import FolderStore


@pytest.fixture
def store(tmp_path):
    return FolderStore(tmp_path)


def publish(store, model, content=b"weights"):
    return Registry(store).publish(ModelVersion(model=model), content)


def test_trainers_that_race_lose_nothing_and_show_no_half(store):
    def train(index):
        registry = Registry(store)
        registry.promote([publish(store, f"head-{index}", b"%d" % index * 50_000)])
        return [registry.content(version) for version in registry.versions()]

    with ThreadPoolExecutor(8) as trainers:
        assert all(trainers.map(train, range(16)))
    registry = Registry(store)
    assert [version.number for version in registry.versions()] == list(range(1, 17))
    assert registry.champions() == {v.model: v.number for v in registry.versions()}


def test_a_winner_over_a_replaced_champion_is_not_promoted(store):
    registry = Registry(store)
    first, second, other = publish(store, "scene"), publish(store, "scene"), publish(store, "view")
    assert registry.promote([first], rivals={}) == [first]
    assert registry.promote([second, other], rivals={}) == [other]
    assert registry.champions() == {"scene": 1, "view": 3}


def test_rolling_back_goes_step_by_step(store):
    registry = Registry(store)
    registry.promote([publish(store, "scene")])
    registry.promote([publish(store, "scene"), publish(store, "view")])
    registry.promote([publish(store, "verbs")])
    registry.promote([registry.version(4)])  # already the champion, so no step
    registry.roll_back("view")
    assert registry.champions() == {"scene": 2, "verbs": 4}
    for left in ({"scene": 2}, {"scene": 1}, {}):
        registry.roll_back()
        assert registry.champions() == left
    with pytest.raises(SetupError, match="as it was shipped"):
        registry.roll_back()
    assert len(registry.versions()) == 4


def test_a_damaged_version_cannot_be_promoted(store):
    version = publish(store, "scene")
    store.put(keys.model_file(version.sha256), b"other weights")
    with pytest.raises(InputError, match="checksum"):
        Registry(store).promote([version])
    assert Registry(store).champions() == {}
