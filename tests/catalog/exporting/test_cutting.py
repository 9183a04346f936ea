import base64
import shutil
import subprocess
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

from tests.catalog.exporting.numbered import (
    BITS,
    CELL,
    number_in,
    picture_of,
    shown,
    write_numbered,
)
from tests.conftest import unavailable
from tests.videos import write_video
from vlogmine_catalog.exporting.video import cutting
from vlogmine_catalog.exporting.video.cutting import cut_video
from vlogmine_catalog.exporting.video.h264 import ParameterSets
from vlogmine_catalog.exporting.video.job import Cut
from vlogmine_core.errors import InputError
from vlogmine_core.settings import Limits
from vlogmine_core.video.reader import VideoReader

UNEVEN = np.cumsum(np.random.default_rng(0).choice([1 / 60, 1 / 30, 0.07, 0.3], 120)).tolist()
# Each source's name, how it is written, and whether its frames can be copied.
SOURCES = {
    "b-frames.mp4": ({"fps": Fraction(30_000, 1001)}, True),
    "baseline.mp4": ({"x264": "bframes=0:cabac=0:8x8dct=0:weightp=0:sar=1/1"}, True),
    "open-groups.mp4": ({"x264": "open-gop=1:keyint=26"}, False),
    "intra-refresh.mp4": ({"x264": "intra-refresh=1:bframes=0"}, False),
    "uneven.mp4": ({"times": UNEVEN}, True),
    "late.mp4": ({"times": [7.3 + n / 25 for n in range(120)]}, True),
    "trimmed.mp4": ({"times": [(n - 7) / 25 for n in range(120)]}, True),
    "late-and-uneven.mkv": ({"times": UNEVEN}, True),
    "late.ts": ({"times": [7.3 + n / 25 for n in range(120)]}, False),
    "untimed.avi": ({}, False),
    "vp9.webm": ({"codec": "libvpx-vp9", "options": {"g": "30", "cpu-used": "8"}}, False),
    "av1.mp4": ({"codec": "libsvtav1", "options": {"g": "30", "preset": "12"}}, False),
    "mpeg4.mp4": ({"codec": "mpeg4", "options": {"bf": "2", "g": "12"}}, False),
}
SPANS = [(3, 41), (41, 50), (50, 51), (74, 200)]  # of frames


class Source:
    def __init__(self, path):
        self.path = path
        with VideoReader(path, Limits()) as video:
            frames = [(t, frame.to_ndarray(format="rgb24")) for t, frame in video.frames()]
            self.pictures = [picture for _, picture in frames]
            self.edges = [*(time_us for time_us, _ in frames), video.duration_us]

    def cut(self, spans, folder):
        last = len(self.pictures)
        spans = [(first, min(stop, last)) for first, stop in spans]
        cuts = [Cut(self.edges[a], self.edges[b], folder / f"{a}.mp4") for a, b in spans]
        made = list(cut_video(self.path, cuts, Limits()))
        assert made == [(cut, range(*span)) for cut, span in zip(cuts, spans, strict=True)]
        return made

    def check(self, cut, frames):
        """Returns how many frames are the source's, bit for bit."""
        seconds, pictures = zip(*shown(cut.file), strict=True)
        originals = self.pictures[frames.start : frames.stop]
        assert list(map(number_in, pictures)) == list(map(number_in, originals))
        assert min(map(cv2.PSNR, pictures, originals)) > 26
        assert seconds == pytest.approx(
            [(self.edges[n] - cut.start_us) / 1e6 for n in frames], abs=1e-4
        )
        with av.open(str(cut.file)) as container:
            assert container.duration == pytest.approx(cut.end_us - cut.start_us, abs=1000)
        return sum(map(np.array_equal, pictures, originals))


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    return {
        name: Source(write_numbered(folder / name, **how)) for name, (how, _) in SOURCES.items()
    }


def opencv_numbers(path):
    capture, numbers = cv2.VideoCapture(str(path)), []
    while (read := capture.read())[0]:
        numbers.append(number_in(read[1]))
    assert capture.get(cv2.CAP_PROP_FRAME_COUNT) == len(numbers)
    return numbers


@pytest.mark.parametrize("name", SOURCES)
def test_a_clip_has_exactly_its_frames_at_their_times(sources, name, tmp_path):
    source = sources[name]
    made = source.cut(SPANS, tmp_path)
    copied = sum(source.check(*each) for each in made)
    assert (copied > 30) == SOURCES[name][1]
    for cut, frames in made:
        assert opencv_numbers(cut.file) == [number_in(source.pictures[n]) for n in frames]


