import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.videos import shot, write_video
from vlogmine_core.settings import Limits
from vlogmine_core.video import vp9
from vlogmine_core.video.reader import VideoReader

HIDDEN_FRAMES = {
    "deadline": "realtime",
    "cpu-used": "6",
    "auto-alt-ref": "1",
    "lag-in-frames": "25",
}


def pictures(path, loop_filter):
    with VideoReader(path, Limits()) as video:
        frames = video.frames(loop_filter=loop_filter)
        return np.array([video.grey(frame) for _, frame in frames], float)


@pytest.mark.parametrize("pix_fmt", ["yuv420p", "yuv444p"])
def test_unfiltered_frames_differ_a_little(tmp_path, pix_fmt):
    options = {**HIDDEN_FRAMES, "b": "60k"}
    path = write_video(tmp_path / "a.webm", shot(1, 40), 30, "libvpx-vp9", pix_fmt, options=options)
    errors = np.abs(pictures(path, False) - pictures(path, True)).mean(axis=(1, 2))
    assert len(errors) == 40
    assert errors[0] == 0
    assert 0 < errors.max() < 3


def test_frames_far_from_a_keyframe_keep_their_filter(tmp_path, monkeypatch):
    monkeypatch.setattr(vp9, "MAX_UNFILTERED_FRAMES", 0)
    path = write_video(tmp_path / "a.webm", shot(1, 10), 30, "libvpx-vp9", options=HIDDEN_FRAMES)
    assert np.array_equal(pictures(path, False), pictures(path, True))


def test_each_frame_of_a_packet_loses_its_filter(tmp_path):
    options = {**HIDDEN_FRAMES, "b": "60k"}
    path = write_video(tmp_path / "a.webm", shot(1, 40), 30, "libvpx-vp9", options=options)
    with av.open(str(path)) as container:
        packets = [bytes(packet) for packet in container.demux() if packet.size]
    frames = [packet for packet in packets[1:] if len(vp9._frame_sizes(memoryview(packet))) == 1]
    alone = [bytearray(frame) for frame in frames[:2]]
    mark = bytes([0b110_01_001])  # two frames, whose sizes take two bytes
    index = mark + b"".join(len(frame).to_bytes(2, "little") for frame in alone) + mark
    joined = bytearray(b"".join(alone) + index)
    for packet in (*alone, joined):
        vp9.skip_loop_filter(memoryview(packet))
    assert joined == b"".join(alone) + index
    assert all(changed != frame for changed, frame in zip(alone, frames, strict=False))


@given(st.binary(min_size=1, max_size=60), st.sampled_from([b"", b"\x86\x00\x40\x92"]))
def test_any_bytes_only_lose_bits(content, start):
    packet = bytearray(start + content)
    vp9.skip_loop_filter(memoryview(packet))
    assert int.from_bytes(packet) & ~int.from_bytes(start + content) == 0
