"""Each format, as its real reader sees it."""

import csv
import io
import json
import re

import datasets
import huggingface_hub
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import webdataset
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.catalog.exporting.conftest import Desk, frames_of, records_in, usual_labels
from tests.catalog.exporting.numbered import numbers_in
from vlogmine_catalog.exporting.card import as_text
from vlogmine_catalog.exporting.formats import parquet
from vlogmine_core import identity, vocabulary
from vlogmine_core.answers.annotations import batches_of
from vlogmine_core.answers.votes import verdicts
from vlogmine_core.stored_pb2 import Labels

TITLE = '=HYPERLINK("http://example.com")\n# <b>Café</b> | [a](b) `c` \u2028![d](e)'
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def fill(message):
    """Sets every field, so that one that is added later has to get its column."""
    for field in message.DESCRIPTOR.fields:
        value, kind = getattr(message, field.name), field.message_type
        if kind and kind.GetOptions().map_entry:
            is_text = kind.fields_by_name["value"].type == field.TYPE_STRING
            value["added"] = "1" if is_text else 0.75
        elif kind:
            fill(value.add() if field.is_repeated else value)
        elif not field.is_repeated:
            setattr(
                message,
                field.name,
                {str: "hands_hidden", bytes: bytes(196)}.get(type(value), type(value)(1)),
            )
    return message


@pytest.fixture
def clips(desk, monkeypatch):
    """The first rows hold nothing that a reader could guess the types from."""
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(parquet, "GROUP_BYTES", 1000)
    bare = desk.mine("a.mp4", [(n, n + 10) for n in range(0, 60, 10)], None, kept=False)
    rich = desk.mine("b.mp4", labels=lambda _: fill(Labels()), title=TITLE, licence="CC-BY-4.0")
    return [*bare, *rich, *desk.mine("c.mp4", uploader="bo")]


def load(desk, *arguments, **options):
    return datasets.load_dataset(*map(str, arguments), cache_dir=str(desk.folder / "hf"), **options)


def features_on(card):
    header = huggingface_hub.DatasetCard.load(card).data
    return datasets.info.DatasetInfosDict.from_dataset_card_data(header)["default"].features


