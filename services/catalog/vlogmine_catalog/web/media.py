"""Pictures and video. An address names a clip or a video of the catalog, never a file."""

import asyncio
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from weakref import WeakValueDictionary

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from starlette.types import Receive, Scope, Send

from vlogmine_catalog.web.footage import Footage
from vlogmine_catalog.web.site import Site
from vlogmine_core.errors import InputError
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import load
from vlogmine_core.stored_pb2 import Samples

ENCODERS = 2
CACHED = {"Cache-Control": "private, max-age=300"}
CLIENT_LEFT = 499


class _HeldFile(FileResponse):
    """Answers ranges of a file that lasts only as long as its context."""

    chunk_size = 2**19

    def __init__(self, file: AbstractContextManager[Path], media_type: str, etag: str) -> None:
        self._held = ExitStack()
        # The default tag goes by the file's time, which is new with each copy from S3.
        headers = {**CACHED, "ETag": f'"{etag}"'}
        super().__init__(self._held.enter_context(file), headers=headers, media_type=media_type)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._held:
            await super().__call__(scope, receive, send)


def router(site: Site, footage: Footage) -> APIRouter:
    routes = APIRouter()
    encoders = asyncio.Semaphore(ENCODERS)
    turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def sample(key: str, number: int) -> Response:
        return _jpeg(list(load(site.store, key, Samples).samples)[number].jpeg)

    @routes.get("/clips/{clip_id}/poster.jpg")
    def poster(clip_id: str) -> Response:
        site.clip(clip_id)
        with _or_not_found("picture"):
            return _jpeg(site.store.get(keys.poster(clip_id)))

    @routes.get("/clips/{clip_id}/frames/{number:int}.jpg")
    def frame(clip_id: str, number: int) -> Response:
        site.clip(clip_id)
        with _or_not_found("frame"):
            return sample(keys.samples(clip_id), number)

    @routes.get("/videos/{video_id}/thumbnails/{number:int}.jpg")
    def thumbnail(video_id: str, number: int) -> Response:
        site.video(video_id)
        with _or_not_found("thumbnail"):
            return sample(keys.thumbnails(video_id), number)

    @routes.get("/videos/{video_id}/source")
    def source(video_id: str) -> Response:
        entry = site.video(video_id)
        if not entry.manifest.footage.media.plays_in_browser:
            raise HTTPException(404, "Browsers cannot play this video as it is.")
        with _or_not_found("video"):
            # Browsers tell MP4 from WebM by the content.
            return _HeldFile(footage.file(entry), "video/mp4", video_id)

    @routes.get("/clips/{clip_id}/video.mp4")
    async def video(request: Request, clip_id: str) -> Response:
        record, key = await run_in_threadpool(site.clip, clip_id), keys.preview(clip_id)

        def stored() -> Response:
            return _HeldFile(site.store.local_file(key), "video/mp4", site.store.info(key).stamp)

        with _or_not_found("video"):
            async with turns.setdefault(clip_id, asyncio.Lock()):
                if not await run_in_threadpool(site.store.exists, key):
                    async with encoders:
                        if await request.is_disconnected():  # the pointer has moved on
                            return Response(status_code=CLIENT_LEFT)
                        await run_in_threadpool(_encode, site, footage, record["video_id"], clip_id)
            return await run_in_threadpool(stored)

    return routes


def _encode(site: Site, footage: Footage, video_id: str, clip_id: str) -> None:
    from vlogmine_catalog.previews import encode_previews  # loads the decoders

    entry = site.video(video_id)
    clips = [clip for clip in entry.manifest.footage.clips if clip.id == clip_id]
    with footage.file(entry) as path:
        previews = list(encode_previews(path, clips, site.settings.limits, lambda _: None))
    with footage.file(entry):  # which fails if the file was replaced while it was read
        for _, mp4 in previews:
            site.store.put(keys.preview(clip_id), mp4)
    if not site.store.exists(keys.manifest(video_id)):  # forgotten meanwhile
        site.store.delete(keys.preview(clip_id))


def _jpeg(data: bytes) -> Response:
    return Response(data, headers=CACHED, media_type="image/jpeg")


@contextmanager
def _or_not_found(what: str) -> Iterator[None]:
    try:
        yield
    except LookupError:
        raise HTTPException(404, f"The store has no such {what}.") from None
    except InputError as error:
        raise HTTPException(404, f"The {what} cannot be shown: {error}.") from None
