"""Receives a clip and samples it, in a process that may hang or crash without harm."""

import os
import resource
import sys
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from queue import Empty, LifoQueue
from typing import IO

from vlogmine_classifier.serving.batcher import Wanted
from vlogmine_classifier.serving.faults import AbandonedError, OverloadError
from vlogmine_core.errors import InputError, OutageError
from vlogmine_core.inference_pb2 import LabelClipRequest
from vlogmine_core.settings import Limits, Settings
from vlogmine_core.times import SECOND
from vlogmine_core.video.sampling import Sampled, sample_clip
from vlogmine_core.workers import Report, Workers

DECODER_BYTES = 3 * 2**30  # 8K at 10 bits with its reference frames, and room to spare


class Uploads:
    """A place for each upload: one file of bounded size, and one decoding process."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._decoders = [Workers(1) for _ in range(settings.grpc.max_uploads)]
        self._receivers = ThreadPoolExecutor(settings.grpc.max_uploads, "upload")
        self._free: LifoQueue[Workers] = LifoQueue()  # the last one used is already running
        for decoder in self._decoders:
            self._free.put(decoder)

    def close(self) -> None:
        self._receivers.shutdown(wait=False)
        for decoder in self._decoders:
            decoder.close()

    def sample(self, requests: Iterable[LabelClipRequest], wanted: Wanted) -> tuple[Sampled, bool]:
        def check_wanted(*_: object) -> None:
            if not wanted():
                raise AbandonedError  # which kills the decoder on its way out

        with self._place() as decoder, _scratch_file() as (file, path):
            asked = self._receive(requests, file)
            check_wanted()
            limits, max_seconds = self._settings.limits, self._settings.grpc.max_clip_seconds
            job = partial(_sample_clip, limits, max_seconds, asked.dense)
            [(_, outcome)] = decoder.run(job, [path], limits.stall_seconds, check_wanted)
        if isinstance(outcome, InputError):
            raise outcome
        return outcome, asked.anticipate

    @contextmanager
    def _place(self) -> Iterator[Workers]:
        try:
            decoder = self._free.get_nowait()
        except Empty:
            raise OverloadError(
                f"{len(self._decoders)} clips are being uploaded (grpc.max_uploads); try again"
            ) from None
        try:
            yield decoder
        finally:
            self._free.put(decoder)

    def _receive(self, requests: Iterable[LabelClipRequest], file: IO[bytes]) -> LabelClipRequest:
        """In another thread, since gRPC's reads have no time limit. They end with the call."""
        limits = self._settings.grpc
        copying = self._receivers.submit(_copy, requests, file, limits.max_upload_megabytes)
        if not wait([copying], limits.max_upload_seconds).done:
            raise AbandonedError(
                f"the clip did not arrive within {limits.max_upload_seconds:g} s "
                "(grpc.max_upload_seconds)"
            )
        try:
            return copying.result()
        except OSError as error:
            raise OutageError(f"the server cannot store the clip: {error.strerror}") from error


@contextmanager
def _scratch_file() -> Iterator[tuple[IO[bytes], Path]]:
    if sys.platform == "linux":  # a file with no name is not left behind by kill -9
        with tempfile.TemporaryFile() as file:
            yield file, Path(f"/proc/{os.getpid()}/fd/{file.fileno()}")
    else:
        with tempfile.NamedTemporaryFile(prefix="vlogmine-") as file:
            yield file, Path(file.name)


def _copy(
    requests: Iterable[LabelClipRequest], file: IO[bytes], max_megabytes: float
) -> LabelClipRequest:
    """Returns the first message, which says what is asked for."""
    first = None
    for request in requests:
        first = first or request
        if file.tell() + len(chunk := request.chunk) > max_megabytes * 1e6:
            raise InputError(
                f"larger than the limit of {max_megabytes:g} MB (grpc.max_upload_megabytes)"
            )
        file.write(chunk)
    file.flush()
    return first or LabelClipRequest()


def _sample_clip(
    limits: Limits, max_seconds: float, dense: bool, path: Path, report: Report
) -> Sampled:
    """Runs in the decoding process."""
    if sys.platform == "linux":
        _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        if ceiling == resource.RLIM_INFINITY or ceiling > DECODER_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (DECODER_BYTES, DECODER_BYTES))

    def check_length(time_us: int) -> None:
        if time_us > max_seconds * SECOND:
            raise InputError(f"longer than the limit of {max_seconds:g} s (grpc.max_clip_seconds)")
        report(time_us / SECOND / max_seconds)

    return sample_clip(path, limits, dense, check_length)
