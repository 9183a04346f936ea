import io

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.catalog.web.sites import FPS, film, served
from vlogmine_core.storage import keys


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("media")
    with served(folder / "work") as site:
        site.video = site.add(film(folder / "a.mp4"))
        yield site


@pytest.mark.parametrize(
    ("name", "codec"),
    [("b.mp4", "libx264"), ("c.mkv", "libx264"), ("d.avi", "mpeg4"), ("e.ts", "mpeg2video")],
)
def test_a_clip_of_any_source_holds_its_own_frames_from_time_0(site, tmp_path, name, codec):
    options = {"g": "25", "bf": "2", "qmax": "2"}
    video = site.add(film(tmp_path / name, codec=codec, options=options), plays=False)
    assert site.http.get(f"/videos/{video.id}/source").status_code == 404
    for start, clip in ((0, video.clips[0]), (6, video.clips[2])):
        with av.open(io.BytesIO(site.http.get(f"/clips/{clip}/video.mp4").content)) as mp4:
            assert mp4.streams.video[0].codec_context.name == "h264"
            frames = [(f.time, f.to_ndarray(format="rgb24")[..., 0].mean()) for f in mp4.decode()]
        assert frames[0][0] == 0
        assert 2.8 < frames[-1][0] < 3
        for seconds, red in frames:
            assert red == pytest.approx(20 + FPS * (start + seconds), abs=6)


@given(st.integers(0, 1500), st.integers(0, 10**6), st.booleans())
def test_ranges(site, first, length, of_source):
    path = (
        f"/videos/{site.video.id}/source"
        if of_source
        else f"/clips/{site.video.clips[1]}/video.mp4"
    )
    part = site.http.get(path, headers={"Range": f"bytes={first}-{first + length}"})
    whole = (
        site.video.path.read_bytes()
        if of_source
        else site.store.get(keys.preview(site.video.clips[1]))
    )
    assert (part.status_code, part.content) == (206, whole[first : first + length + 1])


def test_frames_by_number(site):
    jpeg = site.http.get(f"/clips/{site.video.clips[0]}/frames/2.jpg").content
    assert cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE).mean() == 120
