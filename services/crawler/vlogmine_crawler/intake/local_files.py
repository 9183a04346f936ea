"""Gives a local file its identity, uploader and licence, without copying or changing it."""

from pydantic import BaseModel, ConfigDict, ValidationError

from vlogmine_core.events_pb2 import Video
from vlogmine_core.identity import path_of, printable, video_id
from vlogmine_core.stored_pb2 import Source


class Sidecar(BaseModel):
    """The fields that matter here of the `.info.json` that yt-dlp writes beside a download."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    channel_id: str | None = None
    uploader_id: str | None = None
    uploader: str | None = None
    license: str | None = None
    title: str | None = None


def identify(wanted: Video, known_id: str = "") -> Source:
    """What the user says goes before a sidecar's word. An unreadable file gets a `failure`."""
    source = Source(video=wanted)
    path = path_of(wanted.url)
    sidecar_path = path.with_suffix(".info.json")
    try:
        status = path.stat()
        source.size_bytes, source.modified_ns = status.st_size, status.st_mtime_ns
        source.video.id = known_id or video_id(path)
        sidecar = Sidecar()
        if sidecar_path.is_file():
            sidecar = Sidecar.model_validate_json(sidecar_path.read_text("utf-8-sig"))
    except OSError as error:
        source.failure = f"cannot be read: {error.strerror}"
        return source
    except (ValidationError, UnicodeError):
        # Going on would put the video into another split than its uploader's, for good.
        source.failure = f"{printable(sidecar_path.name)} is not a yt-dlp sidecar (JSON in UTF-8)"
        return source
    named = sidecar.channel_id or sidecar.uploader_id or sidecar.uploader
    source.video.MergeFrom(
        Video(
            uploader=wanted.uploader or named or source.video.id,
            licence=wanted.licence or sidecar.license,
            title=wanted.title or sidecar.title,
        )
    )
    return source