@settings(max_examples=15)
@given(st.sampled_from(sorted(SOURCES)), st.sets(st.integers(0, 113), min_size=2, max_size=4))
def test_any_ranges_are_exact(sources, tmp_path_factory, name, edges):
    spans = list(zip(sorted(edges), sorted(edges)[1:], strict=False))
    for made in sources[name].cut(spans, tmp_path_factory.mktemp("cuts")):
        sources[name].check(*made)


def test_edges_between_frames_take_those_that_start_inside(sources, tmp_path):
    source, file = sources["late.mp4"], tmp_path / "a.mp4"
    list(cut_video(source.path, [Cut(400_001, 2_000_001, file)], Limits()))
    assert opencv_numbers(file) == list(range(11, 51))


@pytest.mark.parametrize(
    "name", ["b-frames.mp4", "open-groups.mp4", "trimmed.mp4", "vp9.webm", "av1.mp4"]
)
def test_an_indexed_video_is_not_decoded_from_its_start(sources, name, tmp_path, monkeypatch):
    monkeypatch.delattr(cutting._Cutter, "by_frames")
    for made in sources[name].cut([(49, 77), (77, 102)], tmp_path):
        sources[name].check(*made)


def test_an_exported_clip_can_be_cut_again(sources, tmp_path):
    [(cut, _)] = sources["b-frames.mp4"].cut([(10, 110)], tmp_path)
    again = Source(cut.file)
    [made] = again.cut([(5, 99)], tmp_path)
    assert again.check(*made) > 60


def test_a_range_past_the_end_fails_after_the_others_are_made(sources, tmp_path):
    cuts = [Cut(0, 10**6, tmp_path / "a.mp4"), Cut(10**7, 2 * 10**7, tmp_path / "b.mp4")]
    for name in ("late.mp4", "late.ts"):
        made = cut_video(sources[name].path, cuts, Limits())
        assert next(made).frames == range(25)
        with pytest.raises(InputError, match="no frame"):
            next(made)


def test_the_ffmpeg_program_reads_joined_streams_without_complaint(sources, tmp_path):
    if not shutil.which("ffmpeg"):
        unavailable("no ffmpeg")
    for name in ("b-frames.mp4", "baseline.mp4"):
        [(cut, frames)] = sources[name].cut([(3, 95)], tmp_path)
        call = [
            "ffmpeg",
            "-v",
            "warning",
            "-i",
            cut.file,
            "-f",
            "rawvideo",
            "-pix_fmt",
            "rgb24",
            "-",
        ]
        done = subprocess.run(call, capture_output=True, check=True)
        pictures = np.frombuffer(done.stdout, np.uint8).reshape(-1, *picture_of(0).shape)
        assert (list(map(number_in, pictures)), done.stderr) == (list(frames), b"")


SEEK_AND_PLAY = """async ([data, seconds, bits, cell]) => {
    const video = document.createElement("video"), numbers = [];
    const next = name => new Promise((resolve, reject) => {
        video["on" + name] = resolve; video.onerror = () => reject(video.error.message); });
    video.muted = true; video.src = "data:video/mp4;base64," + data;
    await next("loadeddata");
    const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight).getContext("2d");
    const read = () => {
        canvas.drawImage(video, 0, 0);
        let number = 0;
        for (let bit = 0; bit < bits; bit++)
            number |= (canvas.getImageData((bit + 0.5) * cell, 6, 1, 1).data[1] > 127) << bit;
        numbers.push(number);
    };
    video.playbackRate = 16; video.play(); await next("ended");
    for (const second of seconds) {
        const shown = new Promise(resolve => video.requestVideoFrameCallback(resolve));
        video.currentTime = second; await next("seeked"); await shown; read();
    }
    return numbers;
}"""


def test_chromium_plays_and_seeks_joined_streams(sources, tmp_path):
    if not (chromium := shutil.which("chromium")):
        unavailable("no chromium")
    asked = [3, 24, 25, 60, 92, 93, 94]  # both sides of each joint
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        for name in ("b-frames.mp4", "baseline.mp4", "uneven.mp4"):
            [(cut, _)] = sources[name].cut([(3, 95)], tmp_path)
            seconds = [(sources[name].edges[n] - cut.start_us) / 1e6 + 0.005 for n in asked]
            data = base64.b64encode(cut.file.read_bytes()).decode()
            assert page.evaluate(SEEK_AND_PLAY, [data, seconds, BITS, CELL]) == asked


