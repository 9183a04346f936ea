"""Made videos of any length, size and codec, with hard cuts at known times.

The footage is the test data's web and lab clips, on which the segmenter's speed was not tuned.
Most are 360p or smaller, so **720p, 1080p and 4K are upscaled**: they have the pixels and about
the bit rate of such video, but not its detail. Clips of 24 or 25 fps repeat frames to reach 30.
One reel is encoded for each size and codec, and a longer video repeats it. There is no sound.
"""

import json
import os
import random
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import count, islice
from pathlib import Path
from typing import Literal, NamedTuple

import av
import numpy as np
from av.filter import Graph
from av.video.frame import PictureType
from filelock import FileLock

from benchmarks.rows import Bench

Codec = Literal["h264", "vp9", "av1"]

FPS = 30
KEYFRAME_SECONDS = 5
MIN_SHOT_FRAMES = 70
MIN_SOURCE_FPS = 23
REEL_SECONDS = {360: 120, 720: 40, 1080: 30, 2160: 10}
# Cuts that the clips have themselves, as frames at 30 fps. Model-labelled, from the frames around
# each edit that vlogmine or PySceneDetect reported.
OWN_CUTS = {
    "panda70m__ejFT0e4YP0s.15.mp4": [52],
    "panda70m__mPRA4vBnxx0.12.mp4": [30, 72],
    "panda70m__mYvSJp7_aYQ.53.mp4": [37],
}
TINY_FRAMES, TINY_WIDTH, TINY_HEIGHT = 6, 64, 36


class Encoding(NamedTuple):
    encoder: str
    suffix: str
    options: dict[str, str]
    kilobits: dict[int, int]  # a second, by height


# Fast presets that keep the frame structure of delivered video: a pyramid of B-frames, hidden
# alt-ref frames, and random-access layers.
ENCODINGS: dict[Codec, Encoding] = {
    "h264": Encoding(
        "libx264",
        ".mp4",
        {"preset": "veryfast"},
        {360: 600, 720: 1800, 1080: 3500, 2160: 16000},
    ),
    "vp9": Encoding(
        "libvpx-vp9",
        ".webm",
        # In one pass, slower presets write no alt-ref frames at 1080p.
        {"deadline": "realtime", "cpu-used": "6", "auto-alt-ref": "1", "lag-in-frames": "25"},
        {360: 400, 720: 1200, 1080: 2200, 2160: 12000},
    ),
    "av1": Encoding(
        "libsvtav1",
        ".mp4",
        {"preset": "10"},
        {360: 300, 720: 900, 1080: 1600, 2160: 9000},
    ),
}


class Shot(NamedTuple):
    clip: Path
    frames: int


def made(bench: Bench, seconds: int, height: int, codec: Codec) -> Path:
    """A 16:9 video at 30 fps, kept between runs. It may end a few frames early."""
    bench.require_data()
    bench.inputs.mkdir(parents=True, exist_ok=True)
    name = f"{height}p-{codec}"
    reel = bench.inputs / f"{name}-reel.mp4"
    video = bench.inputs / f"{name}-{seconds}s{ENCODINGS[codec].suffix}"
    # A run that is interrupted must not leave half a video for the next.
    with FileLock(bench.inputs / f"{name}.lock"):
        if not reel.exists():
            partial = reel.with_stem(name)
            # Under root, SVT-AV1 makes its calling thread real-time, and so all that it starts.
            with ThreadPoolExecutor(1) as apart:
                apart.submit(_encode, _shots(bench, height), height, codec, partial).result()
            partial.rename(reel)
        if not video.exists():
            repeat(reel, partial := video.with_stem(name), seconds)
            partial.rename(video)
    return video


def cut_seconds(bench: Bench, seconds: int, height: int) -> list[float]:
    """The time of the first frame after each cut of a made video."""
    cuts = [0]
    for clip, length in _shots(bench, height):
        within = [frame for frame in OWN_CUTS.get(clip.name, []) if frame < length]
        cuts += [cuts[-1] + frame for frame in (*within, length)]
    frames = [start + cut for start in range(0, seconds * FPS, cuts[-1]) for cut in cuts[1:]]
    return [frame / FPS for frame in frames if frame < seconds * FPS]


def tiny(bench: Bench, files: int) -> list[Path]:
    """Videos of a few frames of seeded noise, all different: what they cost is overhead."""
    folder = bench.inputs / "tiny"
    folder.mkdir(parents=True, exist_ok=True)
    videos = [folder / f"{number:05}.mp4" for number in range(files)]
    for number, video in enumerate(videos):
        if not video.exists():
            _encode_noise(number, partial := bench.inputs / "tiny.mp4")
            partial.rename(video)
    return videos


