"""`export --format folder` beside one ffmpeg call for each clip, with the quality of both."""

import json
import re
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.inputs import ENCODINGS, made
from benchmarks.meter import Cost, children_cpu_seconds, measure
from benchmarks.rows import Bench, Row, Skipped
from vlogmine_catalog.exporting.video.mp4 import X264, X264_PARAMETERS
from vlogmine_core.identity import video_id
from vlogmine_core.records import Record

FFMPEG = ("ffmpeg", "-nostdin", "-v", "error")
SECONDS = {360: 60, 1080: 10, 2160: 5}  # of each made video, by its height
OUR_PRESET = ("-preset", X264["preset"], "-crf", X264["crf"], "-x264-params", X264_PARAMETERS)
SAMPLED_VIDEOS = 5
TARGET = 2


def run(bench: Bench) -> Iterator[Row]:
    if not shutil.which("ffmpeg"):
        raise Skipped("its peer is the ffmpeg program, which is not installed")
    out = bench.out / "export"
    out.mkdir()
    step = max(1, len(bench.videos) // SAMPLED_VIDEOS)
    sample = bench.videos[::step][:SAMPLED_VIDEOS]
    yield from _compare(f"{len(sample)} of the videos", _mined(sample, out / "sample"))
    videos = {
        f"{height}p {codec}": made(bench, seconds, height, codec)
        for height, seconds in SECONDS.items()
        for codec in ENCODINGS
    }
    workspace = _mined([*videos.values()], out / "made")
    for name, video in videos.items():
        yield from _compare(name, workspace, "--all", "--video", video_id(video))
    for name in ("1080p h264", "360p vp9"):  # one short clip: the best case, and the worst
        one = ("--all", "--video", video_id(videos[name]), "--max-per-uploader", "1")
        yield from _compare(name, workspace, *one)


def _mined(videos: Sequence[Path], workspace: Path) -> Path:
    measure("vlogmine", ["mine", *videos, "--workspace", workspace], workspace.with_suffix(".log"))
    return workspace


def _compare(name: str, workspace: Path, *filters: str) -> Iterator[Row]:
    folders = [workspace.parent / side for side in ("vlogmine", "ffmpeg")]
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
    export = ["export", "--format", "folder", "--to", str(folders[0]), *filters]
    ours = measure("vlogmine", [*export, "--workspace", workspace], workspace.with_suffix(".log"))
    clips = list(map(json.loads, (folders[0] / "clips.jsonl").read_text().splitlines()))
    if not clips:
        return
    peer = _cut(clips, folders[1])
    frames = [pair for clip in clips for pair in _similarities(clip, folders)]
    ssim = [fmean(side) for side in zip(*frames, strict=True)]
    size = [sum((folder / c["file_name"]).stat().st_size for c in clips) for folder in folders]
    note = (
        f"SSIM {ssim[0]:.4f} against {ssim[1]:.4f}; {size[0] / 1e6:.1f} against "
        f"{size[1] / 1e6:.1f} MB; {fmean(own == 1 for own, _ in frames):.0%} of the frames copied"
    )
    seconds = sum(clip["end_seconds"] - clip["start_seconds"] for clip in clips)
    held = f"{name}: {len(clips)} clip{'s' * (len(clips) > 1)}, {seconds:.0f} s"
    for path, cost, more in (
        ("`export` as MP4", peer, f"; {note}"),
        ("`export` as MP4, beside ffmpeg at our preset", _cut(clips, folders[1], *OUR_PRESET), ""),
    ):
        wall = f"{cost.wall_seconds / ours.wall_seconds:.2f}x by the clock{more}"
        yield Row(path, held, ours.cpu_seconds, "CPU s", cost.cpu_seconds, TARGET, wall)


def _source_of(clip: Record) -> list[str]:
    seconds = clip["end_seconds"] - clip["start_seconds"]
    return ["-ss", f"{clip['start_seconds']:.6f}", "-t", f"{seconds:.6f}", "-i", clip["source"]]


def _cut(clips: Sequence[Record], folder: Path, *options: str) -> Cost:
    """One after the other: x264 uses every core by itself. Without sound, as ours are."""
    before, started = children_cpu_seconds(), time.monotonic()
    for clip in clips:
        file = folder / clip["file_name"]
        file.parent.mkdir(parents=True, exist_ok=True)
        encoding = ["-an", "-fps_mode", "passthrough", "-c:v", "libx264"]  # frame for frame
        subprocess.run([*FFMPEG, *_source_of(clip), *encoding, *options, "-y", file], check=True)
    return Cost(children_cpu_seconds() - before, time.monotonic() - started, 0)


def _similarities(clip: Record, folders: Sequence[Path]) -> Iterator[tuple[float, ...]]:
    """For each frame, each folder's SSIM to the source. Frames are paired by their numbers."""
    by_number, scratch = "settb=1,setpts=N", folders[0].parent
    inputs, graph = _source_of(clip), [f"[0:v]{by_number},split[s1][s2]"]
    for n, folder in enumerate(folders, 1):
        inputs += ["-i", str((folder / clip["file_name"]).absolute())]
        graph.append(f"[{n}:v]{by_number}[c{n}];[c{n}][s{n}]ssim=ssim{n}:shortest=1")
    command = [*FFMPEG, *inputs, "-filter_complex", ";".join(graph), "-an", "-f", "null", "-"]
    subprocess.run(command, check=True, cwd=scratch)
    logs = [(scratch / f"ssim{n}").read_text() for n in (1, 2)]
    return zip(*(map(float, re.findall(r"All:(\S+)", log)) for log in logs), strict=False)
