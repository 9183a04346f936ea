"""Measures memory on a long 1080p video, made by repeating a short one without re-encoding it."""

import argparse
import tempfile
from pathlib import Path

import av

from benchmarks.inputs import repeat
from benchmarks.meter import measure
from vlogmine.mining.inputs import find_files


def is_1080p(path: Path) -> bool:
    with av.open(str(path)) as container:
        return container.streams.video[0].height == 1080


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
