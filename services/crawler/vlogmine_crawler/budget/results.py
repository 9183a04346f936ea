"""Closes the crawler's record of a video: by the failed download, or by the store's word."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from vlogmine_core.errors import InputError
from vlogmine_core.events_pb2 import Video, VideoYield
from vlogmine_core.identity import name_of
from vlogmine_core.storage import keys
from vlogmine_core.storage.ledger import manifest_of, settle, source_at
from vlogmine_core.storage.store import Store
from vlogmine_core.stored_pb2 import Manifest
from vlogmine_crawler.budget.queue import Queue
from vlogmine_crawler.discovery.thumbnails import waiting_key
from vlogmine_crawler.state.outcomes import SAME_VIDEO, WORTH_A_RETRY, Outcome

YieldsOf = Callable[[Manifest], Iterable[VideoYield]]


def record_miss(video: Video, error: InputError, queue: Queue, store: Store) -> Outcome:
    outcome, is_last = queue.not_downloaded(video.url, error)
    if outcome in WORTH_A_RETRY:  # as any failure, for `status` to list and `retry` to take
        known = source_at(video.url, store)
        settle(known.video if known else video, store, str(error))
    elif is_last:
        store.delete(waiting_key(video.url))
    return outcome


def collect(url: str, queue: Queue, store: Store, yields_of: YieldsOf = lambda _: ()) -> None:
    """Does nothing while the pipeline is at work on it. Under Kafka, yields come by their topic."""
    source = source_at(url, store)
    if source and source.pending:
        return
    manifest = manifest_of(source.video.id, store) if source and not source.failure else None
    if manifest is None:
        queue.end(url, Outcome.FAILED, (source and source.failure) or "no longer in the store")
    elif first := _first_copy(url, manifest, store):
        queue.end(url, Outcome.DUPLICATE, SAME_VIDEO + first)
    else:
        queue.end(
            url,
            Outcome.MINED,
            kept_clips=sum(clip.kept for clip in manifest.footage.clips),
            size_bytes=_stored_bytes(manifest.video, store),
            yields=[each.part for each in yields_of(manifest)],
        )


def _first_copy(url: str, manifest: Manifest, store: Store) -> str:
    if first_id := manifest.duplicate_of:
        first = manifest_of(first_id, store)
        return name_of(first.video.url) if first else first_id
    return name_of(manifest.video.url) if manifest.video.url != url else ""


def _stored_bytes(video: Video, store: Store) -> int:
    size = sum(info.size for info in store.listing(keys.clips(video.id)).values())
    with suppress(KeyError):  # one without a kept clip has been deleted
        size += store.info(video.object_key).size if video.object_key else 0
    return size
