"""While `ui` runs, labels the dropped clips that people keep, so that they join the data set."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial

from vlogmine.workers import jobs
from vlogmine.workspace.opening import Opened
from vlogmine_catalog.review.progress import awaiting_labels
from vlogmine_catalog.review.tallies import video_of
from vlogmine_core.errors import InputError, VlogmineError
from vlogmine_core.models import Models
from vlogmine_core.settings import Settings
from vlogmine_core.storage import keys
from vlogmine_core.storage.erasures import ErasedError, unless_erased
from vlogmine_core.storage.ledger import manifest_of
from vlogmine_core.storage.store import Store, save
from vlogmine_core.workers import Report, Workers

log = logging.getLogger("vlogmine.ui")
LOOK_SECONDS = 1.0
RETRY_SECONDS = 60.0
IDLE_SECONDS = 120.0  # after which the worker gives back the models' memory


@contextmanager
def labelling(place: Opened) -> Iterator[None]:
    stop = threading.Event()
    thread = threading.Thread(target=_follow, args=(place, stop), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(LOOK_SECONDS)  # a busy worker ends with this process
        with suppress(VlogmineError):
            if left := len(awaiting_labels(place.catalog)):
                log.warning("Clips that people keep, and that wait for `ui` or `relabel`: %d", left)


def _follow(place: Opened, stop: threading.Event) -> None:
    job = partial(_label, place.settings, place.store)
    failed_at: dict[str, float] = {}
    revision, worked_at = "", 0.0
    wanted: set[str] = set()
    with Workers(1) as workers:
        while not stop.wait(LOOK_SECONDS):
            now = time.monotonic()
            failed_at = {name: at for name, at in failed_at.items() if now - at < RETRY_SECONDS}
            with suppress(VlogmineError):  # an outage of the index, which the server reports
                if revision != (mark := place.index.mark()):
                    wanted, revision = awaiting_labels(place.catalog), mark
            for clip_id in sorted(wanted - failed_at.keys()):
                if stop.is_set():
                    return
                try:
                    [(_, fault)] = workers.run(job, [clip_id], place.settings.limits.stall_seconds)
                    if isinstance(fault, InputError):
                        raise fault
                    place.index.refresh(place.store, [keys.manifest(video_of(clip_id))])
                except VlogmineError as error:
                    log.warning("people keep %s, but it is not labelled yet: %s", clip_id, error)
                    failed_at[clip_id] = time.monotonic()
                worked_at = time.monotonic()
            if now - worked_at > IDLE_SECONDS:
                workers.close()


def _label(settings: Settings, store: Store, clip_id: str, report: Report) -> None:
    from vlogmine_classifier.stages import label_clip

    manifest = manifest_of(video_of(clip_id), store)
    if manifest is None:
        return
    with suppress(ErasedError), unless_erased(manifest.video, store):
        for clip in manifest.footage.clips:
            if clip.id == clip_id and not clip.labelled:
                with _models(settings, store, report) as models:
                    label_clip(clip, manifest.video, manifest.footage.media, store, models)
                _note_labelled(clip_id, store)


def _note_labelled(clip_id: str, store: Store) -> None:
    """In the manifest as it is now, since `mine` or `relabel` may have changed it meanwhile."""
    if manifest := manifest_of(video_of(clip_id), store):
        for clip in manifest.footage.clips:
            if clip.id == clip_id:
                clip.labelled = True
                save(store, keys.manifest(manifest.video.id), manifest)


@contextmanager
def _models(settings: Settings, store: Store, report: Report) -> Iterator[Models]:
    """The ui's image has none of its own. One thread leaves the other cores to the pages."""
    if settings.grpc.remote:
        from vlogmine_core.client import RemoteModels

        with closing(RemoteModels(settings.grpc)) as remote:
            yield remote
    else:
        yield jobs.current_models(settings, store, 1, report)
