"""Decides which video or uploader the SOURCE of `forget` means. It never guesses."""

import difflib
import os
import re
from contextlib import suppress
from pathlib import PurePosixPath

from vlogmine_catalog.forgetting import Holdings
from vlogmine_core.erasure_pb2 import Erasure
from vlogmine_core.errors import InputError
from vlogmine_core.events_pb2 import Video
from vlogmine_core.identity import is_local, name_of, path_of, printable
from vlogmine_core.storage import keys
from vlogmine_core.storage.erasures import is_erased, stamp_of
from vlogmine_core.storage.store import Store
from vlogmine_crawler.intake.local_files import identify
from vlogmine_crawler.sources import absolute_path, youtube_links
from vlogmine_crawler.sources.links import web_url
from vlogmine_crawler.state.forgetting import is_listed, listed_by
from vlogmine_crawler.state.tables import State

MOST_HINTS = 3


def erasure_for(
    name: str, is_uploader: bool, held: Holdings, store: Store, state: State
) -> Erasure:
    if not name.strip():
        raise InputError("the name to forget is empty")
    theirs = Erasure(uploaders=[keys.digest(name)])
    if is_uploader:
        return theirs
    videos = held.videos()
    meanings = {
        "a video's id": _by_id(name, videos, store),
        "a video": _by_place(name, held, store, state),
    }
    # A video with no named uploader is its own.
    if (
        any(video.uploader == name != video.id for video in videos)
        or listed_by(theirs.uploaders, state)
        or store.exists(keys.barred_uploader(keys.digest(name)))
    ):
        meanings["an uploader"] = theirs
    found = {kind: erasure for kind, erasure in meanings.items() if erasure is not None}
    if len(found) > 1:
        raise InputError(
            f"{name!r} is ambiguous: {' and '.join(found)}; give a video's full path or a "
            "clip's id, or add --uploader"
        )
    if not found:
        raise InputError(f"no video or uploader here is known as {name!r}; {hint(name, videos)}")
    return next(iter(found.values()))


def hint(name: str, videos: list[Video]) -> str:
    last = PurePosixPath(name).name.casefold()
    places = {name_of(video.url) for video in videos}
    close = sorted(place for place in places if PurePosixPath(place).name.casefold() == last)
    uploaders = {v.uploader.casefold(): v.uploader for v in videos if v.uploader != v.id}
    close += [own for plain, own in uploaders.items() if plain.rpartition("/")[2] == last]
    close += [uploaders[each] for each in difflib.get_close_matches(name.casefold(), uploaders)]
    if close := [*filter(None, dict.fromkeys(close))][:MOST_HINTS]:
        return f"did you mean {' or '.join(close)}?"
    return "--uploader bars an uploader in advance"


def _by_id(name: str, videos: list[Video], store: Store) -> Erasure | None:
    clip = re.fullmatch(r"([\w-]+)_\d+-\d+", name, re.ASCII)
    video_id = clip[1] if clip else name
    return Erasure(video_ids=[video_id]) if _is_known(video_id, videos, store) else None


def _is_known(video_id: str, videos: list[Video], store: Store) -> bool:
    return any(v.id == video_id for v in videos) or store.exists(keys.barred_video(video_id))


def _by_place(name: str, held: Holdings, store: Store, state: State) -> Erasure | None:
    is_url = bool(re.match(r"\w+://", name)) and not is_local(name)
    urls = _spellings(name) if is_url else {_file_url(name)}
    videos, placed = held.videos(), {source.video.id for source in held.sources}
    # What was here before goes too, unless it has moved elsewhere.
    replaced = [each.video for own, each in held.manifests.items() if own not in placed]
    there = [v for v in (*replaced, *(each.video for each in held.sources)) if v.url in urls]
    ids = {video.id for video in there if video.id}
    is_known = bool(there) or any(
        is_listed(url, state) or is_erased(Video(url=url), store) for url in urls
    )
    places = dict.fromkeys(map(keys.digest, urls), "")
    url = min(urls)
    if not is_url and os.path.isfile(path_of(url)):  # noqa: PTH113 (Path's raises on a long name)
        source = identify(Video(url=url))
        if now := source.video.id:
            is_held = _is_known(now, videos, store)
            if ids and now not in ids and any(video.id == now for video in videos):
                raise InputError(
                    f"{name!r} is ambiguous: it was mined as {min(ids)} and now holds {now}; "
                    "give one of these ids"
                )
            is_known = is_known or is_held
            ids.add(now)
            places[keys.digest(url)] = stamp_of(source)
    return Erasure(video_ids=sorted(ids), places=places) if is_known else None


def _file_url(name: str) -> str:
    return (path_of(name) if name.startswith("file:/") else absolute_path(name)).as_uri()


def _spellings(url: str) -> set[str]:
    """As typed, and as the crawler would have stored it."""
    urls = {printable(url)}
    with suppress(InputError):
        urls.add(tidy := web_url(url))
        if youtube_links.is_youtube(tidy) and (own_id := youtube_links.video_id_in(tidy)):
            urls.add(youtube_links.candidate_for(own_id).url)
    return urls