def repeat(source: Path, target: Path, seconds: float) -> None:
    """Plays a video over and over, without encoding it again."""
    with av.open(str(target), "w") as output:
        with av.open(str(source)) as container:
            stream = output.add_stream_from_template(container.streams.video[0], opaque=True)
        for turn in count():
            with av.open(str(source)) as container:
                packets = [packet for packet in container.demux(video=0) if packet.size]
            times = [packet.pts or 0 for packet in packets]
            length = (max(times) - min(times)) * len(times) // (len(times) - 1)
            shift = turn * length - min(times)
            for packet, time in zip(packets, times, strict=True):
                packet.pts, packet.dts = time + shift, (packet.dts or 0) + shift
                if packet.pts * packet.time_base >= seconds:
                    return
                packet.stream = stream
                output.mux(packet)


def _shots(bench: Bench, height: int) -> list[Shot]:
    """One clip of each group, so that no cut joins two takes of one set-up."""
    folder = bench.data / "clips"
    labels = map(json.loads, (folder / "labels.jsonl").read_text().splitlines())
    clips = sorted({label["group"]: folder / label["file"] for label in labels}.values())
    draw = random.Random(height)
    draw.shuffle(clips)
    shots: list[Shot] = []
    left = REEL_SECONDS[height] * FPS
    longest = max(5 * FPS, left // 10)
    for clip in clips:
        with av.open(str(clip)) as container:
            smooth = (container.streams.video[0].average_rate or 0) >= MIN_SOURCE_FPS
            whole = (container.duration or 0) * FPS // av.time_base - 5  # the sound may be longer
        frames = min(draw.randint(MIN_SHOT_FRAMES, longest), whole)
        if left - frames < MIN_SHOT_FRAMES:
            frames = left
        if smooth and MIN_SHOT_FRAMES <= frames <= whole:
            shots.append(Shot(clip, frames))
            if not (left := left - frames):
                return shots
    raise ValueError(f"{folder} has too little footage for {REEL_SECONDS[height]} s")


def _encode(shots: list[Shot], height: int, codec: Codec, target: Path) -> None:
    os.environ["SVT_LOG"] = "1"  # errors only
    encoding = ENCODINGS[codec]
    options = {**encoding.options, "g": str(KEYFRAME_SECONDS * FPS)}
    with av.open(str(target), "w") as output:
        stream = output.add_stream(encoding.encoder, FPS, options)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height = height * 16 // 9, height
        stream.bit_rate = 1000 * encoding.kilobits[height]
        stream.thread_type = "FRAME"  # or x264 would cut each frame into slices
        numbers = count()
        for shot in shots:
            frames = islice(_frames(shot.clip, stream.width, height), shot.frames)
            for frame, _ in zip(frames, range(shot.frames), strict=True):
                frame.pts, frame.time_base = next(numbers), Fraction(1, FPS)
                frame.pict_type = PictureType.NONE  # or the source's keyframes would be kept
                output.mux(stream.encode(frame))
        output.mux(stream.encode())


def _encode_noise(seed: int, target: Path) -> None:
    noise = np.random.default_rng(seed).integers(256, size=(TINY_HEIGHT, TINY_WIDTH), dtype="u1")
    with av.open(str(target), "w") as output:
        stream = output.add_stream("libx264", FPS, {"preset": "veryfast", "threads": "1"})
        stream.width, stream.height = TINY_WIDTH, TINY_HEIGHT
        for _ in range(TINY_FRAMES):
            output.mux(stream.encode(av.VideoFrame.from_ndarray(noise, "gray")))
        output.mux(stream.encode())


def _frames(clip: Path, width: int, height: int) -> Iterator[av.VideoFrame]:
    """At 30 fps, scaled and cropped to fill the picture."""
    with av.open(str(clip)) as container:
        graph = Graph()
        graph.link_nodes(
            graph.add_buffer(container.streams.video[0]),
            graph.add("fps", str(FPS)),
            graph.add("scale", f"{width}:{height}:force_original_aspect_ratio=increase"),
            graph.add("crop", f"{width}:{height}"),
            graph.add("format", "yuv420p"),
            graph.add("buffersink"),
        ).configure()
        for frame in container.decode(video=0):
            graph.vpush(frame)
            try:
                while True:
                    yield graph.vpull()
            except av.BlockingIOError:
                continue
