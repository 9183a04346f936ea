"""`label` on an image and on a clip, with and without `--dense`, by CPU time with start-up."""

from collections.abc import Iterator

from benchmarks.meter import Cost
from benchmarks.rows import Bench, Row
from benchmarks.workloads import Workload, short_clip


def run(bench: Bench) -> Iterator[Row]:
    clip = short_clip(bench)
    picture = min((bench.data / "hands").rglob("*.jpg"))
    image = Workload("an image", (picture,), bench.out / "label")
    _label(image)  # the encoder's download and first build are not timed
    for workload in (image, clip):
        for flags in ([], ["--dense"]):
            cost = _label(workload, *flags)
            note = f"{cost.wall_seconds:.1f} s of waiting; {cost.peak_megabytes:,.0f} MB"
            path = " ".join(["label", *flags])
            yield Row(path, workload.title, cost.cpu_seconds, "CPU s", note=note)


def _label(workload: Workload, *flags: str) -> Cost:
    call = ["label", "--json", "--device", "cpu", *flags, "--workspace"]
    return workload.measure("".join(["label", *flags]), "vlogmine", *call, workload.folder)
