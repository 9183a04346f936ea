"""The object store on an S3 server."""

import io
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import urllib3
from minio import Minio
from minio.credentials.providers import EnvAWSProvider
from minio.error import MinioException, S3Error

from vlogmine_core.errors import OutageError
from vlogmine_core.settings.servers import StoreSettings
from vlogmine_core.storage.store import ObjectInfo, Store


@cache
def _connections(ca_file: str) -> urllib3.PoolManager:
    """Quick to give up, well within limits.stall_seconds: waiting is the caller's choice."""
    return urllib3.PoolManager(
        timeout=urllib3.Timeout(connect=5, read=20),
        retries=urllib3.Retry(1, status_forcelist=[500, 502, 503, 504]),
        ca_certs=ca_file or None,
        maxsize=8,
    )


def client_for(settings: StoreSettings) -> Minio:
    """Connects to nothing, and makes no bucket."""
    endpoint = urlsplit(settings.endpoint)
    from_environment = not settings.access_key and "AWS_ACCESS_KEY_ID" in os.environ
    return Minio(
        endpoint.netloc,
        access_key=settings.access_key or None,
        secret_key=settings.secret_key.get_secret_value(),
        credentials=EnvAWSProvider() if from_environment else None,
        secure=endpoint.scheme == "https",
        region=settings.region or None,
        http_client=_connections(settings.ca_file),
    )


@cache
def _client(settings: StoreSettings) -> Minio:
    """One for each process, so that a store can be sent to a worker."""
    client = client_for(settings)
    if not client.bucket_exists(settings.bucket):
        client.make_bucket(settings.bucket)
    return client


class S3Store(Store):
    def __init__(self, settings: StoreSettings) -> None:
        self.settings = settings
        self.bucket = settings.bucket

    def put(self, key: str, data: bytes) -> None:
        with self._s3(key) as s3:
            s3.put_object(self.bucket, key, io.BytesIO(data), len(data))

    def create(self, key: str, data: bytes) -> bool:
        # The client has no conditional put, but a presigned one honours the header.
        with self._s3(key) as s3:
            answer = _connections(self.settings.ca_file).request(
                "PUT",
                s3.presigned_put_object(self.bucket, key, timedelta(minutes=5)),
                body=data,
                headers={"If-None-Match": "*"},
                retries=False,  # a repeat would find the first try's object, and think it lost
            )
        if answer.status not in (200, 409, 412):
            raise OutageError(f"S3 at {self.settings.endpoint} failed: status {answer.status}")
        return answer.status == 200

    def put_file(self, key: str, path: Path) -> None:
        with self._s3(key) as s3:
            s3.fput_object(self.bucket, key, os.fspath(path))

    def get(self, key: str) -> bytes:
        with self._s3(key) as s3, s3.get_object(self.bucket, key) as response:
            return bytes(response.data)

    @contextmanager
    def local_file(self, key: str) -> Iterator[Path]:
        with tempfile.NamedTemporaryFile(suffix=PurePosixPath(key).suffix) as file:
            with self._s3(key) as s3, s3.get_object(self.bucket, key) as response:
                file.writelines(response.stream(2**20))
            file.flush()
            yield Path(file.name)

    def info(self, key: str) -> ObjectInfo:
        with self._s3(key) as s3:
            found = s3.stat_object(self.bucket, key)
        return ObjectInfo(found.size or 0, found.etag or "")

    def listing(self, prefix: str) -> dict[str, ObjectInfo]:
        with self._s3(prefix) as s3:
            return {
                found.object_name: ObjectInfo(found.size or 0, found.etag or "")
                for found in s3.list_objects(self.bucket, prefix, recursive=True)
                if found.object_name and not found.is_dir
            }

    def delete(self, key: str) -> None:
        with self._s3(key) as s3:
            s3.remove_object(self.bucket, key)

    @contextmanager
    def _s3(self, key: str) -> Iterator[Minio]:
        """No fault of the server, a refused password included, is the fault of a video."""
        try:
            yield _client(self.settings)
        except (MinioException, urllib3.exceptions.HTTPError) as error:
            if isinstance(error, S3Error) and error.code == "NoSuchKey":
                raise KeyError(key) from None
            cause = error.code if isinstance(error, S3Error) else error
            raise OutageError(f"S3 at {self.settings.endpoint} failed: {cause}") from error
