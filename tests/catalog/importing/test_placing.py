import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlogmine_catalog.importing.frames import MOST_SAMPLES, spread
from vlogmine_catalog.importing.importer import OTHER_UPLOADER
from vlogmine_core import identity

CLIP = ("scene", 0.433333, 3)


def rows(desk, *places, name="notes/labels.csv"):
    lines = (f"{place},w{number},scene,kitchen\n" for number, place in enumerate(places))
    return desk.write(name, "source,start,end,annotator,task,label\n" + "".join(lines))


def test_ranges_get_their_samples_and_instants_their_frame(desk):
    video = desk.video("notes/a.mp4")
    desk.run(rows(desk, "a.mp4,,", "a.mp4,1,3", "a.mp4,0.7,1.1", "a.mp4,3.22,", "a.mp4,4.6,5.08"))
    assert desk.frames(video, 0, 5) == [5, 15, 25, 35, 45]
    assert desk.frames(video, 1, 3) == [15, 25]
    assert desk.frames(video, 0.7, 1.1) == [9]
    assert desk.frames(video, 3.22, 3.22) == [32]
    assert desk.frames(video, 4.6, 5) == [48]
    assert desk.batches(video)[0].uploader == identity.video_id(video)


def test_a_mined_clip_needs_no_video_and_is_found_by_each_of_its_names(desk):
    video = desk.video("videos/a.mp4")
    clip_id, video_id = desk.mine(video, "kitchen-channel"), identity.video_id(video)
    video.unlink()
    names = (video, "a.mp4", "videos/a.mp4", video.as_uri(), video_id)
    places = (*(f"{name},0.43,3.0" for name in names), f"{clip_id},,", f"out/{clip_id}.mp4,,")
    assert desk.run(rows(desk, *places, "a.mp4,1.45,", f"{clip_id}.mp4,1,2"))["added"] == 9
    assert desk.run(rows(desk, r"C:\old\videos\a.mp4,0.43,3"))["already_there"] == 1
    assert set(desk.values(video_id)) == {
        CLIP,
        ("scene", 1.45, 1.45),
        ("scene", 1.433333, 2.433333),
    }
    assert desk.store.keys("examples/") == []
    assert desk.batches(video_id)[0].uploader == "kitchen-channel"


def test_what_no_clip_covers_is_decoded(desk):
    video = desk.video("videos/a.mp4")
    desk.mine(video)
    desk.run(rows(desk, "a.mp4,2,4", "a.mp4,1.0,", "a.mp4,1.6,2.0"))
    assert desk.frames(video, 2, 4) == [25, 35]
    assert desk.frames(video, 1, 1) == [10]
    assert desk.frames(video, 1.6, 2) == [18]


def test_frames_of_a_changed_file_are_not_taken(desk):
    video = desk.video("videos/a.mp4")
    desk.mine(video)
    shutil.copy(desk.video("other.mp4"), video)
    [(_, cause)] = desk.faults(rows(desk, "a.mp4,2,4"))
    assert "changed since it was mined" in cause


def test_mining_between_two_imports_adds_no_answer(desk):
    video = desk.video("notes/a.mp4")
    labels = rows(desk, "a.mp4,0.43,3", "a.mp4,,")
    desk.run(labels)
    desk.mine(video)
    assert desk.run(labels)["added"] == 0


def test_a_name_that_fits_two_videos_is_refused(desk):
    first, second = desk.video("m/one/a.mp4"), desk.video("m/two/a.mp4")
    shutil.copy(desk.video("m/one/b.mp4"), desk.path("m/two/b.mp4"))
    labels = rows(desk, "a.mp4,,", "two/a.mp4,,", "b.mp4,,", "three/a.mp4,,")
    faults = desk.faults(labels, "--media", desk.folder / "m")
    assert [where for where, _ in faults] == ["line 2", "line 5"]
    assert "ambiguous" in faults[0][1]
    assert (len(desk.values(first)), len(desk.values(second))) == (0, 1)


def test_a_namesake_of_a_mined_video_is_refused(desk):
    desk.mine(desk.video("videos/a.mp4"))
    desk.video("notes/a.mp4")
    assert "ambiguous" in desk.faults(rows(desk, "a.mp4,,"))[0][1]


def test_two_addresses_are_not_taken_for_one_file(desk):
    desk.video("notes/a.mp4")
    labels = rows(desk, "https://example.org/one/a.mp4,,", "https://example.org/two/a.mp4,,")
    assert ["ambiguous" in cause for _, cause in desk.faults(labels)] == [True, True]


def test_a_sidecar_names_the_uploader(desk):
    video = desk.video("notes/a.mp4")
    desk.write("notes/a.info.json", {"channel_id": "UC1"})
    desk.run(rows(desk, "a.mp4,,"))
    assert desk.batches(video)[0].uploader == "UC1"


def test_a_second_uploader_is_named_and_moves_no_video(desk):
    mined, loose = desk.video("videos/a.mp4"), desk.video("notes/b.mp4")
    desk.mine(mined, "ann")
    assert desk.run(rows(desk, "a.mp4,,", "b.mp4,,"), "--uploader", "ann")["left_out"] == {}
    report = desk.run(rows(desk, "a.mp4,1,", "b.mp4,1,"), "--uploader", "cat")
    assert (report["added"], report["left_out"]) == (2, {OTHER_UPLOADER: 2})
    assert {batch.uploader for video in (mined, loose) for batch in desk.batches(video)} == {"ann"}


@given(st.integers(0, 5000))
def test_samples_are_at_most_sixty_and_evenly_spread(count):
    taken = spread(range(count), MOST_SAMPLES)
    assert len(set(taken)) == min(count, 60)
    for step, item in enumerate(taken):
        assert item == pytest.approx((step + 0.5) * count / len(taken), abs=1)
