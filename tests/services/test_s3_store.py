import pickle
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from pydantic import SecretStr

from vlogmine_core.errors import OutageError
from vlogmine_core.storage.s3_store import S3Store
from vlogmine_core.storage.store import FolderStore


@pytest.mark.parametrize("kind", ["folder", "s3"])
def test_both_stores_behave_alike(kind, secure_s3, tmp_path):
    store = S3Store(secure_s3) if kind == "s3" else FolderStore(tmp_path / "store")
    store = pickle.loads(pickle.dumps(store))
    for key in ("a/b/2", "a/1", "ab/3"):
        store.put(key, key.encode())
    assert store.keys("a/") == ["a/1", "a/b/2"]
    assert store.keys("none/") == []
    assert store.get("a/b/2") == b"a/b/2"
    before = store.info("a/1")
    assert store.listing("a/")["a/1"] == before
    store.put("a/1", b"new")
    assert store.info("a/1").stamp != before.stamp

    with ThreadPoolExecutor(6) as racers:
        won = list(racers.map(lambda n: store.create("once/1", b"%d" % n), range(6)))
    assert sum(won) == 1 and store.get("once/1") == b"%d" % won.index(True)

    big = tmp_path / "big"
    big.write_bytes(bytes(range(256)) * 50_000)
    store.put_file("videos/v.mp4", big)
    with store.local_file("videos/v.mp4") as path:
        assert (path.suffix, path.read_bytes()) == (".mp4", big.read_bytes())

    store.delete("a/1")
    store.delete("a/1")
    assert not store.exists("a/1")
    with pytest.raises(KeyError):
        store.get("a/1")
    with pytest.raises(KeyError), store.local_file("a/1"):
        pass


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"secret_key": SecretStr("wrong")}, "SignatureDoesNotMatch"),
        ({"ca_file": ""}, "CERTIFICATE"),
    ],
)
def test_a_refusal_is_an_outage_and_not_a_missing_object(secure_s3, change, cause):
    with pytest.raises(OutageError, match=cause):
        S3Store(secure_s3.model_copy(update=change)).exists("a")


def test_the_local_server_gives_nothing_away_without_the_password(site):
    S3Store(site.store).put("private", b"content")
    for port, path in (("s3.port", ""), ("filer.port", "/buckets")):
        url = f"http://127.0.0.1:{site.ports[port]}{path}/vlogmine/private"
        assert httpx.get(url).status_code in (401, 403, 404)