def without_nulls(value):
    """A struct has every field, where a record leaves some out."""
    if isinstance(value, dict):
        return {key: without_nulls(v) for key, v in value.items() if v is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


def same_records(desk, rows):
    desk.ids(fate="all")
    expected = records_in(desk.folder / "ids.jsonl")
    by_id = {row["clip_id"]: without_nulls(row) for row in rows}
    return by_id == {record["clip_id"]: without_nulls(record) for record in expected}


def test_jsonl_loads_in_pandas_and_with_its_cards_features(desk, clips):
    card = desk.export("jsonl", fate="all").card
    table = pd.read_json(desk.out, lines=True, dtype={"clip_id": str})
    assert (list(table.clip_id), table.title[6]) == (clips, TITLE)
    options = {"data_files": str(desk.out), "features": features_on(card), "chunksize": 1000}
    assert same_records(desk, load(desk, "json", split="train", **options))


def test_parquet_loads_in_pandas_and_datasets(desk, clips):
    desk.export("parquet", fate="all")
    table = pd.read_parquet(desk.out)
    assert (list(table.clip_id), table.objects[8]["cup"]) == (clips, 0.9)
    assert same_records(desk, load(desk, "parquet", data_files=str(desk.out), split="train"))


def test_the_schema_does_not_depend_on_the_rows(desk):
    desk.mine("a.mp4", labels=None, kept=False)
    desk.mine("b.mp4", title="Tea", licence="CC0-1.0")
    schemas = []
    for filters, rows in (({"fate": "dropped"}, 2), ({}, 2), ({"uploader": "nobody"}, 0)):
        assert desk.export("parquet", **filters).clips == len(pd.read_parquet(desk.out)) == rows
        schemas.append(pq.read_schema(desk.out))
    assert schemas[0] == schemas[1] == schemas[2]


def test_a_folder_loads_as_a_video_folder(desk, clips):
    desk.export("folder", fate="all")
    records = records_in(desk.out / "clips.jsonl")
    assert [numbers_in(desk.out / r["file_name"]) for r in records] == list(map(frames_of, clips))
    for loaded in (load(desk, desk.out), load(desk, "videofolder", data_dir=str(desk.out))):
        loaded = loaded.cast_column("video", datasets.Video(decode=False))
        rows = [row for split in loaded for row in loaded[split] if row["split"] == split]
        for row in rows:
            assert numbers_in(row.pop("video")["path"]) == frames_of(row["clip_id"])
        assert same_records(desk, rows)


def test_shards_load_in_webdataset_and_datasets(desk, clips):
    desk.export("webdataset", fate="all")
    shards = sorted(map(str, desk.out.glob("*.tar")))
    samples = list(webdataset.WebDataset(shards, shardshuffle=False))
    for sample in samples:
        assert numbers_in(io.BytesIO(sample["mp4"])) == frames_of(sample["__key__"])
        assert f"/{json.loads(sample['json'])['split']}-000000.tar" in sample["__url__"]
    assert same_records(desk, [json.loads(sample["json"]) for sample in samples])
    loaded = load(desk, desk.out).cast_column("mp4", datasets.Video(decode=False))
    assert same_records(desk, [row["json"] for split in loaded.values() for row in split])
    features = features_on(desk.out / "README.md")
    loaded = load(desk, "webdataset", data_files=shards, features=features, split="train")
    assert same_records(desk, list(loaded["json"]))


@pytest.mark.parametrize("format", ["folder", "webdataset"])
def test_metadata_alone_loads_without_the_videos(desk, clips, format):
    for video in desk.folder.glob("*.mp4"):
        video.unlink()
    assert desk.export(format, fate="all", metadata_only=True).failures == []
    rows = [row.get("json", row) for split in load(desk, desk.out).values() for row in split]
    assert same_records(desk, rows)
    assert not list(desk.out.rglob("*.mp4"))


def chosen(store, video_id):
    found = verdicts(batches_of(store, video_id))
    return {(v.task, v.start_us): {name for name in v.values if v.values[name]} for v in found}


@pytest.mark.parametrize("metadata_only", [False, True])
def test_the_vlog_layout_has_the_releases_rows(desk, metadata_only):
    first, _ = desk.mine("a.mp4", url="https://example.com/a b", object_key="videos/a.mp4")
    desk.mine("b.mp4", [(0, 50)], None, kept=False, uploader="bo")
    desk.answer(first, "objects", ["bowl"], ["bowl", "cup"])
    desk.export("vlog", fate="all", metadata_only=metadata_only)
    rows = {path.stem: path.read_text().splitlines() for path in desk.out.glob("*.txt")}
    assert all(re.fullmatch(r"(\w)/(\w)/(\w)/v_\w+\1\2\3/00[01]/", row) for row in rows["manifest"])
    assert rows["youtube_links"] == [
        f"{(desk.folder / 'b.mp4').as_uri()} 0 49",
        "https://example.com/a%20b 3 59",
        "https://example.com/a%20b 60 114",
    ]
    ids = {"test": "0", "train": "1", "validation": "3"}
    assert rows["splitId"] == [ids[identity.split_of(name)] for name in ("bo", "ann", "ann")]
    assert (rows["uploaderId"], rows["by_people"]) == (["0", "1", "1"], ["-", "objects", "-"])
    assert re.fullmatch(rf"{rows['manifest'][1]}frame000013.jpg \w+ 5", rows["hand_state"][0])
    touched = [[1 if name == it else -1 for name in vocabulary.OBJECTS] for it in ("bowl", "cup")]
    assert np.load(desk.out / "hand_object.npy").tolist() == [[0] * 30, *touched]
    assert np.load(desk.out / "scene_category.npy").tolist() == [-1, 1, 1]


@pytest.mark.parametrize("metadata_only", [False, True])
def test_the_vlog_layout_is_imported_again(desk, original, metadata_only):
    """With its clips anywhere, and without them where the videos are mined."""
    first, _ = desk.mine("a.mp4")
    desk.export("vlog", metadata_only=metadata_only)
    other = Desk(desk.folder / "other", original)
    if metadata_only:
        other.mine("a.mp4")
        video_id, start_us = identity.clip_span(first)[:2]
    else:
        [clip] = desk.out.glob("*/*/*/*/000/clip.mp4")
        assert numbers_in(clip) == frames_of(first)
        video_id, start_us = identity.video_id(clip), 0
    report = json.loads(other.call("import", desk.out, "--json").stdout)["files"][0]
    assert (report["format"], report["added"]) == ("vlog", 6)
    assert (
        chosen(other.store, video_id).items()
        >= {
            ("objects", start_us): {"cup"},
            ("scene", start_us): {"kitchen"},
            ("hand_states", start_us + 480_000): {"one_hand_touching"},
        }.items()
    )
    if not metadata_only:
        uploader = batches_of(other.store, video_id)[0].uploader
        assert identity.split_of(uploader) == identity.split_of("ann")


def rows_of(markdown):
    """The text of each table row's cells, which must hold nothing but text."""
    rows, inside = [], False
    for token in MARKDOWN.parse(markdown):
        inside = token.type == "tr_open" or (inside and token.type != "tr_close")
        rows += [[]] if token.type == "tr_open" else []
        if inside and token.type == "inline":
            assert {part.type for part in token.children} <= {"text", "code_inline"}
            rows[-1].append("".join(part.content for part in token.children))
    return rows


@pytest.mark.parametrize("format", ["jsonl", "parquet", "folder", "webdataset", "vlog"])
def test_the_card_credits_sources_and_tells_people_from_models(desk, format):
    url = "https://example.com/watch?v=a_b"
    first, _ = desk.mine("a.mp4", url=url, title=TITLE, licence="CC-BY-4.0")
    desk.mine("b.mp4", [(0, 50)], usual_labels, uploader="bo")
    desk.mine("c.mp4", kept=False, title="Not exported")
    desk.answer(first, "objects", ["bowl"], ["bowl"])
    card = desk.export(format, metadata_only=True).card.read_text()
    rows = rows_of(card)
    assert rows[-2:] == [
        ["unknown", "bo", "unknown", str(desk.folder / "b.mp4"), "1"],
        [" ".join(TITLE.split()), "ann", "CC-BY-4.0", url, "2"],
    ]
    for row in (
        ["objects", "1", "2"],
        ["verbs", "0", "3"],
        ["objects", "7", "3"],
        ["CC-BY-4.0", "2"],
    ):
        assert row in rows
    assert "Not exported" not in card


@given(st.text("a1 \n\\`*_[]()<>|&#;!~:/.@$-", min_size=1))
def test_any_title_stays_text_in_markdown(title):
    rows = rows_of(f"| a | b |\n| --- | --- |\n| {as_text(title)} | end |")
    assert rows[1:] == [[" ".join(title.split()), "end"]]


def test_a_title_is_no_formula_in_the_spreadsheet(desk):
    desk.mine("a.mp4", [(0, 50)], title=TITLE, uploader="\t@ann", licence="a;=1+1")
    desk.export("folder", metadata_only=True)
    with (desk.out / "clips.csv").open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert (row["title"], row["uploader"]) == (f"'{TITLE}", "'\t@ann")
    assert (row["objects"], row["verbs"], row["scene"]) == ("cup", "pour", "kitchen")
    assert '"a;=1+1"' in (desk.out / "clips.csv").read_text()
