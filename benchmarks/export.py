"""Times `export --format folder` beside one ffmpeg call for each clip, and compares the files.

Further arguments go to `export`, such as `--split test` for a shorter run. It needs `ffmpeg`, and a
workspace whose videos are local files that are shown as they are stored: not turned, not HDR.
"""

import argparse
import json
import math
import re
import resource
import shutil
import subprocess
import time
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from benchmarks.meter import Cost, measure
from vlogmine_core.records import Record

FFMPEG = ("ffmpeg", "-nostdin", "-v", "error")


class Quality(NamedTuple):
    """Of one frame, against the source's."""

    ssim: float
    squared_error: float


def source_of(clip: Record) -> list[str]:
    seconds = clip["end_seconds"] - clip["start_seconds"]
    return ["-ss", f"{clip['start_seconds']:.6f}", "-t", f"{seconds:.6f}", "-i", clip["source"]]


def cut_with_ffmpeg(clips: list[Record], folder: Path) -> Cost:
    """One after the other: x264 uses every core by itself. Without sound, as ours are."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    for clip in clips:
        file = folder / clip["file_name"]
        file.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([*FFMPEG, *source_of(clip), "-an", "-c:v", "libx264", file], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Cost(cpu_seconds, time.monotonic() - started, 0)


def qualities(clip: Record, folders: list[Path], scratch: Path) -> list[list[Quality]]:
    """For each folder's file. Frames are paired by their numbers, not their times."""
    by_number = "settb=1,setpts=N"
    graph = [f"[0:v]{by_number},split={2 * len(folders)}"]
    inputs = source_of(clip)
    for n, folder in enumerate(folders, 1):
        inputs += ["-i", str((folder / clip["file_name"]).absolute())]
        graph[0] += f"[s{n}][p{n}]"
        graph += [
            f"[{n}:v]{by_number}[c{n}];[c{n}][s{n}]ssim=ssim{n}:shortest=1[d{n}]",
            f"[d{n}][p{n}]psnr=psnr{n}:shortest=1",
        ]
    command = [*FFMPEG, *inputs, "-filter_complex", ";".join(graph), "-an", "-f", "null", "-"]
    subprocess.run(command, check=True, cwd=scratch)

    def column(file: str, name: str) -> list[float]:
        return list(map(float, re.findall(rf"{name}:(\S+)", (scratch / file).read_text())))

    return [
        list(map(Quality, column(f"ssim{n}", "All"), column(f"psnr{n}", "mse_avg")))
        for n in range(1, len(folders) + 1)
    ]


def summary(frames: list[Quality]) -> str:
    error = fmean(frame.squared_error for frame in frames) if frames else 0
    if not error:
        return f"{'lossless':>18}"
    return f"{fmean(f.ssim for f in frames):9.4f}{10 * math.log10(255**2 / error):9.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--out", type=Path, default=Path("build/bench-export"))
    options, selection = parser.parse_known_args()
    folders = {name: options.out / name for name in ("vlogmine", "ffmpeg")}
    for folder in folders.values():
        shutil.rmtree(folder, ignore_errors=True)
    options.out.mkdir(parents=True, exist_ok=True)
    log, workspace = options.out / "export.json", ["--workspace", options.workspace]
    measure("vlogmine", ["status", *workspace], log)  # brings the index up to date
    export = ["export", "--format", "folder", "--to", folders["vlogmine"], *workspace, *selection]
    costs = {"vlogmine": measure("vlogmine", export, log)}
    clips = list(map(json.loads, (folders["vlogmine"] / "clips.jsonl").read_text().splitlines()))
    costs["ffmpeg"] = cut_with_ffmpeg(clips, folders["ffmpeg"])

    by_clip = [
        list(zip(*qualities(clip, [*folders.values()], options.out), strict=False))
        for clip in clips
    ]
    frames = [pair for pairs in by_clip for pair in pairs]
    encoded = [pair for pair in frames if pair[0].squared_error]
    seconds = sum(clip["end_seconds"] - clip["start_seconds"] for clip in clips)
    print(f"\n{len(clips)} clips, {seconds:.0f} s, {len(frames)} frames, of which vlogmine copied")
    print(f"{1 - len(encoded) / len(frames):.0%}. The last two columns are of the others alone.\n")
    heads = ("CPU s", "wall s", "MB", "SSIM", "PSNR", "SSIM", "PSNR")
    print(f"{'':10}{''.join(f'{head:>9}' for head in heads)}")
    for side, (name, cost) in enumerate(costs.items()):
        size = sum(file.stat().st_size for file in folders[name].glob("*/*.mp4")) / 1e6
        quality = "".join(summary([pair[side] for pair in part]) for part in (frames, encoded))
        print(f"{name:10}{cost.cpu_seconds:9.1f}{cost.wall_seconds:9.1f}{size:9.1f}{quality}")
    ours, theirs = costs.values()
    worse = sum(fmean(a.ssim - b.ssim for a, b in pairs) < 0 for pairs in by_clip)
    print(
        f"\nvlogmine is {theirs.wall_seconds / ours.wall_seconds:.2f}x as fast, and "
        f"{theirs.cpu_seconds / ours.cpu_seconds:.2f}x by CPU time. {worse} of its clips have a "
        "lower SSIM."
    )


if __name__ == "__main__":
    main()
