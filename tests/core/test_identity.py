import os
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlogmine_core.identity import clip_id, path_of, printable, split_of, video_id
from vlogmine_core.storage import keys
from vlogmine_core.times import clock, to_seconds, to_us

times = st.integers(0, 24 * 3600 * 10**6)
names = st.binary(min_size=1).filter(lambda b: not set(b) & set(b"/\0") and b.strip(b"."))


@given(times)
def test_seconds_lose_no_microsecond(time_us):
    assert to_us(to_seconds(time_us)) == time_us


@given(times, st.integers(10**6, 10**8), st.integers(10**6, 10**8))
def test_clip_ids_sort_by_time_and_own_their_keys(start, length, next_length):
    first = clip_id("v_1", start, start + length)
    second = clip_id("v_1", start + length, start + length + next_length)
    assert first < second
    assert keys.labels(first).startswith(keys.clips("v_1"))
    assert not keys.labels(second).startswith(keys.clip(first))


@given(names)
def test_any_file_name_survives_as_a_url_and_can_be_printed(name):
    path = Path("/videos", os.fsdecode(name))
    assert path_of(path.as_uri()) == path
    assert printable(path).encode().startswith(b"/videos/")


def test_ids_and_splits_never_change(tmp_path):
    (tmp_path / "a").write_bytes(b"abc")
    assert video_id(tmp_path / "a") == "ba7816bf8f01cfea4141"
    assert [split_of(name) for name in ("abc", "", "c")] == ["validation", "test", "validation"]


def test_splits_are_half_and_two_quarters():
    counts = Counter(split_of(f"uploader {number}") for number in range(8000))
    assert counts == pytest.approx({"train": 4000, "validation": 2000, "test": 2000}, rel=0.05)


def test_clock():
    assert [clock(seconds) for seconds in (0, 65.9, 7265)] == ["0:00", "1:05", "2:01:05"]
