"""What is exported, and what a second run does with the first one's files."""

import json
import shutil
import tarfile
from collections import Counter

import pandas as pd
import pytest

from tests.catalog.exporting.conftest import Desk, frames_of, records_in
from tests.catalog.exporting.numbered import numbers_in
from tests.command_line import parse_lines, start
from tests.waiting import wait_for
from vlogmine.dataset.export import export_from
from vlogmine.forgetting.erasing import forget
from vlogmine.workspace.opening import index_of
from vlogmine_catalog.exporting.choosing import ChosenClip
from vlogmine_catalog.exporting.formats import webdataset
from vlogmine_catalog.exporting.media import _share_out
from vlogmine_catalog.exporting.request import Request
from vlogmine_catalog.exporting.targets import claim
from vlogmine_core.errors import SetupError
from vlogmine_core.identity import clip_span
from vlogmine_core.storage.workspace import Workspace

FOLDERS = ("folder", "webdataset", "vlog")
SHORT = [(n, n + 10) for n in range(0, 120, 10)]


def contents(folder):
    """All but the journal, which notes times."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "journal")
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def stamps(folder, pattern):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.rglob(pattern)}


def test_filters_apply_as_flags_and_as_keywords(desk):
    kept, dropped = desk.mine("a.mp4"), desk.mine("b.mp4", kept=False)
    desk.answer(kept[0], "objects", ["bowl"], ["bowl"])
    assert (desk.ids(), desk.ids(fate="all")) == (kept, kept + dropped)
    assert desk.ids(objects=["bowl"]) == kept[:1]
    printed = desk.call("export", "--to", "-", "--all", "--max-seconds", 2.25, "--json").stdout
    assert [record["clip_id"] for record in parse_lines(printed)] == [kept[1], dropped[1]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--object", "cupp"], "try cup"),
        (["--max-per-uploader", 0], "cap"),
        (["--max-per-uploader", 10**30], "cap"),
        (["--format", "parquet", "--to", "-"], "standard output"),
    ],
)
def test_a_wrong_call_writes_nothing(desk, arguments, cause):
    desk.mine("a.mp4")
    refused = desk.call("export", "--format", "folder", "--to", desk.out, *arguments, expect=2)
    assert (cause in refused.stderr, desk.out.exists()) == (True, False)


def test_the_cap_spreads_over_an_uploaders_videos_and_only_grows(desk):
    for name in "abc":
        desk.mine(f"{name}.mp4", SHORT)
    few = desk.mine("d.mp4", uploader="bo")
    small, large = (desk.ids(max_per_uploader=cap) for cap in (5, 25))
    assert (len(small), len(large)) == (5 + 2, 25 + 2)
    assert set(few) < set(small) < set(large)
    assert len(Counter(clip_span(clip)[0] for clip in large)) == 4


def test_one_copy_of_a_video_stays_also_where_the_original_is_filtered_out(desk):
    first = desk.mine("z.mp4")
    copies = [
        desk.mine(f"{n}.mp4", copy_of=clip_span(first[0])[0], licence="CC0-1.0") for n in "ab"
    ]
    assert (len(desk.ids()), desk.ids(no_duplicates=True)) == (6, first)
    assert desk.ids(no_duplicates=True, licence="CC0-1.0") in copies
    assert desk.ids(no_duplicates=True, max_per_uploader=2) == first


@pytest.mark.parametrize("format", ["jsonl", "parquet", *FOLDERS])
def test_a_flagged_clip_leaves_a_repeated_export_without_a_trace(desk, format):
    flagged, other = desk.mine("a.mp4")
    again, fresh = desk.folder / "again", desk.folder / "fresh"
    assert desk.export(format, again / "out", fate="all").clips == 2
    desk.flag(flagged)
    repeated = desk.export(format, again / "out", fate="all")
    assert (repeated.clips, repeated.reused) == (1, format in FOLDERS)
    desk.export(format, fresh / "out", fate="all")
    assert contents(again) == contents(fresh)
    everything = b"".join(path.read_bytes() for path in again.rglob("*") if path.is_file())
    assert flagged.encode() not in everything
    assert format == "parquet" or other.encode() in everything
    if format == "parquet":
        assert list(pd.read_parquet(again / "out").clip_id) == [other]


def test_a_clip_that_is_flagged_during_the_export_is_left_out(desk):
    flagged, other = desk.mine("a.mp4")

    def review(share):
        if share == 1:
            desk.flag(flagged)
            with index_of(Workspace(desk.root)):  # as the review page refreshes it
                pass

    assert export_from(Workspace(desk.root), Request(desk.out, "folder"), {}, review).clips == 1
    assert [path.stem for path in desk.out.rglob("*.mp4")] == [other]


@pytest.mark.parametrize("format", FOLDERS)
def test_an_interrupted_export_resumes_to_the_same_files(desk, format):
    flagged, *_ = desk.mine("a.mp4", SHORT[:6])

    def interrupt(share):
        if share >= 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        export_from(Workspace(desk.root), Request(desk.out, format), {"workers": 1}, interrupt)
    assert not (desk.out / "README.md").exists()
    desk.flag(flagged)
    assert desk.export(format).reused == 2
    desk.export(format, desk.folder / "fresh")
    assert contents(desk.out) == contents(desk.folder / "fresh")


def test_a_killed_export_resumes(desk):
    clips = [clip for name in "ab" for clip in desk.mine(f"{name}.mp4", SHORT)]
    process = start("export", "--format", "folder", "--to", desk.out, "--workspace", desk.root)
    wait_for(lambda: list(desk.out.glob("*/*.mp4")), every=0.005)
    process.kill()
    process.wait()
    before = stamps(desk.out, "*.mp4")
    with (desk.out / ".vlogmine-export" / "journal").open("ab") as journal:
        journal.write(b'["train/half a li')
    assert desk.export("folder").reused == len(before) > 0
    after = stamps(desk.out, "*.mp4")
    assert before.items() <= after.items()
    assert {path.stem: numbers_in(path) for path in after} == {c: frames_of(c) for c in clips}


def test_shards_are_packed_again_only_where_they_change(desk, monkeypatch):
    monkeypatch.setattr(webdataset, "SHARD_CLIPS", 2)
    clips = desk.mine("a.mp4", SHORT[:7])
    desk.export("webdataset")
    (desk.folder / "a.mp4").unlink()  # so that nothing can be cut again
    before = stamps(desk.out, "*.tar")
    desk.answer(clips[2], "objects", ["bowl"], ["bowl"])
    desk.export("webdataset")
    changed = [path for path, stamp in stamps(desk.out, "*.tar").items() if before[path] != stamp]
    assert [path.stem[-6:] for path in changed] == ["000001"]
    desk.flag(clips.pop(1))
    assert desk.export("webdataset").failures == []
    held = []
    for shard in sorted(desk.out.glob("*.tar")):
        with tarfile.open(shard) as tar:
            held.append([numbers_in(tar.extractfile(m)) for m in tar if m.name.endswith(".mp4")])
    assert held == [list(map(frames_of, clips[n : n + 2])) for n in (0, 2, 4)]
    assert not list(desk.out.rglob("*.mp4"))


def test_a_missing_or_changed_video_fails_alone_and_is_added_later(desk):
    gone, _, there = (desk.mine(f"{name}.mp4") for name in "abc")
    (desk.folder / "a.mp4").rename(desk.folder / "away")
    shutil.copy(desk.original, desk.folder / "b.mp4")
    call = ("export", "--format", "folder", "--to", desk.out, "--json")
    failures = json.loads(desk.call(*call, expect=1).stdout)["failures"]
    assert [failure["source"] for failure in failures] == [
        str(desk.folder / f"{n}.mp4") for n in "ab"
    ]
    assert ("No such file" in failures[0]["cause"], "changed" in failures[1]["cause"]) == (
        True,
        True,
    )
    assert [record["clip_id"] for record in records_in(desk.out / "clips.jsonl")] == there
    assert "could not be cut" in (desk.out / "README.md").read_text()
    (desk.folder / "away").rename(desk.folder / "a.mp4")
    assert len(desk.export("folder").failures) == 1
    assert [record["clip_id"] for record in records_in(desk.out / "clips.jsonl")] == gone + there


@pytest.mark.parametrize(
    ("format", "name"),
    [
        ("jsonl", "out"),
        ("jsonl", "out.card.md"),
        ("jsonl", "out/notes.txt"),
        ("parquet", "out"),
        ("folder", "out"),
        ("vlog", "out/manifest.txt"),
        ("webdataset", "out/README.md"),
    ],
)
def test_nobody_elses_file_is_overwritten(desk, format, name):
    desk.mine("a.mp4")
    place = desk.folder / "place"
    (place / name).parent.mkdir(parents=True)
    (place / name).write_text("my notes")
    with pytest.raises(SetupError, match="exists and is not"):
        desk.export(format, place / "out")
    assert contents(place) == {name: b"my notes"}


def test_records_that_a_user_edited_or_saved_are_not_ours(desk):
    desk.mine("a.mp4")
    card = desk.export("jsonl").card
    edited = desk.out.read_text().replace('"cup": 0.9', '"cup": 0.0')
    desk.out.write_text(edited)
    for _ in ("with its card", "and without"):
        with pytest.raises(SetupError, match="not an earlier export"):
            desk.export("jsonl")
        card.unlink(missing_ok=True)
    assert desk.out.read_text() == edited


def test_the_name_can_ask_for_parquet(desk):
    desk.mine("a.mp4")
    desk.call("export", "--to", desk.folder / "clips.Parquet")
    assert len(pd.read_parquet(desk.folder / "clips.Parquet")) == 2


def test_a_name_that_does_not_fit_the_format_is_refused(desk):
    desk.mine("a.mp4")
    with pytest.raises(SetupError, match="no format is one CSV file"):
        desk.export(None, desk.folder / "clips.csv")
    with pytest.raises(SetupError, match="not a file, which jsonl needs"):
        desk.export(None, desk.folder)


@pytest.mark.parametrize("format", ["folder", "webdataset"])
def test_only_the_export_that_cut_a_video_removes_it(desk, original, format):
    ours, _ = desk.mine("a.mp4", SHORT[:1]), desk.mine("b.mp4", SHORT[:1], uploader="bo")
    other = Desk(desk.folder / "other", original)
    desk.export(format, uploader="ann")
    before = contents(desk.out)
    with pytest.raises(SetupError, match="with other filters, and would lose 1"):
        desk.export(format, uploader="bo")
    with pytest.raises(SetupError, match="from another workspace"):
        other.export(format, desk.out, uploader="ann")
    assert contents(desk.out) == before
    assert (desk.export(format).reused, forget(ours[0], desk.root).videos) == (1, 1)
    assert desk.export(format).clips == 1
    assert not any(ours[0].encode() in p.read_bytes() for p in desk.out.rglob("*") if p.is_file())


def test_another_parquet_file_and_an_edited_card_are_not_ours(desk):
    desk.mine("a.mp4")
    card = desk.export("parquet").card
    card.write_text(card.read_text().replace("## Labels", "## Our labels"))
    with pytest.raises(SetupError, match="unchanged data card"):
        desk.export("parquet")
    card.unlink()
    pd.read_parquet(desk.out).head(1).to_parquet(desk.out)
    with pytest.raises(SetupError, match="not an earlier export"):
        desk.export("parquet")


def test_what_a_user_put_into_an_export_stays(desk):
    clips = desk.mine("a.mp4")
    desk.export("folder")
    copy = shutil.copytree(desk.out, desk.folder / "copy", copy_function=shutil.copy)
    (copy / "mine.mp4").write_text("mine")
    assert desk.export("folder", copy).reused == 2
    for clip in clips:
        desk.flag(clip)
    assert desk.export("folder", copy).clips == 0
    assert [path.name for path in copy.rglob("*.mp4")] == ["mine.mp4"]

    before = contents(desk.out)
    for format, options in (("vlog", {}), ("folder", {"metadata_only": True})):
        with pytest.raises(SetupError, match="another kind of export"):
            desk.export(format, **options)
    (desk.out / "clips.csv").write_text("my sums")
    with pytest.raises(SetupError, match=r"clips\.csv was changed"):
        desk.export("folder")
    assert contents(desk.out) == before | {"clips.csv": b"my sums"}


def test_two_exports_do_not_share_a_folder(desk):
    with claim(desk.out, "folder"), pytest.raises(SetupError, match="another export is writing"):
        desk.export("folder")


def test_a_long_video_is_shared_among_the_workers():
    def clips(video_id, count):
        return [ChosenClip(f"{video_id}{n}", video_id, n, n, n + 1, "train") for n in range(count)]

    work = _share_out(clips("short", 2) + clips("long", 10), workers=4)
    assert [(name, list(map(len, shares))) for name, shares in work.items()] == [
        ("long", [3, 3, 3, 1]),
        ("short", [2]),
    ]
