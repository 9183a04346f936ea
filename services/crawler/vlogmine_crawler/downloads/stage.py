"""The fetching stage: downloads a video's URL into the store."""

import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from vlogmine_core.errors import InputError
from vlogmine_core.events_pb2 import Video, VideoFetched, VideoScored
from vlogmine_core.identity import video_id
from vlogmine_core.settings import Settings
from vlogmine_core.storage import keys
from vlogmine_core.storage.erasures import refuse_erased, unless_erased
from vlogmine_core.storage.ledger import is_finished, source_at
from vlogmine_core.storage.store import Store
from vlogmine_core.stored_pb2 import Source
from vlogmine_core.workers import Report
from vlogmine_crawler.discovery.screening import check_licence
from vlogmine_crawler.discovery.thumbnails import keep_thumbnails
from vlogmine_crawler.downloads.allowance import Allowance
from vlogmine_crawler.intake.admission import fill_in, record_arrival, refuse_copy
from vlogmine_crawler.intake.room import put_video, require_room
from vlogmine_crawler.sources.answers import require_ok
from vlogmine_crawler.sources.source import Outcome, UnavailableError
from vlogmine_crawler.state.tables import State
from vlogmine_crawler.web.apart import Apart
from vlogmine_crawler.web.client import GuardedWeb, host_of
from vlogmine_crawler.web.pacing import outwaiting

UNAVAILABLE: dict[int, Outcome] = {
    401: "private",
    403: "blocked",
    404: "deleted",
    410: "deleted",
    451: "blocked",
}


def fetch_video(
    event: VideoScored,
    store: Store,
    settings: Settings,
    database_file: Path,
    on_progress: Callable[[float], None] = lambda _: None,
) -> list[VideoFetched]:
    video = Video()
    video.CopyFrom(event.video)
    refuse_erased(video, store)
    known = source_at(video.url, store)
    video.id = known.video.id if known else ""
    with ExitStack() as storing:
        if known and video.id and _is_at_hand(video, store, settings):
            fill_in(video, known.video)
        else:
            require_room(store, settings)
            folder = storing.enter_context(tempfile.TemporaryDirectory())
            path = Path(folder, "video")  # never a name that the site gave
            with closing(State(settings, database_file)) as state:
                download = partial(_download, video, path, settings, state, on_progress)
                outwaiting(download, lambda: on_progress(0.0))
            video.id = video_id(path)
            refuse_copy(Source(video=video), store)
            storing.enter_context(unless_erased(video, store))
            put_video(keys.video(video.id), path, store, settings)
        video.object_key = keys.video(video.id)
        video.uploader = video.uploader or video.id
        record_arrival(Source(video=video, pending=True), store)
        keep_thumbnails(video.url, video.id, store)
    return [VideoFetched(video=video)]


class Downloader(Apart):
    """`fetch_video` in a worker that can be killed."""

    def __init__(self, store: Store, settings: Settings, database_file: Path) -> None:
        super().__init__(settings.limits.stall_seconds)
        self._job = partial(_fetch, store, settings, database_file)

    def fetch(self, event: VideoScored) -> list[VideoFetched]:
        return self.call(self._job, event)


def _fetch(
    store: Store, settings: Settings, database_file: Path, event: VideoScored, report: Report
) -> list[VideoFetched]:
    return fetch_video(event, store, settings, database_file, report)


def _is_at_hand(video: Video, store: Store, settings: Settings) -> bool:
    return store.exists(keys.video(video.id)) or is_finished(video, store, settings.recipe)


def _download(
    video: Video, path: Path, settings: Settings, state: State, on_progress: Callable[[float], None]
) -> None:
    """A download that ends early raises, so a part never passes for the whole."""
    if video.fetch == "ytdlp":
        from vlogmine_crawler.downloads.sites import download_from_site  # slow to import

        fill_in(video, download_from_site(video, path, settings, state, on_progress))
        return
    check_licence(video.licence, settings)
    if video.fetch == "s3":
        from vlogmine_crawler.sources.s3 import copy_object  # slow to import

        with path.open("wb") as file:
            copy_object(video.url, file, settings, on_progress)
        return
    hosts = video.named_hosts if video.fetch else [host_of(video.url)]
    with closing(GuardedWeb(settings, state, hosts, lambda: on_progress(0.0))) as web:
        _download_file(video, path, web, Allowance(settings.crawler, on_progress))


def _download_file(video: Video, path: Path, web: GuardedWeb, allowance: Allowance) -> None:
    with web.stream(video.url, headers={"Accept-Encoding": "identity"}) as response:
        status = response.status_code
        if status in UNAVAILABLE and video.fetch:  # a typed URL may just be mistyped
            answer = f"the server answered {status} {response.reason_phrase}"
            raise UnavailableError(UNAVAILABLE[status], answer)
        require_ok(response)
        if response.headers.get("Content-Type", "").startswith("text/html"):
            raise InputError("a web page, not a video file")
        stated = int(response.headers.get("Content-Length", 0))
        allowance.begin(stated)
        with path.open("wb") as file:
            for chunk in response.iter_raw():
                file.write(chunk)
                allowance.check(file.tell(), stated)
