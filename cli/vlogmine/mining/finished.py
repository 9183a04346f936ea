"""Finds the videos of a run that need no work, without reading any of them."""

from vlogmine.workspace.opening import Opened
from vlogmine_core.events_pb2 import Video
from vlogmine_core.identity import is_local
from vlogmine_core.storage.ledger import is_unchanged, serves
from vlogmine_crawler.intake.admission import is_done

MANY = 100  # fewer are looked up in the store sooner than the index is brought up to date


def without_done(videos: list[Video], place: Opened) -> list[Video]:
    if len(videos) < MANY:
        return [video for video in videos if not is_done(video, place.store, place.settings)]
    wanted, recipe = {video.url: video for video in videos}, place.settings.recipe
    for source, manifest in place.inventory().settled(list(wanted)):
        url = source.video.url
        if serves(manifest, wanted[url], recipe) and (not is_local(url) or is_unchanged(source)):
            del wanted[url]
    return list(wanted.values())
