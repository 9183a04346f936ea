import pytest

from vlogmine_core.errors import InputError, SetupError
from vlogmine_core.storage.store import FolderStore, atomic_write, load, save
from vlogmine_core.stored_pb2 import Source


def test_objects_come_and_go(tmp_path):
    store = FolderStore(tmp_path)
    for key in ("a/b/2", "a/1", "ab/3"):
        store.put(key, key.encode())
    (tmp_path / "a" / ".DS_Store").touch()
    assert store.keys("a/") == ["a/1", "a/b/2"]
    assert store.get("a/b/2") == b"a/b/2"
    store.delete("a/1")
    store.delete("a/1")
    assert not store.exists("a/1")
    with pytest.raises(KeyError):
        store.get("a/1")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), atomic_write(tmp_path / "a", tmp_path / "s") as file:
        file.write(b"ne")
        raise KeyboardInterrupt
    assert (tmp_path / "a").read_bytes() == b"old"
    assert not list((tmp_path / "s").iterdir())


def test_formats_are_versioned(tmp_path):
    store = FolderStore(tmp_path)
    save(store, "a/now", Source(failure="x"))
    assert load(store, "a/now", Source) == Source(format_version=1, failure="x")
    store.put("a/later", Source(format_version=2).SerializeToString())
    with pytest.raises(SetupError, match="newer vlogmine"):
        load(store, "a/later", Source)
    store.put("a/junk", b"\xff\xff")
    with pytest.raises(InputError, match="a/junk is damaged"):
        load(store, "a/junk", Source)


def test_a_key_cannot_leave_the_folder(tmp_path):
    for key in ("../a", "clips/../../a", str(tmp_path / "a")):
        with pytest.raises(InputError, match="not a key"):
            FolderStore(tmp_path / "store").put(key, b"")
    assert not (tmp_path / "a").exists()
