import sys

import pytest

from vlogmine_crawler.intake.watching import FolderWatch


def test_a_file_is_taken_once_it_rests_and_again_if_it_changes(tmp_path, monkeypatch):
    now = 0.0
    monkeypatch.setattr("vlogmine_crawler.intake.watching.time.monotonic", lambda: now)
    watch, path = FolderWatch([tmp_path], settle_seconds=3), tmp_path / "a.mp4"
    (tmp_path / "b.mp4.part").touch()
    taken = []
    for now, size in enumerate([1, 2, 3, 3, 3, 3, 3, 3, 9, 9, 9, 9, 9]):
        if not path.exists() or path.stat().st_size != size:
            path.write_bytes(bytes(size))
        taken += [(now, found) for found in watch.settled()]
    assert taken == [(5, path), (11, path)]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has leases")
def test_a_stalled_copy_is_not_taken(tmp_path):
    watch = FolderWatch([tmp_path], settle_seconds=0)
    with (tmp_path / "a.mp4").open("wb", buffering=0) as copy:
        copy.write(b"half")
        assert list(watch.settled()) == []
    assert list(watch.settled()) == [tmp_path / "a.mp4"]
