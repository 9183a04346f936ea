import pickle

import pytest

from vlogmine_core.errors import SetupError
from vlogmine_core.settings import Settings
from vlogmine_core.storage.store import FolderStore
from vlogmine_crawler.intake.room import put_video, require_room


def test_a_large_store_is_seldom_listed_and_its_budget_still_holds(store, tmp_path, monkeypatch):
    (store.root / "videos").mkdir(parents=True)
    for number in range(1000):
        (store.root / f"videos/old{number}").write_bytes(b"x")
    (video := tmp_path / "a.mp4").write_bytes(bytes(100))
    listed, listing = [], FolderStore.listing
    monkeypatch.setattr(FolderStore, "listing", lambda *given: listed.append(1) or listing(*given))
    settings = Settings(crawler={"disk_budget_gb": 2450e-9})

    for number in range(15):
        sent = pickle.loads(pickle.dumps(store))
        require_room(sent, settings)
        put_video(f"videos/new{number}", video, sent, settings)
    assert len(listed) == 2
    with pytest.raises(SetupError, match="disk_budget_gb"):
        require_room(store, settings)
    store.delete("videos/new0")
    require_room(store, settings)
