"""What a worker process does with one item.

Each job imports its own libraries: the parent process loads no decoder and `segment` no model.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from vlogmine_core.events_pb2 import (
    ClipsFiltered,
    Footage,
    Video,
    VideoCandidate,
    VideoFetched,
    VideoScored,
)
from vlogmine_core.identity import is_local, printable
from vlogmine_core.records import FORMAT_VERSION, Record, label_fields, segmentation_record
from vlogmine_core.settings import ClassifierSettings, Settings
from vlogmine_core.storage.erasures import unless_erased
from vlogmine_core.storage.ledger import resume
from vlogmine_core.storage.registry import Registry
from vlogmine_core.storage.store import Store
from vlogmine_core.stored_pb2 import Manifest
from vlogmine_core.workers import Report

if TYPE_CHECKING:
    from vlogmine_classifier.champions import Champions
    from vlogmine_core.models import Models


def prepare_models(settings: ClassifierSettings, report: Report) -> bool:
    """Whether they had to be built."""
    from vlogmine_classifier.loading import is_prepared, prepare

    if is_prepared(settings):
        return False
    prepare(settings, report)
    return True


@cache
def _champions(settings: ClassifierSettings, threads: int) -> "Champions":
    from vlogmine_classifier.champions import Champions

    return Champions(settings, threads)


def current_models(settings: Settings, store: Store, threads: int, report: Report) -> "Models":
    """The store's champions as they are now, so that a long run takes up new ones."""
    from vlogmine.workers.heartbeat import ReportingModels

    models = _champions(settings.classifier, threads).refresh(Registry(store), report)
    report(f"Models run on {models.device} ({models.encoder_variant}).")
    return ReportingModels(models, report)


def check_models(settings: Settings, report: Report) -> str:
    from vlogmine_classifier.loading import load_models

    models = load_models(settings.classifier, 1)
    return f"on {models.device} ({models.encoder_variant})"


def mine_video(
    settings: Settings,
    store: Store,
    crawler_database: Path,
    threads: int,
    video: Video,
    report: Report,
) -> Manifest:
    """Runs the stages that the video has not been through."""
    from vlogmine_catalog.stage import record_video
    from vlogmine_classifier.stages import filter_clips, label_clips
    from vlogmine_segmenter.stage import segment_clips

    models = current_models(settings, store, threads, report)

    def phase(start: float, end: float, footage: Footage) -> Callable[[int], None]:
        """Maps a stage's place in the video to its usual part of the whole job."""
        duration_us = footage.segmentation.duration_us
        return lambda time_us: report(start + (end - start) * time_us / duration_us)

    if not is_local(video.url):
        from vlogmine_crawler.downloads.stage import fetch_video

        wanted = VideoScored(video=video)
        [fetched] = fetch_video(wanted, store, settings, crawler_database, lambda _: report(0.0))
        video = fetched.video
    with unless_erased(video, store):
        event = resume(video, store, settings.recipe)
        if isinstance(event, VideoFetched):
            [segmented] = segment_clips(event, store, settings, lambda share: report(0.3 * share))
            progress = phase(0.3, 0.6, segmented.footage)
            event = filter_clips(segmented, store, models, settings, progress)[0]
        if isinstance(event, ClipsFiltered):
            event = label_clips(event, store, models, settings, phase(0.6, 0.95, event.footage))[0]
    return record_video(event, store, settings, phase(0.95, 1, event.footage))


def score_thumbnails(
    settings: Settings, store: Store, threads: int, candidate: VideoCandidate, report: Report
) -> VideoScored:
    from vlogmine_classifier.scoring import score_candidate

    return score_candidate(candidate, current_models(settings, store, threads, report), settings)[0]


def segment_file(settings: Settings, path: Path, report: Report) -> Record:
    from vlogmine_core.video.reader import VideoReader
    from vlogmine_segmenter.segmentation import segment_video

    with VideoReader(path, settings.limits) as video:
        found = segment_video(video, settings.segmenter, on_progress=lambda _: report(0.0))
    return segmentation_record(printable(path), found)


def label_file(
    settings: Settings, store: Store, threads: int, draw: Path | None, path: Path, report: Report
) -> Record:
    """`draw` is a folder for pictures of the hands."""
    from vlogmine_classifier.labelling import label_samples
    from vlogmine_core.video.sampling import sample_clip

    models = current_models(settings, store, threads, report)
    sampled = sample_clip(path, settings.limits, settings.classifier.dense, lambda _: report(0.0))
    labels = label_samples(sampled, models, settings.classifier.anticipate)
    record = {"format_version": FORMAT_VERSION, "source": printable(path), **label_fields(labels)}
    if draw:
        from vlogmine_classifier.drawing import save_pictures

        record["pictures"] = [*map(printable, save_pictures(draw, path, sampled.usual, labels))]
    return record
