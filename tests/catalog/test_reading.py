import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.catalog.catalogs import answer, change_video, flag, ids
from vlogmine_catalog import reading
from vlogmine_catalog.selection import Selection
from vlogmine_core import vocabulary
from vlogmine_core.answers.annotations import undo_review
from vlogmine_core.errors import InputError
from vlogmine_core.storage import keys

ALL, KEPT = Selection(fate="all"), Selection()
SHARE = st.floats(0, 1)
FILTERS = {
    "fate": st.sampled_from(["all", "dropped"]),
    "objects": st.lists(st.sampled_from(vocabulary.OBJECTS), max_size=2),
    "verbs": st.lists(st.sampled_from(["put", "put_down", "hold", "hold_on"]), max_size=2),
    "hand_state": st.sampled_from(vocabulary.HAND_STATES),
    "scene": st.sampled_from(vocabulary.SCENES),
    "view": st.sampled_from(vocabulary.VIEWS),
    "min_hand_visibility": SHARE,
    "min_hand_size": SHARE,
    "max_hands_cut": SHARE,
    "min_seconds": st.integers(0, 10),
    "max_seconds": st.integers(0, 10) | st.just(1e300),
    "uploader": st.sampled_from(["uploader-1", "uploader-", "%", "' OR ''='", "\0"]),
    "licence": st.sampled_from(["CC0-1.0", "CC-BY-4.0"]),
    "split": st.sampled_from(["train", "validation", "test"]),
    "video_id": st.just(f"{3:020x}"),
}


def passes(record, name, value):
    seconds = record["end_seconds"] - record["start_seconds"]
    states = Counter(sample["state"] for sample in record["hand_states"])
    if name == "fate":
        return value == "all" or record["kept"] == (value == "kept")
    if name in ("objects", "verbs"):
        return all(record[name].get(label, 0) >= 0.5 for label in value)
    if name in ("hand_state", "scene"):
        scores = states if name == "hand_state" else record["scene"]
        return max(scores, key=scores.get, default=None) == value
    if name.startswith(("min_", "max_")):
        figure = (record | {"seconds": seconds})[name[4:]]
        return figure is not None and (figure >= value if name[:3] == "min" else figure <= value)
    return record[name] == value


@pytest.mark.parametrize("name", Selection.model_fields)
def test_each_filter_agrees_with_the_records(shelf, name):
    everything = list(shelf.catalog.records(ALL))

    @settings(max_examples=12)
    @given(st.data())
    def agrees(data):
        names = {name, data.draw(st.sampled_from([name, *FILTERS]))}
        filters = {"fate": "kept"} | {each: data.draw(FILTERS[each]) for each in sorted(names)}
        expected = [r for r in everything if all(passes(r, *pair) for pair in filters.items())]
        assert shelf.catalog.count(Selection(**filters)) == len(expected)
        assert shelf.catalog.page(Selection(**filters), 1, 3) == expected[1:4]

    assert len(everything) == 100
    agrees()


@pytest.mark.parametrize("at_once", [7, 50])
def test_records_stream_in_the_order_of_names_and_times(shelf, monkeypatch, at_once):
    monkeypatch.setattr(reading, "AT_ONCE", at_once)
    records = list(shelf.catalog.records(ALL))
    assert records == sorted(records, key=lambda r: (r["source"], r["start_seconds"]))
    assert len(set(ids(records))) == len(records) == 100
    assert shelf.catalog.page(ALL, 0, 10**30) == records
    assert shelf.catalog.page(ALL, 10**30, 5) == []


def test_clips_and_videos_by_id(shelf):
    first, second = shelf.catalog.page(KEPT, 0, 2)
    asked = [second["clip_id"], "none", "\0\udc80", first["clip_id"]]
    assert shelf.catalog.clips(asked) == [second, first]
    assert shelf.catalog.video(first["video_id"]).url == first["source"]
    assert shelf.catalog.video("none") is None


def test_a_label_may_be_spelled_loosely_but_a_slip_is_named(shelf):
    loose, exact = Selection(verbs="Put Down"), Selection(verbs="put_down")
    assert shelf.catalog.count(loose) == shelf.catalog.count(exact) > 0
    assert shelf.catalog.count(Selection(licence="cc0-1.0")) == 20
    with pytest.raises(InputError, match="no object is called 'cups'; try cup"):
        shelf.catalog.records(Selection(objects="cups"))


def test_filters_and_facets_follow_answers(place):
    catalog, [first, second] = place.catalog, place.catalog.page(KEPT, 0, 2)
    answer(place.store, first, "objects", ["100% wool"], ["100% wool", *vocabulary.OBJECTS])
    answer(place.store, second, "interaction", [], ["interaction"])
    place.index.sync(place.store)
    assert ids(catalog.records(Selection(objects="100% wool"))) == ids([first])
    assert second["clip_id"] in ids(catalog.records(Selection(fate="dropped")))
    facets = catalog.facets()
    assert facets["objects"]["100% wool"] == 1 and sum(facets["split"].values()) == 11
    for facet, counts in facets.items():
        assert counts == {value: catalog.count(Selection(**{facet: value})) for value in counts}
        assert all(counts.values())


def test_no_selection_has_a_flagged_clip(place):
    [clip] = place.catalog.page(KEPT, 0, 1)
    flag(place.store, clip)
    place.publish()
    for fate in ("kept", "dropped", "all"):
        assert clip["clip_id"] not in ids(place.catalog.records(Selection(fate=fate)))
    assert clip["clip_id"] not in place.workspace.clips_file.read_text()
    assert place.catalog.clips(ids([clip]))[0]["drop_reason"] == "flagged"
    undo_review(place.store, clip["video_id"], "1")
    place.index.refresh(place.store, [keys.manifest(clip["video_id"])])
    assert place.catalog.page(KEPT, 0, 1) == [clip]


def test_an_uploaders_name_stays_text(place):
    name = "Zoë'; DROP TABLE vlogmine_clips; --\0|%" + random.Random(0).randbytes(4000).hex()
    change_video(place.store, f"{1:020x}", uploader=name)
    place.index.sync(place.store)
    assert [r["uploader"] for r in place.catalog.records(Selection(uploader=name))] == [name] * 4


def test_a_slow_reader_holds_up_no_answer(place, monkeypatch):
    monkeypatch.setattr(reading, "AT_ONCE", 2)
    [last] = place.catalog.page(KEPT, 11, 1)
    records = place.catalog.records(KEPT)
    next(records)
    flag(place.store, last)
    place.index.sync(place.store)
    assert len(list(records)) == 10
