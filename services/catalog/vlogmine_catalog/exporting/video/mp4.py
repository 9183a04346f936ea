"""Puts one clip together from frames that it encodes and packets that it copies."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import av
from av.video.frame import PictureType

from vlogmine_catalog.exporting.video import h264
from vlogmine_catalog.exporting.video.rendering import Look, render
from vlogmine_core.errors import InputError
from vlogmine_core.times import SECOND
from vlogmine_core.video.reader import TimedFrame, VideoPacket

# At least the SSIM and PSNR of x264's defaults, as benchmarks/parts/export.py measures them.
X264 = {"preset": "superfast", "crf": "18.5"}
# That preset lacks the first two, which make files smaller. Without the last, runs would differ.
X264_PARAMETERS = "mbtree=1:rc-lookahead=10:cpu-independent=1"


class _Sample(NamedTuple):
    time_us: int
    data: bytes
    is_keyframe: bool


@dataclass
class Mp4:
    """Encoded frames have parameter sets of their own, under an id that the source leaves free.

    Each part starts with an IDR frame, at which a decoder may change from one set to the other.
    """

    look: Look
    time_base: Fraction
    rate: Fraction
    threads: int
    sets: h264.ParameterSets = field(default_factory=h264.ParameterSets)
    _samples: list[_Sample] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        self._own_id = self.sets.unused_id()

    def copy(self, time_us: int, packet: VideoPacket) -> None:
        self._samples.append(_Sample(time_us, bytes(packet), packet.is_keyframe))

    def encode(self, frames: Iterable[TimedFrame]) -> None:
        codec = av.CodecContext.create("libx264", "w")
        self.look.describe(codec)
        codec.time_base, codec.framerate = Fraction(1, SECOND), self.rate
        codec.thread_count, codec.thread_type = self.threads, "FRAME"
        codec.options = X264 | {"x264-params": f"{X264_PARAMETERS}:sps-id={self._own_id}"}
        for time_us, frame in render(frames, self.look):
            frame.pts, frame.time_base = time_us, codec.time_base
            frame.pict_type = PictureType.NONE  # or x264 would follow the source's choices
            self._take(codec.encode(frame))
        if codec.is_open:
            self._take(codec.encode(None))

    def write(self, path: Path, end_us: int) -> int:
        """Its first frame is at time 0, and its last lasts until `end_us`. Counts the frames."""
        if not self._samples:
            raise InputError(f"no frame could be decoded before {end_us / SECOND:.3f} s")
        shown_us = sorted(sample.time_us for sample in self._samples)
        edges = self._ticks([*shown_us, end_us])
        shown = dict(zip(shown_us, pairwise(edges), strict=False))
        # Decoding times are the showing times in order, early enough for every B-frame.
        lead = max(edges[n] - shown[each.time_us][0] for n, each in enumerate(self._samples))
        options = {"movflags": "+faststart", "movie_timescale": str(self.time_base.denominator)}
        with av.open(f"file:{path}", "w", format="mp4", container_options=options) as container:
            stream = container.add_stream("libx264", self.rate, {"preset": "ultrafast"})
            self.look.describe(stream.codec_context)
            stream.codec_context.thread_count = 1
            stream.time_base = stream.codec_context.time_base = self.time_base
            # PyAV takes a stream's header from an open encoder only. This one gets no frame.
            stream.codec_context.open()
            stream.codec_context.extradata = self.sets.record()
            for number, sample in enumerate(self._samples):
                packet = av.Packet(sample.data)
                packet.stream, packet.time_base = stream, self.time_base
                start, end = shown[sample.time_us]
                # The muxer ends the track by the last packet's duration.
                is_last = number == len(shown) - 1
                packet.duration = edges[-1] - edges[-2] if is_last else end - start
                packet.pts, packet.dts = start, edges[number] - lead
                packet.is_keyframe = sample.is_keyframe
                container.mux(packet)
        return len(shown)

    def _ticks(self, times_us: list[int]) -> list[int]:
        ticks = [0]
        for time_us in times_us[1:]:
            ticks.append(
                max(ticks[-1] + 1, round((time_us - times_us[0]) / self.time_base / SECOND))
            )
        return ticks

    def _take(self, packets: Iterable[VideoPacket]) -> None:
        for packet in packets:
            units = h264.units_in_stream(bytes(packet))
            self.sets = self.sets.joined(
                u for u in units if h264.kind_of(u) in (h264.SPS, h264.PPS)
            )
            slices = h264.sample_of(unit for unit in units if h264.kind_of(unit) <= h264.IDR)
            self._samples.append(_Sample(packet.pts or 0, slices, packet.is_keyframe))
