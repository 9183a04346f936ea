"""Fetches candidates' thumbnails, and keeps those of downloaded videos to retrain the gate."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from io import BytesIO

from vlogmine_core.errors import InputError, PassingError
from vlogmine_core.events_pb2 import VideoCandidate, VideoScored
from vlogmine_core.settings import Limits, Settings
from vlogmine_core.storage import keys
from vlogmine_core.storage.erasures import is_erased
from vlogmine_core.storage.store import Store, save
from vlogmine_core.stored_pb2 import Sample, Samples
from vlogmine_crawler.discovery.candidates import Candidates, Look, Scope, key_of
from vlogmine_crawler.sources.source import WaitError
from vlogmine_crawler.state.tables import State
from vlogmine_crawler.web.client import GuardedWeb

AT_ONCE = 8  # so that one slow host does not hold up the others
LONGEST_WAIT_SECONDS = 3600
FORMATS = ("JPEG", "PNG", "WEBP", "GIF")


def waiting_key(url: str) -> str:
    """Where they lie until the download gives the video its id."""
    return keys.candidate(key_of(url))


def keep_thumbnails(url: str, video_id: str, store: Store) -> None:
    with suppress(KeyError):
        data = store.get(waiting_key(url))
        if not store.exists(keys.thumbnails(video_id)):
            store.put(keys.thumbnails(video_id), data)
        store.delete(waiting_key(url))


class Gate:
    """All of the thumbnail gate but the model, which is the classifier's."""

    def __init__(self, state: State, store: Store, settings: Settings) -> None:
        self._state, self._store, self._settings = state, store, settings
        self._candidates = Candidates(state, settings)

    def look(self, scope: Scope) -> list[VideoCandidate] | None:
        """The events for the next few candidates; None if no candidate is due."""
        looks = self._candidates.take_looks(scope, AT_ONCE)
        if not looks:
            return None
        with ThreadPoolExecutor(AT_ONCE) as threads:
            return [event for event in threads.map(self._look, looks) if event is not None]

    def events(self, scope: Scope) -> Iterator[VideoCandidate]:
        while (events := self.look(scope)) is not None:
            yield from events

    def sent(self, event: VideoCandidate) -> None:
        self._candidates.await_score(event.video.url)

    def hear(self, event: VideoScored) -> None:
        if is_erased(event.video, self._store) or not self._candidates.record_score(event):
            self._store.delete(waiting_key(event.video.url))

    def _look(self, look: Look) -> VideoCandidate | None:
        video, samples = look.video, []
        with closing(GuardedWeb(self._settings, self._state, video.named_hosts)) as web:
            for url in look.thumbnails:
                try:
                    response = web.get(url)
                    # YouTube answers a missing one with a 404 and a grey JPEG.
                    if response.status_code == 200:
                        samples.append(_sample(response.content, self._settings.limits))
                except WaitError as error:
                    if look.is_last_try or error.until > time.time() + LONGEST_WAIT_SECONDS:
                        break
                    self._candidates.look_again(video.url, error.until)
                    return None
                except PassingError:
                    break  # the others are on the same host, and would time out too
                except InputError:
                    continue
        if not samples:
            self.hear(VideoScored(video=video, candidate=True))
            return None
        save(self._store, waiting_key(video.url), Samples(samples=samples))
        return VideoCandidate(video=video, thumbnails=[sample.jpeg for sample in samples])


def _sample(content: bytes, limits: Limits) -> Sample:
    """Small and without bars, as the models see it, so that four always fit in an event."""
    import numpy as np
    from PIL import Image

    from vlogmine_core.video.samples import sample_picture

    try:
        with Image.open(BytesIO(content), formats=FORMATS) as image:
            limits.check_frame_size(*image.size)
            return sample_picture(0, np.asarray(image.convert("RGB")))
    except Exception as error:  # each format's reader fails in its own way
        raise InputError("not an image") from error