def first_pictures(path, folder, end_us=200_000):
    """The source's first frame as the models saw it, and the clip's."""
    with VideoReader(path, Limits()) as video:
        original = video.picture(next(video.frames()).frame, 10_000)
    [(cut, frames)] = cut_video(path, [Cut(0, end_us, folder / "clip.mp4")], Limits())
    with av.open(str(cut.file)) as container:
        stream, decoded = container.streams.video[0], list(container.decode(video=0))
        assert (stream.sample_aspect_ratio or 1, stream.format.name) == (1, "yuv420p")
    first = decoded[0]
    assert (len(decoded), first.rotation, first.interlaced_frame) == (len(frames), 0, False)
    assert first.color_trc not in (16, 18)
    return original, first.to_ndarray(format="rgb24")


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("iphone-portrait.mov", (720, 1280)),
        ("anamorphic-late-start.mpg", (500, 288)),
        ("hevc-10bit-hdr.mp4", (320, 180)),
        ("vp9-odd-size.mp4", (320, 240)),
        ("av1.mkv", (640, 360)),
        ("several-streams.mp4", (480, 270)),
    ],
)
def test_awkward_formats_come_out_as_they_are_shown(shared_data, name, size, tmp_path):
    original, picture = first_pictures(shared_data / "formats" / name, tmp_path)
    assert picture.shape[1::-1] == size
    original = original[: size[1], : size[0]]
    assert cv2.PSNR(original, picture) > 27
    assert picture.mean(axis=(0, 1)) == pytest.approx(original.mean(axis=(0, 1)), abs=2.5)


@pytest.mark.parametrize(
    ("degrees", "mirrored"), [(90, False), (180, False), (270, False), (0, True)]
)
def test_a_turned_video_comes_out_upright(degrees, mirrored, tmp_path):
    def turn(stream):
        stream.set_display_rotation(degrees, hflip=mirrored)

    source = write_numbered(tmp_path / "a.mp4", 30, prepare=turn)
    _, picture = first_pictures(source, tmp_path, 10**6)
    upright = np.rot90(picture_of(0), degrees // 90)[:, :: -1 if mirrored else 1]
    assert cv2.PSNR(picture, np.ascontiguousarray(upright)) > 22


@pytest.mark.parametrize(
    ("name", "codec", "pixels", "matrix", "is_full_range"),
    [
        ("709.mp4", "libx264", "yuv420p", "ITU709", False),
        ("601.mp4", "libx264", "yuv420p", "ITU601", False),
        ("full.mp4", "libx264", "yuv420p", "ITU709", True),
        ("deep.mp4", "libx264", "yuv422p10le", "ITU709", False),
        ("jpeg.avi", "mjpeg", "yuvj420p", "ITU601", True),
        ("rgb.mov", "png", "rgb24", None, True),
    ],
)
def test_colours_stay_in_encoded_and_copied_frames(
    name, codec, pixels, matrix, is_full_range, tmp_path
):
    colours = np.array([[220, 30, 30], [30, 200, 40], [20, 40, 210], [15, 15, 15]], np.uint8)
    bars = av.VideoFrame.from_ndarray(np.tile(colours.repeat(16, 0), (32, 1, 1)), "rgb24")
    frame = bars.reformat(format=pixels, dst_colorspace=matrix, dst_color_range=1 + is_full_range)
    with av.open(str(tmp_path / name), "w") as container:
        stream = container.add_stream(codec, 25, {"g": "10"}, width=64, height=32, pix_fmt=pixels)
        stream.colorspace, stream.color_range = frame.colorspace, frame.color_range
        for frame.pts in range(30):
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    list(cut_video(tmp_path / name, [Cut(100_000, 1_100_000, tmp_path / "clip.mp4")], Limits()))
    for _, picture in shown(tmp_path / "clip.mp4"):
        assert np.abs(picture[16, 8::16].astype(int) - colours).max() <= 5


def test_interlaced_video_loses_its_combs_and_keeps_its_frames(tmp_path):
    def woven(number):
        picture = np.zeros((64, 192, 3), np.uint8)
        for field in (0, 1):
            picture[1 - field :: 2, 12 * number + 6 * field :][:, :24] = 255
        return picture

    def combing(picture):
        return np.abs(np.diff(picture[8:-8].astype(int), axis=0)).mean()

    options = {"x264-params": "bff=1"}
    source = write_video(tmp_path / "a.mp4", map(woven, range(12)), 25, options=options)
    list(cut_video(source, [Cut(0, 400_000, tmp_path / "clip.mp4")], Limits()))
    pictures = [picture for _, picture in shown(tmp_path / "clip.mp4")]
    assert [int((p[32, :, 1] > 127).argmax()) for p in pictures] == list(range(0, 120, 12))
    assert max(map(combing, pictures)) < combing(woven(3)) / 5


@given(st.binary(max_size=40))
def test_any_bytes_are_refused_as_parameter_sets_or_survive_a_round_trip(rest):
    for record in (
        rest,
        b"\x01\x64\x00\x1f\xff\xe1\x00\x05\x67\x64\x00\x1f\x80\x01\x00\x02\x68" + rest,
    ):
        if sets := ParameterSets.from_record(record):
            assert ParameterSets.from_record(sets.record()) == sets
            assert sets.unused_id() in (1, 2)
