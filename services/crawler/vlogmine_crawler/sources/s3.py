"""The video files under a prefix of an S3 bucket."""

import itertools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO

import urllib3
from minio import Minio
from minio.error import MinioException, S3Error

from vlogmine_core.errors import InputError, PassingError, SetupError
from vlogmine_core.settings import Settings
from vlogmine_core.settings.servers import StoreSettings
from vlogmine_core.settings.sources import SourceSettings
from vlogmine_core.storage.s3_store import client_for
from vlogmine_core.video.suffixes import VIDEO_SUFFIXES
from vlogmine_crawler.downloads.allowance import Allowance
from vlogmine_crawler.sources.answers import page_of
from vlogmine_crawler.sources.source import Candidate, Page, Source, UnavailableError, Web
from vlogmine_crawler.web.guard import proxy_remark

PAGE_SIZE = 1000


class S3Prefix(Source):
    named = True

    def __init__(self, own: SourceSettings, settings: Settings, web: Web) -> None:
        super().__init__(own, settings, web)
        try:
            self._bucket, self._prefix = _split(own.location)
        except InputError as error:
            raise SetupError(f"bad location for a source of kind s3: {error}") from error
        # A URL that was typed gets the server and keys of the configured source that holds it.
        holder = _source_holding(self._bucket, self._prefix, settings)
        self._server = _server_of(own if own.endpoint or own.access_key else holder, settings)

    def hosts(self) -> Sequence[str]:
        return []  # a bucket's name is no host

    def page(self, query: str, cursor: str) -> Page:
        with _connected(self._server) as s3:
            found = s3.list_objects(
                self._bucket, self._prefix, recursive=True, start_after=cursor or None
            )
            keys = [one.object_name or "" for one in itertools.islice(found, PAGE_SIZE)]
        urls = [(key, f"s3://{self._bucket}/{key}") for key in keys if self._is_wanted(key)]
        after = keys[-1] if len(keys) == PAGE_SIZE else None
        return page_of(urls, lambda url: [candidate_for(url)], self.own, after)

    def _is_wanted(self, key: str) -> bool:
        """As in a folder: a named object is taken whatever its name, the others by suffix."""
        path = PurePosixPath(key)
        is_video = path.suffix.lower() in VIDEO_SUFFIXES and not path.name.startswith(".")
        is_taken = (is_video and _is_under(key, self._prefix)) or key == self._prefix
        return is_taken and not key.endswith("/")


def candidate_for(url: str) -> Candidate:
    bucket, key = _split(url)
    if not key or key.endswith("/"):
        raise InputError("names no single object; give the prefix a source of its own")
    return Candidate(f"s3://{bucket}/{key}", "s3")


def copy_object(
    url: str, file: IO[bytes], settings: Settings, on_progress: Callable[[float], None]
) -> None:
    """A copy that ends early raises, so a part never passes for the whole."""
    bucket, key = _split(url)
    allowance = Allowance(settings.crawler, on_progress)
    try:
        server = _server_of(_source_holding(bucket, key, settings), settings)
    except SetupError as error:  # which would hold up the queue for one row of a list
        raise InputError(str(error)) from None
    with _connected(server) as s3, s3.get_object(bucket, key) as response:
        size, copied = int(response.headers.get("Content-Length", 0)), 0
        allowance.begin(size)
        for chunk in response.stream(2**20, decode_content=False):
            copied += file.write(chunk)
            allowance.check(copied, size)
    if copied < size:
        raise PassingError(f"the download ended after {copied} of {size} bytes")


def _split(url: str) -> tuple[str, str]:
    """The key is as typed, without percent-encoding, as the AWS tools take it."""
    if not (found := re.fullmatch(r"(?is)s3://([\w.-]+)(?:/(.*))?", url)):
        raise InputError("not of the form s3://bucket/prefix")
    return found[1], found[2] or ""


def _is_under(key: str, prefix: str) -> bool:
    """`videos` is a folder's name, so it does not take in `videos-private`."""
    return not prefix or f"{key}/".startswith(prefix.removesuffix("/") + "/")


def _source_holding(bucket: str, key: str, settings: Settings) -> SourceSettings:
    holding = [
        own
        for own in settings.crawler.sources.values()
        if own.kind == "s3" and _is_under(f"{bucket}/{key}", own.location[len("s3://") :])
    ]
    return max(holding, key=lambda own: len(own.location), default=SourceSettings(kind="s3"))


def _server_of(own: SourceSettings, settings: Settings) -> StoreSettings:
    """The store's credentials go to the store's server only."""
    endpoint = own.endpoint or os.environ.get("AWS_ENDPOINT_URL") or settings.store.endpoint
    if not re.fullmatch(r"https?://[^/@\s]+/?", endpoint):
        raise SetupError(
            "an s3:// URL needs a server, such as https://s3.amazonaws.com, in the source's "
            "endpoint, AWS_ENDPOINT_URL or store.endpoint"
        )
    is_store = endpoint.rstrip("/") == settings.store.endpoint.rstrip("/")
    server = settings.store if is_store else StoreSettings(endpoint=endpoint)
    keys = {"access_key": own.access_key, "secret_key": own.key} if own.access_key else {}
    return server.model_copy(update={**keys, "region": own.region or server.region})


@contextmanager
def _connected(server: StoreSettings) -> Iterator[Minio]:
    try:
        yield client_for(server)
    except S3Error as error:
        if error.code == "NoSuchKey":
            raise UnavailableError("deleted", "no such object") from None
        # Only the code: the server's own words may repeat the access key.
        raise InputError(f"S3 at {server.endpoint} refused: {error.code}") from None
    except (MinioException, urllib3.exceptions.HTTPError) as error:
        cause = type(error).__name__ + proxy_remark(server.endpoint)
        raise PassingError(f"S3 at {server.endpoint} failed: {cause}") from error
    except ValueError as error:
        raise InputError(f"S3 at {server.endpoint} cannot be asked: {error}") from error
