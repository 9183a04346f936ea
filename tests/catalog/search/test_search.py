import faiss
import numpy as np
import pytest

from benchmarks.big_catalog import make_up
from tests.catalog.catalogs import flag, ids, vector_of
from vlogmine_catalog.search import Search, ranking, shards
from vlogmine_catalog.selection import Selection
from vlogmine_core.errors import InputError
from vlogmine_core.storage import keys

ALL, KEPT = Selection(fate="all"), Selection()


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    for module in (ranking, shards):
        monkeypatch.setattr(module, "SHARD_SIZE", 8)


def search_of(place, folder):
    """Its texts are the ids of clips, and stand for their vectors."""

    def embed(texts):
        return np.stack([vector_of(place.store, text) for text in texts])

    return Search(place.catalog, place.store, folder, embed)


def stored_vectors(folder):
    return sum(faiss.read_index(str(file)).ntotal for file in folder.glob("*.faiss"))


@pytest.mark.parametrize("limit", [1, 3, 200])
@pytest.mark.parametrize(
    "selection", [ALL, KEPT, Selection(uploader="uploader-7"), Selection(uploader="nobody")]
)
def test_it_gives_the_best_clips_that_pass_the_filters(shelf, selection, limit):
    [asked] = ids(shelf.catalog.page(KEPT, 0, 1))
    query = vector_of(shelf.store, asked)
    passing = ids(shelf.catalog.records(selection))
    cosines = {each: vector_of(shelf.store, each) @ query for each in passing}
    best = sorted(cosines, key=cosines.get, reverse=True)
    search = search_of(shelf, shelf.workspace.root / "vectors")
    found = dict(search.by_text(asked, selection, limit))
    assert list(found) == best[:limit]
    assert found == pytest.approx({each: cosines[each] for each in found}, abs=1e-3)
    others = [each for each in best if each != asked]
    assert list(dict(search.like(asked, selection, limit))) == others[:limit]


def test_it_follows_the_index_also_where_another_process_wrote(place, tmp_path):
    folder = tmp_path / "vectors"
    search, other = search_of(place, folder), search_of(place, folder)
    first, *_, last = place.catalog.records(KEPT)
    assert len(search.by_text(last["clip_id"], ALL, 50)) == 15
    make_up(place.store, 4)
    place.store.delete(keys.manifest(first["video_id"]))
    flag(place.store, last)
    place.index.sync(place.store)
    other.prune()
    assert stored_vectors(folder) == 10
    found = dict(search.by_text(last["clip_id"], ALL, 50))
    assert sorted(found) == sorted(ids(place.catalog.records(ALL))) and len(found) == 14
    assert stored_vectors(folder) == 15


def test_a_damaged_shard_is_made_again(place, tmp_path):
    folder = tmp_path / "vectors"
    [asked] = ids(place.catalog.page(KEPT, 0, 1))
    before = search_of(place, folder).like(asked, ALL, 50)
    for file, size in zip(sorted(folder.glob("*.faiss")), (0, 5000), strict=True):
        file.write_bytes(file.read_bytes()[:size])
    assert search_of(place, folder).like(asked, ALL, 50) == before


def test_a_clip_without_features_is_left_out(place, tmp_path):
    asked, bare = ids(place.catalog.page(KEPT, 0, 2))
    place.store.delete(keys.features(bare))
    search = search_of(place, tmp_path / "vectors")
    assert len(search.by_text(asked, KEPT, 50)) == 11
    with pytest.raises(InputError, match="--label-all"):
        search.like(bare, KEPT, 5)


@pytest.mark.parametrize(
    ("way", "asked", "limit", "message"),
    [
        ("by_text", "  ", 5, "is empty"),
        ("by_text", "cup " * 300, 5, "over 1000 characters"),
        ("by_text", "cup", 0, "from 1 to 10000"),
        ("like", "none_1-2", 5, "no clip has the id"),
    ],
)
def test_a_wrong_search_is_named(shelf, way, asked, limit, message):
    with pytest.raises(InputError, match=message):
        getattr(shelf.search(), way)(asked, KEPT, limit)
