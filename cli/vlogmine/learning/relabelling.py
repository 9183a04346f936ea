"""Applies the champions to the videos that were mined before them, from stored features."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath

from vlogmine.workers import jobs
from vlogmine.workers.machine import share_cores
from vlogmine.workspace.opening import Opened
from vlogmine_catalog.corrections import correct, is_wanted, peoples_verdicts
from vlogmine_catalog.inventory import Failure
from vlogmine_core.answers.annotations import annotated_videos
from vlogmine_core.answers.votes import Verdict
from vlogmine_core.errors import InputError
from vlogmine_core.settings import Settings
from vlogmine_core.storage import keys
from vlogmine_core.storage.erasures import ErasedError, unless_erased
from vlogmine_core.storage.ledger import manifest_of
from vlogmine_core.storage.store import Store, load, save
from vlogmine_core.stored_pb2 import Labels, Manifest
from vlogmine_core.workers import Report, Workers, notes_to

VIDEOS_A_WORKER = 50  # fewer are done before another worker has started


@dataclass
class Relabelled:
    videos: int = 0
    clips: int = 0
    skipped: int = 0  # videos that had these versions already
    failures: list[Failure] = field(default_factory=list)


def relabel(
    place: Opened, note: Callable[[str], None], progress: Callable[[float], None]
) -> Relabelled:
    return _each(place, place.store.keys(keys.MANIFESTS), False, note, progress)


def label_wanted(place: Opened, note: Callable[[str], None]) -> Relabelled:
    """Labels the dropped clips that people have answered for, so that their answers can show."""
    annotated = set(map(keys.manifest, annotated_videos(place.store)))
    mined = annotated & place.store.listing(keys.MANIFESTS).keys()
    lacking = []
    for key in sorted(mined):
        manifest = load(place.store, key, Manifest)
        if _lacking(manifest, peoples_verdicts(manifest.video.id, place.store)):
            lacking.append(key)
    return _each(place, lacking, True, note, lambda _: None)


def _each(
    place: Opened,
    manifests: Sequence[str],
    only_wanted: bool,
    note: Callable[[str], None],
    progress: Callable[[float], None],
) -> Relabelled:
    count, threads = share_cores(place.settings, 1 + len(manifests) // VIDEOS_A_WORKER)
    job = partial(_relabel, place.settings, place.store, threads, only_wanted)
    done = Relabelled()
    with Workers(count) as workers:
        outcomes = workers.run(job, manifests, place.settings.limits.stall_seconds, notes_to(note))
        for ended, (key, clips) in enumerate(outcomes, 1):
            if isinstance(clips, InputError):
                done.failures.append(Failure(key, str(clips)))
            elif clips is None:
                done.skipped += 1
            else:
                done.videos, done.clips = done.videos + 1, done.clips + clips
            progress(ended / len(manifests))
    return done


def _lacking(manifest: Manifest, said: Sequence[Verdict]) -> set[str]:
    return {c.id for c in manifest.footage.clips if not c.labelled and is_wanted(c, said)}


def _relabel(
    settings: Settings, store: Store, threads: int, only_wanted: bool, key: str, report: Report
) -> int | None:
    """The number of labelled clips, or None if there was nothing to do."""
    # Without its manifest, or with a bar, the video was forgotten since the listing.
    if manifest := manifest_of(PurePosixPath(key).stem, store):
        with suppress(ErasedError), unless_erased(manifest.video, store):
            return _apply_models(manifest, settings, store, threads, only_wanted, report)
    return None


def _apply_models(
    manifest: Manifest,
    settings: Settings,
    store: Store,
    threads: int,
    only_wanted: bool,
    report: Report,
) -> int | None:
    from vlogmine_catalog.stage import make_previews
    from vlogmine_classifier.stages import label_clip, rejudge_clip

    models = jobs.current_models(settings, store, threads, report)
    said = peoples_verdicts(manifest.video.id, store)
    wanted, clips = _lacking(manifest, said), manifest.footage.clips
    is_current = only_wanted or dict(manifest.relabelled_by) == models.versions
    if is_current and not wanted:
        return None
    for clip in clips:
        if not is_current:
            rejudge_clip(clip, manifest, store, models)
        if clip.id in wanted and not clip.labelled:
            label_clip(clip, manifest.video, manifest.footage.media, store, models)
    if not is_current:
        manifest.relabelled_by.clear()
        manifest.relabelled_by.update(models.versions)
    save(store, keys.manifest(manifest.video.id), manifest)
    if not manifest.footage.media.plays_in_browser:
        for clip in clips:
            correct(clip, Labels() if clip.labelled else None, said)
        kept = [clip for clip in clips if clip.kept]
        with suppress(InputError):  # the video has gone, so a newly kept clip shows as a still
            make_previews(
                manifest.video, manifest.footage.media, kept, store, settings, lambda _: report(0.0)
            )
    return sum(clip.labelled for clip in clips)
