"""`train`, `evaluate` and `relabel`, on the videos and on a catalog of 10,000 clips."""

import json
import shutil
from collections.abc import Iterator, Mapping
from itertools import count, cycle
from pathlib import Path

from benchmarks.meter import Cost, measure
from benchmarks.rows import Bench, Row
from vlogmine_core.answers.annotations import add_annotations
from vlogmine_core.answers.tasks import TASKS
from vlogmine_core.events_pb2 import Clip
from vlogmine_core.identity import clip_id
from vlogmine_core.learning_pb2 import Annotation
from vlogmine_core.records import likeliest
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import FolderStore, load, save
from vlogmine_core.stored_pb2 import Labels, Manifest, Source

LARGE_CLIPS = 10_000


def run(bench: Bench) -> Iterator[Row]:
    folder = bench.out / "learning"
    folder.mkdir(parents=True)
    small, large = folder / "small", folder / "large"
    mining = _command(small, "mine", "--label-all", *bench.videos).cpu_seconds
    shutil.copytree(small, large)
    times = _multiply(FolderStore(large / "objects"), LARGE_CLIPS)
    yield from _learn(small, mining)
    yield from _learn(large, times * mining)
    shutil.rmtree(large)


def _learn(workspace: Path, mining_seconds: float) -> Iterator[Row]:
    clips = f"{_annotate(FolderStore(workspace / 'objects')):,} annotated clips"
    cost = _command(workspace, "train")
    done = json.loads(workspace.with_suffix(".json").read_text())
    fate = f"{len(done['versions'])} heads fitted, {len(done['promoted'])} promoted"
    yield Row("train", clips, cost.cpu_seconds, "CPU s", note=f"{fate}; {_also(cost)}")
    cost = _command(workspace, "train")
    yield Row("train, nothing new", clips, cost.cpu_seconds, "CPU s", note=_also(cost))
    cost = _command(workspace, "evaluate")
    yield Row("evaluate", clips, cost.cpu_seconds, "CPU s", note=_also(cost))
    cost = _command(workspace, "relabel")
    note = f"the peer is `mine --label-all`, scaled to the videos' length; {_also(cost)}"
    yield Row("relabel", clips, cost.cpu_seconds, "CPU s", mining_seconds, note=note)


def _command(workspace: Path, *words: str | Path) -> Cost:
    arguments = [*words, "--json", "--workspace", workspace]
    return measure("vlogmine", arguments, workspace.with_suffix(".json"))


def _also(cost: Cost) -> str:
    return f"{cost.wall_seconds:.1f} s, {cost.peak_megabytes:,.0f} MB"


def _manifests(store: FolderStore) -> list[Manifest]:
    return [load(store, key, Manifest) for key in store.keys(keys.MANIFESTS)]


def _multiply(store: FolderStore, clips: int) -> float:
    """Repeats the features under new ids. Returns how many times as much video there is now."""
    originals = _manifests(store)
    before = total = sum(each.footage.segmentation.duration_us for each in originals)
    clips -= sum(len(each.footage.clips) for each in originals)
    for number, original in zip(count(), cycle(originals)):
        if clips <= 0:
            break
        copy = Manifest.FromString(original.SerializeToString())
        copy.video.id = copy.video.uploader = f"copy{number}"
        copy.video.url += f"?{number}"
        (store.root / keys.clips(copy.video.id)).mkdir()
        for clip in copy.footage.clips:
            start = store.root / keys.clip(clip.id)
            clip.id = clip_id(copy.video.id, clip.segment.start_us, clip.segment.end_us)
            for file in start.parent.glob(f"{start.name}*"):
                (store.root / keys.clips(copy.video.id) / file.name).hardlink_to(file)
        save(store, keys.manifest(copy.video.id), copy)
        save(store, keys.source(copy.video.url), Source(video=copy.video))
        total += copy.footage.segmentation.duration_us
        clips -= len(copy.footage.clips)
    return total / before


def _annotate(store: FolderStore) -> int:
    """Returns the number of clips."""
    annotated = 0
    for manifest in _manifests(store):
        clips = [clip for clip in manifest.footage.clips if clip.labelled]
        said = (
            answer
            for clip in clips
            for answer in _answers(clip, load(store, keys.labels(clip.id), Labels))
        )
        add_annotations(store, manifest.video.id, manifest.video.uploader, "benchmark", said)
        annotated += len(clips)
    return annotated


def _answers(clip: Clip, labels: Labels) -> Iterator[Annotation]:
    """The heads' own, with the classes rotated, so that every head has something to learn."""

    def rotated(task: str, scores: Mapping[str, float], most: int) -> list[str]:
        classes = TASKS[task].classes
        return sorted(classes[classes.index(name) - 1] for name in likeliest(scores, most))

    state = labels.hand_states[len(labels.hand_states) // 2]
    chosen = {
        "interaction": ["interaction"] * (labels.interaction < 0.5),
        "objects": rotated("objects", labels.objects, 2),
        "present_objects": rotated("objects", labels.objects, 4),
        "verbs": rotated("verbs", labels.verbs, 3),
        "scene": rotated("scene", labels.scene, 1),
        "distance": rotated("distance", labels.distance, 1),
        "view": ["first_person" if labels.scene["kitchen"] > 0.3 else "third_person"],
        "body_parts": ["hands"] * ("hand_" in state.state) + ["head"] * clip.kept,
        "hand_states": rotated("hand_states", {state.state: 1}, 1),
    }
    start, end = clip.segment.start_us, clip.segment.end_us
    for task, names in chosen.items():
        asked = sorted(TASKS[task].classes)
        # Model-labelled, so that `relabel` has to rewrite every field.
        yield Annotation(
            start_us=start, end_us=end, task=task, labels=names, asked=asked, by_model=True
        )
