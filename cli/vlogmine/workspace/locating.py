"""A workspace's settings, with the addresses that they leave to `up` filled in."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import SecretStr

from vlogmine.stack.addresses import S3_USER, running_addresses, s3_secret
from vlogmine_core.errors import SetupError
from vlogmine_core.settings import Settings, load_settings
from vlogmine_core.storage.store import Store
from vlogmine_core.storage.workspace import Workspace


def settings_of(workspace: Workspace, flags: dict[str, Any] | None = None) -> Settings:
    settings = load_settings(workspace.root, flags)
    return settings.model_copy(update={"store": workspace.own_store(settings.store)})


def needs_own_s3(settings: Settings) -> bool:
    return settings.store.kind == "s3" and not settings.store.endpoint


def with_addresses(workspace: Workspace, settings: Settings, addresses: dict[str, Any]) -> Settings:
    """Fills in the addresses that the settings leave to `up`."""
    kafka, store = settings.kafka, settings.store
    if not kafka.servers and "kafka" in addresses:
        kafka = kafka.model_copy(update={"servers": addresses["kafka"]})
    if needs_own_s3(settings) and "s3" in addresses:
        secret = SecretStr(s3_secret(workspace))
        access = {"endpoint": addresses["s3"], "access_key": S3_USER, "secret_key": secret}
        store = store.model_copy(update={**access, "region": "us-east-1"})
    return settings.model_copy(update={"kafka": kafka, "store": store})


@contextmanager
def reached(workspace: Workspace, settings: Settings) -> Iterator[tuple[Settings, Store]]:
    """The workspace's store, whose own S3 server is started if need be. It makes no workspace."""
    settings = with_addresses(workspace, settings, running_addresses(workspace))
    if not needs_own_s3(settings):
        yield settings, workspace.open_store(settings.store)
    elif workspace.exists():
        from vlogmine.stack.launch import s3_alone

        with s3_alone(workspace, settings) as settings:
            yield settings, workspace.open_store(settings.store)
    else:
        yield settings, workspace.folder  # as empty as the store would be


def require_kafka(
    workspace: Workspace, flags: dict[str, Any] | None = None, or_grpc: bool = False
) -> Settings:
    """With `or_grpc`, serving the models alone will do."""
    own = settings_of(workspace, flags)
    settings = with_addresses(workspace, own, running_addresses(workspace))
    if not (settings.kafka.servers or (or_grpc and not settings.grpc.remote)):
        raise SetupError(
            f"no services run for {workspace.root}: start `vlogmine up`, or set kafka.servers"
        )
    workspace.create(own.store)
    return settings
