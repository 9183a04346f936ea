import sqlite3
import time
from contextlib import closing

import pytest

from tests.catalog.catalogs import answer, change_video, ids
from vlogmine_catalog.funnel import Funnel
from vlogmine_catalog.selection import Selection
from vlogmine_core.events_pb2 import Video
from vlogmine_core.storage import keys, store
from vlogmine_core.storage.store import save
from vlogmine_core.stored_pb2 import Source

FIRST, URL = f"{0:020x}", "https://example.org/0.mp4"
OWN = Selection(video_id=FIRST)
FIRST_FORMAT = """
CREATE TABLE vlogmine_format (version INTEGER NOT NULL);
INSERT INTO vlogmine_format VALUES (1);
CREATE TABLE vlogmine_objects (key TEXT PRIMARY KEY, stamp TEXT NOT NULL, message BLOB NOT NULL);
CREATE TABLE vlogmine_clips (id TEXT PRIMARY KEY, manifest TEXT NOT NULL, labels BLOB);
CREATE INDEX ix_vlogmine_clips_manifest ON vlogmine_clips (manifest);
"""


def found_at(place, url, video_id=FIRST, **fields):
    save(place.store, keys.source(url), Source(video=Video(id=video_id, url=url), **fields))


def test_the_funnel_counts_every_fate(place):
    found_at(place, "https://example.org/copy.mp4")
    found_at(place, "https://example.org/bad.mp4", "", failure="no video stream")
    found_at(place, "https://example.org/slow.mp4", "slow", pending=True)
    funnel = Funnel.of(place.inventory())
    kept = list(place.catalog.records(Selection()))
    assert (funnel.videos, funnel.segments, funnel.kept) == (3, 15, 12)
    assert funnel.kept_seconds == sum(r["end_seconds"] - r["start_seconds"] for r in kept)
    assert funnel.dropped == {"no_interaction": 3}
    assert funnel.duplicates == {"https://example.org/copy.mp4": URL}
    assert [failure.cause for failure in funnel.failures] == ["no video stream"]
    assert funnel.unfinished == ["https://example.org/slow.mp4"]


def test_a_replaced_video_has_no_clips_until_it_is_found_again(place):
    found_at(place, URL, "other")
    place.index.refresh(place.store, [keys.source(URL)])
    assert place.catalog.count(OWN) == 0 and place.catalog.video(FIRST) is None
    assert place.inventory().replaced == [URL]
    again = "https://example.org/again.mp4"
    found_at(place, again)
    place.index.refresh(place.store, [keys.source(again)])
    assert [r["source"] for r in place.catalog.records(OWN)] == [
        "https://example.org/again.mp4"
    ] * 4


def test_a_video_goes_by_the_name_of_a_file_that_is_there(place, tmp_path):
    files = [tmp_path / "a.mp4", tmp_path / "b.mp4"]
    place.store.delete(keys.source(URL))
    for file in files:
        file.touch()
        found_at(place, file.as_uri())
    for file in files:
        place.index.sync(place.store)
        assert {record["source"] for record in place.catalog.records(OWN)} == {str(file)}
        file.unlink()


def test_an_index_of_the_first_format_is_rebuilt(place):
    before = list(place.catalog.records(Selection(fate="all")))
    place.index.close()
    place.workspace.database.unlink()
    with closing(sqlite3.connect(place.workspace.database)) as db:
        db.executescript(FIRST_FORMAT)
    place.index.sync(place.store)
    assert list(place.catalog.records(Selection(fate="all"))) == before


def test_an_erased_video_leaves_no_trace_in_the_file(place):
    change_video(place.store, FIRST, uploader="wants-to-be-forgotten")
    place.index.sync(place.store)
    assert b"wants-to-be-forgotten" in place.workspace.database.read_bytes()
    place.store.delete(keys.manifest(FIRST))
    place.store.delete(keys.source(URL))
    place.index.sync(place.store)
    assert b"wants-to-be-forgotten" not in place.workspace.database.read_bytes()


def test_quiet_folders_are_not_listed_and_no_change_is_missed(place, monkeypatch):
    monkeypatch.setattr(store, "SETTLED_NS", 20_000_000)
    time.sleep(0.03)
    place.index.sync(place.store)
    with monkeypatch.context() as patch:
        patch.setattr(place.store, "listing", lambda prefix: pytest.fail(f"listed {prefix}"))
        place.index.sync(place.store)
    [first] = place.catalog.page(OWN, 0, 1)
    answer(place.store, first, "interaction", [], ["interaction"])
    for _ in range(2):
        place.index.sync(place.store)
        assert first["clip_id"] not in ids(place.catalog.records(OWN))
    change_video(place.store, FIRST, licence="other")
    time.sleep(0.03)
    place.index.sync(place.store)
    assert place.catalog.count(Selection(licence="other")) == 3


def test_publishing_rewrites_only_after_a_change(place):
    def published():
        place.publish()
        return place.workspace.clips_file.stat().st_mtime_ns, place.workspace.clips_file.read_text()

    first = published()
    assert published() == first
    place.workspace.clips_file.write_text("edited")
    assert published()[1] == first[1]
    place.workspace.index_page.unlink()
    assert published() and place.workspace.index_page.exists()
    change_video(place.store, FIRST, title="New title")
    assert "New title" in published()[1]


def test_a_video_that_is_half_erased_stops_nothing(place):
    [first] = place.catalog.page(OWN, 0, 1)
    place.store.delete(keys.labels(first["clip_id"]))
    place.index.refresh(place.store, [keys.manifest(FIRST)])
    assert [bool(r["objects"]) for r in place.catalog.records(OWN)] == [False, True, True, True]
