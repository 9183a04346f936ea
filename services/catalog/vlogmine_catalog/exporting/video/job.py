"""What a worker process does. Only that process loads the codecs."""

import json
from pathlib import Path
from typing import NamedTuple

from vlogmine_core.errors import InputError
from vlogmine_core.settings import Limits
from vlogmine_core.workers import Report


class Cut(NamedTuple):
    """The frames whose time is from `start_us` up to, but not at, `end_us`."""

    start_us: int
    end_us: int
    file: Path


class Order(NamedTuple):
    video_id: str
    path: Path
    cuts: list[Cut]
    limits: Limits
    threads: int


def cut_order(order: Order, report: Report) -> None:
    """Reports each finished file's name and the number of its first frame."""
    import av

    from vlogmine_catalog.exporting.video.cutting import cut_video

    try:
        for made in cut_video(
            order.path, order.cuts, order.limits, order.threads, lambda: report(0.0)
        ):
            report(json.dumps([made.cut.file.name, made.frames.start]))
    except av.FFmpegError as error:
        if isinstance(error, OSError):  # a full disk is not this video's fault
            raise
        raise InputError(f"cannot be cut: {error.strerror}") from error
