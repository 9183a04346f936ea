"""Runs the failures again."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from vlogmine.mining.inputs import UNLISTED, Typed
from vlogmine.mining.runs import Run, Runner
from vlogmine.mining.typed_sources import take_typed
from vlogmine_core.identity import is_local, name_of, path_of
from vlogmine_core.settings import Settings
from vlogmine_core.storage import keys
from vlogmine_core.wire import is_loopback
from vlogmine_crawler.intake.admission import wanted_again
from vlogmine_crawler.intake.folders import Listing
from vlogmine_crawler.sources import source_for


def retry(runner: Runner) -> Run:
    inventory = runner.place.inventory()
    videos, typed = [], []
    for source in (*inventory.failed, *filter(runner.is_stuck, inventory.unfinished)):
        url = source.video.url
        if source.HasField("letter"):
            runner.retry_letter(source)
        elif source.video.fetch == UNLISTED and (own := source_for(url)):
            asked = wanted_again(source.video)
            asked.url = asked.fetch = ""
            typed.append(Typed(own, asked))
        elif is_local(url) and _was_removed(path_of(url), runner.settings):
            runner.store.delete(keys.source(url))
            runner.watcher.note(f"{name_of(url)} was removed, so it is no longer listed.")
        else:
            videos.append(wanted_again(source.video))
    return take_typed(runner, videos, Listing(), typed, is_retry=True)


def _was_removed(path: Path, settings: Settings) -> bool:
    """With its folder gone too, it may only be on a disk that is unplugged.

    Where the store is on another machine, so may the file be.
    """
    host = urlsplit(settings.store.endpoint).hostname
    is_gone = not os.path.lexists(path) and os.access(path.parent, os.X_OK)
    return is_gone and (host is None or is_loopback(host))
