"""Measures memory on a long 1080p video, made by repeating a short one without re-encoding it."""

import argparse
import tempfile
from pathlib import Path

import av

from benchmarks.meter import measure
from vlogmine.mining.inputs import find_files


def is_1080p(path: Path) -> bool:
    with av.open(str(path)) as container:
        return container.streams.video[0].height == 1080


def repeat(source: Path, target: Path, seconds: float) -> None:
    with av.open(str(target), "w") as output:
        with av.open(str(source)) as container:
            stream = output.add_stream_from_template(container.streams.video[0])
        offset, done = 0, False
        while not done:
            with av.open(str(source)) as container:
                packets = [packet for packet in container.demux(video=0) if packet.size]
            times = [packet.pts or 0 for packet in packets]
            for packet, time in zip(packets, times, strict=True):
                shift = offset - min(times)
                packet.pts, packet.dts = time + shift, (packet.dts or 0) + shift
                done = packet.pts * packet.time_base >= seconds
                packet.stream = stream
                output.mux(packet)
            offset += (max(times) - min(times)) * len(times) // (len(times) - 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+", help="the first 1080p video among them is repeated")
    parser.add_argument("--hours", type=float, default=2.0)
    parser.add_argument("--command", choices=["segment", "mine"], default="segment")
    options = parser.parse_args()
    source = next(filter(is_1080p, find_files(options.videos).files))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        repeat(source, folder / "long.mp4", options.hours * 3600)
        arguments = [options.command, folder / "long.mp4", "--json", "--workspace", folder / "w"]
        cost = measure("vlogmine", arguments, folder / "output.json")
    print(
        f"{options.command} on {options.hours:g} h of {source.name}: "
        f"{cost.peak_megabytes:.0f} MB at the peak, {cost.cpu_seconds:.0f} CPU s"
    )


if __name__ == "__main__":
    main()
