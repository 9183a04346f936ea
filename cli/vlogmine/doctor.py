"""Checks that this machine can mine, and says what to do where it cannot."""

import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil

from vlogmine.stack.addresses import running_addresses
from vlogmine.workers import jobs
from vlogmine.workers.machine import WORKER_BYTES
from vlogmine.workspace.locating import settings_of, with_addresses
from vlogmine_catalog.index import Index
from vlogmine_core.cores import cores
from vlogmine_core.errors import SetupError, VlogmineError
from vlogmine_core.kafka.clients import Cluster, log
from vlogmine_core.kafka.topics import TOPICS
from vlogmine_core.settings import Settings
from vlogmine_core.storage.workspace import Workspace
from vlogmine_core.workers import Report, Workers
from vlogmine_crawler.discovery.queries import search_queries
from vlogmine_crawler.discovery.reading import connected, contained, without_key
from vlogmine_crawler.state.tables import State

GIGABYTE = 10**9
FIRST_USE_BYTES = 3 * GIGABYTE
DECODERS = ("h264", "hevc", "vp9", "libdav1d")


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str


def examine(workspace: Workspace, flags: dict[str, object]) -> list[Check]:
    try:
        settings = with_addresses(
            workspace, settings_of(workspace, flags), running_addresses(workspace)
        )
    except SetupError as error:
        return [Check("settings", False, str(error))]
    checks: dict[str, Callable[[], str]] = {
        "settings": lambda: "valid",
        "workspace": lambda: _room(workspace.root, GIGABYTE),
        "machine": _machine,
        "video": lambda: _in_worker(_codecs, settings),
        "models": lambda: _models(settings),
    }
    if settings.kafka.servers:
        checks["kafka"] = lambda: _kafka(settings)
    if settings.store.kind == "s3" and settings.store.endpoint:
        checks["s3"] = lambda: _s3(workspace, settings)
    if settings.catalog.database_url.get_secret_value():
        checks["database"] = lambda: _database(workspace, settings)
    if settings.grpc.remote:
        checks["classifier"] = lambda: _classifier(settings)
    if settings.crawler.queries_file:
        checks["queries"] = lambda: f"{len(search_queries(settings))} search queries"
    for name in settings.crawler.sources:
        checks[f"source {name}"] = partial(_source, name, workspace, settings)
    return [_check(name, check) for name, check in checks.items()]


def _check(name: str, check: Callable[[], str]) -> Check:
    try:
        return Check(name, True, check())
    except (VlogmineError, OSError) as error:
        return Check(name, False, str(error))


def _room(folder: Path, needed: int) -> str:
    folder = folder.absolute()
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise SetupError(f"{nearest} is not a folder that can be written")
    free = shutil.disk_usage(nearest).free
    if free < needed:
        raise SetupError(f"{folder} has under {needed / GIGABYTE:.0f} GB free")
    return f"{folder}, {free / GIGABYTE:.0f} GB free"


def _machine() -> str:
    free = psutil.virtual_memory().available
    if free < WORKER_BYTES:
        raise SetupError(f"a worker needs {WORKER_BYTES / GIGABYTE:.1f} GB of free memory")
    return f"{cores()} cores, {free / GIGABYTE:.0f} GB of memory free"


def _kafka(settings: Settings) -> str:
    log.disabled = True  # the check's own line names the fault
    made = Cluster(settings.kafka).partitions(TOPICS[0].name)
    return f"{settings.kafka.servers}, topics {'made' if made else 'not made yet'}"


def _s3(workspace: Workspace, settings: Settings) -> str:
    store = workspace.open_store(settings.store)
    store.put("ready", b"ready")
    return f"{settings.store.endpoint}, bucket {settings.store.bucket} can be written"


def _database(workspace: Workspace, settings: Settings) -> str:
    with closing(Index(settings.catalog, workspace.database)) as index:
        return f"reached, index {'made' if index.is_current() else 'not made yet'}"


def _classifier(settings: Settings) -> str:
    from vlogmine_core.client import RemoteModels

    with closing(RemoteModels(settings.grpc)) as models:
        return f"{settings.grpc.remote}, on {models.device} ({models.encoder_variant})"


def _source(name: str, workspace: Workspace, settings: Settings) -> str:
    own = settings.crawler.sources[name]
    with tempfile.TemporaryDirectory() as scratch:
        # The crawl's own limits and quotas count where it has begun; else nothing is left behind.
        file = workspace.crawler_database
        state = State(settings, file if file.exists() else Path(scratch, file.name))
        try:
            with closing(state), connected(own, settings, state) as source:
                return without_key(contained(source.check), own)
        except VlogmineError as error:
            raise SetupError(without_key(error, own)) from None


def _in_worker(job: Callable[[Settings, Report], str], settings: Settings) -> str:
    with Workers(1) as workers:
        [(_, outcome)] = workers.run(job, [settings], settings.limits.stall_seconds)
    if isinstance(outcome, VlogmineError):
        raise outcome
    return outcome


def _codecs(_: Settings, __: Report) -> str:
    import av

    if missing := {*DECODERS, "libx264"} - av.codecs_available:
        raise SetupError(f"PyAV lacks {', '.join(sorted(missing))}; install its official wheel")
    return f"PyAV {av.__version__} reads H.264, HEVC, VP9 and AV1"


def _models(settings: Settings) -> str:
    from vlogmine_classifier.loading import is_prepared

    if not is_prepared(settings.classifier):
        room = _room(settings.classifier.cache_dir, FIRST_USE_BYTES)
        return f"not built yet; the first `mine` downloads 1.5 GB and builds them in {room}"
    return _in_worker(jobs.check_models, settings)
