"""Out-of-fold results, made by the same stages that mining runs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from vlogmine_core.events_pb2 import Clip, ClipsLabelled, ClipsSegmented, Segment, Video
from vlogmine_core.identity import clip_id
from vlogmine_core.models import Models
from vlogmine_core.records import Record, clip_record
from vlogmine_core.settings import SegmenterSettings
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import FolderStore, Store, load, save
from vlogmine_core.stored_pb2 import Labels, Manifest, Sample, Samples
from vlogmine_core.times import SECOND, to_us
from vlogmine_trainer.defaults.augmentation import as_home_video
from vlogmine_trainer.defaults.examples import VIEWS, Example, Sampler, read_records

Classify = Callable[[ClipsSegmented, Store, Models], ClipsLabelled]
MakeClip = Callable[[str, Segment], Clip]


class CrossValidation:
    """The stages belong to other services, so they are handed in."""

    def __init__(
        self, unseen: Mapping[str, Models], sampler: Sampler, clip_of: MakeClip, classify: Classify
    ) -> None:
        self._unseen = unseen
        self._sampler = sampler
        self._clip_of = clip_of
        self._classify = classify

    def vlog_records(self, folder: Path, segmentations: Iterable[Record]) -> Iterator[Record]:
        """As `mine --label-all` writes them, for the given segments."""
        groups = {video["file"]: video["group"] for video in read_records(folder / "labels.jsonl")}
        shortest_us = to_us(SegmenterSettings().min_clip_seconds)
        for segmentation in segmentations:
            name = Path(segmentation["source"]).name
            samples = self._sampler(folder / name)
            for segment in map(_segment, segmentation["segments"]):
                if segment.end_us - segment.start_us >= shortest_us:
                    within = [s for s in samples if segment.start_us <= s.time_us < segment.end_us]
                    yield self._record(name, groups[name], self._clip_of(name, segment), within)

    def other_footage(self, folder: Path, listed: Iterable[Example]) -> Record:
        """Shares that the filter alone gets right, whatever the camera does."""
        right: dict[str, list[bool]] = defaultdict(list)

        def judge(kind: str, group: str, samples: Sequence[Sample], interaction: bool) -> Record:
            outcome = "with_interaction_kept" if interaction else "without_dropped"
            degraded = [as_home_video(sample) for sample in samples]
            for form, frames in (("_degraded", degraded), ("", samples)):
                clip = Clip(id=clip_id(kind, 0, SECOND))
                record = self._record(kind, group, clip, frames)
                right[f"{kind}{form}_{outcome}"].append(record["kept"] == interaction)
            return record

        for clip in read_records(folder / "labels.jsonl"):
            samples = self._sampler(folder / clip["file"])
            record = judge("clips", clip["group"], samples, clip["interaction"])
            right[f"clips_{VIEWS[clip['view']]}_found"].append(
                record["view"] == VIEWS[clip["view"]]
            )
        for still in listed:
            models, distance = self._unseen[still.group], still.answers.get("distance")
            if "interaction" in still.answers and distance in (("social",), ("public",)):
                interaction = bool(still.answers["interaction"])
                judge("wide_stills", still.group, [still.sample], interaction)
            for task in ("distance", "view"):
                if answer := still.answers.get(task):
                    [scores] = models.predict(task, models.encode([still.sample]))
                    right[f"stills_{task}"].append(models.classes[task][scores.argmax()] in answer)
        return {
            name: {"share": round(fmean(outcomes), 3), "of": len(outcomes)}
            for name, outcomes in sorted(right.items())
        }

    def still(self, example: Example) -> Record:
        clip = Clip(id=clip_id(example.source, 0, SECOND))
        return self._record(example.source, example.group, clip, [example.sample])

    def _record(self, source: str, group: str, clip: Clip, samples: Sequence[Sample]) -> Record:
        event = ClipsSegmented(video=Video(id=source, uploader=group, label_all=True))
        event.footage.clips.append(clip)
        with TemporaryDirectory() as folder:
            store = FolderStore(Path(folder))
            save(store, keys.samples(clip.id), Samples(samples=samples))
            [judged] = self._classify(event, store, self._unseen[group]).footage.clips
            labels = load(store, keys.labels(clip.id), Labels)
        return clip_record(source, Manifest(video=event.video), judged, labels)


def _segment(record: Record) -> Segment:
    return Segment(
        start_us=to_us(record["start_seconds"]),
        end_us=to_us(record["end_seconds"]),
        camera=record["camera"],
        graphic=record["graphic"],
        camera_motion=record["camera_motion"],
        sped_up=record["sped_up"],
    )
