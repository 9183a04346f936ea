"""Clients of the inference server. `Client` loads no model and no decoder."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Self, TypeVar

import numpy as np

from vlogmine_core import inference_pb2 as api
from vlogmine_core import wire
from vlogmine_core.connection import Connection
from vlogmine_core.errors import InputError, OutageError
from vlogmine_core.records import Record, label_fields
from vlogmine_core.settings import GrpcSettings
from vlogmine_core.stored_pb2 import Sample

if TYPE_CHECKING:  # it imports OpenCV, so only the methods that handle features load it
    from vlogmine_core.features import Floats, FrameFeatures

Item = TypeVar("Item")
Image = bytes | str | PathLike[str]  # a file's content, or its path

CHUNK_BYTES = 2**20
STAGE_TIMEOUT_SECONDS = 300.0
STAGE_ITEMS = 16  # so many samples fit the least grpc.max_request_megabytes, however noisy


@dataclass(frozen=True, eq=False)
class Embeddings:
    vectors: Floats  # a row of unit length for each input
    models: dict[str, str]


@dataclass(frozen=True)
class ThumbnailScore:
    score: float
    interaction: list[float]  # of each thumbnail
    models: dict[str, str]


class Client:
    """The typed API, safe to share among threads.

    Raises InputError for what the server will never accept, and OutageError where a later try
    may succeed. `ca` names the PEM certificates to trust, and implies `tls`.
    """

    def __init__(
        self,
        address: str = "127.0.0.1:50051",
        *,
        token: str = "",
        tls: bool = False,
        ca: str | Path | None = None,
        timeout_seconds: float = 300.0,
    ) -> None:
        self._connection = Connection(address, token, tls, ca, timeout_seconds)
        self._call, self._stub = self._connection.call, self._connection.stub

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def label_image(self, image: Image, *, anticipate: bool = False) -> Record:
        """The labels that the `label` command prints."""
        request = api.LabelImageRequest(image=_content(image), anticipate=anticipate)
        return label_fields(self._call(self._stub.LabelImage, request))

    def label_clip(
        self, path: str | PathLike[str], *, dense: bool = False, anticipate: bool = False
    ) -> Record:
        """Uploads a video file and labels it as one clip."""
        with _open(path) as file:
            chunks = iter(partial(file.read, CHUNK_BYTES), b"")
            requests = (
                api.LabelClipRequest(chunk=chunk, dense=dense, anticipate=anticipate)
                for chunk in chunks
            )
            return label_fields(self._call(self._stub.LabelClip, requests))

    def score_thumbnails(self, images: Sequence[Image]) -> ThumbnailScore:
        """Scores one video by its thumbnails."""
        request = api.ScoreThumbnailsRequest(images=map(_content, _several(images)))
        reply = self._call(self._stub.ScoreThumbnails, request)
        return ThumbnailScore(reply.score, list(reply.interaction), dict(reply.models))

    def embed_images(self, images: Sequence[Image]) -> Embeddings:
        request = api.EmbedImagesRequest(images=map(_content, _several(images)))
        return _embeddings(self._call(self._stub.EmbedImages, request))

    def embed_texts(self, texts: Sequence[str]) -> Embeddings:
        try:
            request = api.EmbedTextsRequest(texts=_several(texts))
        except UnicodeEncodeError as error:
            raise InputError(f"a text is not valid Unicode: {error.reason}") from error
        return _embeddings(self._call(self._stub.EmbedTexts, request))

    def list_models(self) -> api.ListModelsResponse:
        return self._call(self._stub.ListModels, api.ListModelsRequest())


class RemoteModels:
    """The `Models` of the server that `settings.remote` names. It connects when first used."""

    def __init__(self, settings: GrpcSettings) -> None:
        self._connection = Connection(
            settings.remote,
            settings.token.get_secret_value(),
            settings.remote_tls,
            settings.remote_ca,
            STAGE_TIMEOUT_SECONDS,
        )
        self._call, self._stub = self._connection.call, self._connection.stub
        # For each thread, so that every job that began on older models learns of a change.
        self._thread = threading.local()

    def close(self) -> None:
        self._connection.close()

    @property
    def device(self) -> str:
        return self._listing().device

    @property
    def encoder_variant(self) -> str:
        return self._listing().encoder_variant

    @property
    def versions(self) -> Mapping[str, str]:
        served = self._listing().models
        return {name: version for name, version in served.items() if name != wire.TEXT_ENCODER}

    @property
    def classes(self) -> Mapping[str, Sequence[str]]:
        return {head.name: tuple(head.classes) for head in self._listing().heads}

    def renewed(self) -> Self:
        """For the start of a job, which then runs on the models that are served now."""
        self._thread.listing = None
        return self

    def encode(self, samples: Sequence[Sample]) -> list[FrameFeatures]:
        from vlogmine_core.features import FrameFeatures

        frames: list[FrameFeatures] = []
        for part in _parts(samples):
            reply = self._call(self._stub.Encode, api.EncodeRequest(samples=part))
            self._check_unchanged(reply.models)
            frames += map(FrameFeatures.unpack, reply.frames)
        return frames

    def predict(self, head: str, frames: Sequence[FrameFeatures]) -> Floats:
        classes = self.classes[head]
        probabilities: list[float] = []
        for part in _parts(frames):
            request = api.PredictRequest(head=head, frames=(frame.pack() for frame in part))
            reply = self._call(self._stub.Predict, request)
            self._check_unchanged(reply.models)
            probabilities += reply.probabilities
        return np.array(probabilities, np.float32).reshape(len(frames), len(classes))

    def _listing(self) -> api.ListModelsResponse:
        listing: api.ListModelsResponse | None = getattr(self._thread, "listing", None)
        if listing is None:
            listing = self._call(self._stub.ListModels, api.ListModelsRequest())
            self._thread.listing = listing
        return listing

    def _check_unchanged(self, versions: Mapping[str, str]) -> None:
        """Otherwise a job would store features or labels under the name of another model."""
        if not set(versions.items()) <= set(self.versions.items()):
            self._thread.listing = None
            raise OutageError("the inference server now has other models; the job must start again")


def _parts(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + STAGE_ITEMS] for start in range(0, len(items), STAGE_ITEMS))


def _several(items: Sequence[Item]) -> Sequence[Item]:
    if isinstance(items, str | bytes):
        raise TypeError("expected a list; put the one item in brackets")
    return items


def _open(path: str | PathLike[str]) -> BinaryIO:
    try:
        return Path(path).open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from error


def _content(image: Image) -> bytes:
    if isinstance(image, bytes):
        return image
    with _open(image) as file:
        return file.read()


def _embeddings(reply: api.EmbedResponse) -> Embeddings:
    vectors = np.array([embedding.values for embedding in reply.embeddings], np.float32)
    return Embeddings(vectors, dict(reply.models))
