"""Times `segment` and `mine` beside their peers, one after the other on the same videos."""

import argparse
import json
import shutil
from pathlib import Path

from huggingface_hub import snapshot_download

from benchmarks.meter import Cost, measure
from benchmarks.peers.siglip import MODEL
from vlogmine.mining.inputs import find_files
from vlogmine_classifier.loading import prepare
from vlogmine_core.samples import sample_file
from vlogmine_core.settings import Limits, load_settings


def extract_frames(videos: list[Path], folder: Path) -> None:
    """Not charged to the peer, which could take its frames from PySceneDetect's pass."""
    folder.mkdir()
    for number, video in enumerate(videos):
        for sample in sample_file(video, Limits()):
            (folder / f"{number}-{sample.time_us}.jpg").write_bytes(sample.jpeg)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+", help="videos and folders")
    parser.add_argument("--sift", action="store_true", help="also run the VLOG paper's procedure")
    parser.add_argument("--segment-only", action="store_true", help="leave out `mine` and SigLIP")
    options = parser.parse_args()
    videos = find_files(options.videos).files
    out = Path("build/bench")
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    workspace: list[str | Path] = ["--workspace", out / "workspace"]

    runs: dict[str, tuple[str, list[str | Path]]] = {
        "segment": ("vlogmine", ["segment", "--json", *workspace, *videos]),
        "pyscenedetect": ("benchmarks.peers.pyscenedetect", [*videos]),
    }
    if options.sift:
        runs["sift"] = ("benchmarks.peers.sift", [*videos])
    if not options.segment_only:
        # Downloads and the first-use build are paid once, by both sides, and are not timed.
        prepare(load_settings(out).classifier, print)
        snapshot_download(MODEL, allow_patterns=["*config.json", "*.safetensors"])
        extract_frames(videos, out / "frames")
        runs["mine"] = ("vlogmine", ["mine", "--json", "--device", "cpu", *workspace, *videos])
        runs["siglip"] = ("benchmarks.peers.siglip", [out / "frames"])
    costs = {name: measure(*run, out / f"{name}.jsonl") for name, run in runs.items()}

    records = (out / "segment.jsonl").read_text().splitlines()
    report(costs, len(videos), sum(json.loads(line)["duration_seconds"] for line in records))
    print(f"Each program's records are in {out}.")


def report(costs: dict[str, Cost], videos: int, seconds: float) -> None:
    print(f"\n{videos} videos, {seconds:.0f} s\n")
    print(f"{'':14}{'CPU s':>9}{'wall s':>9}{'peak MB':>9}{'video s per CPU s':>19}")
    for name, cost in costs.items():
        print(
            f"{name:14}{cost.cpu_seconds:9.1f}{cost.wall_seconds:9.1f}"
            f"{cost.peak_megabytes:9.0f}{seconds / cost.cpu_seconds:19.1f}"
        )
    cpu = {name: cost.cpu_seconds for name, cost in costs.items()}
    print(f"\nsegment: {cpu['pyscenedetect'] / cpu['segment']:.2f}x as fast as PySceneDetect")
    if "mine" in cpu:
        ratio = (cpu["pyscenedetect"] + cpu["siglip"]) / cpu["mine"]
        print(f"mine: {ratio:.2f}x as fast as PySceneDetect plus SigLIP 2 at a frame a second")


if __name__ == "__main__":
    main()
