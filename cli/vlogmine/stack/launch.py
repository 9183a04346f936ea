"""Decides which programs a workspace needs, and starts them."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import httpx

from vlogmine.stack import prometheus, servers
from vlogmine.stack.addresses import LOOPBACK, choose_ports, owning_stack, publish
from vlogmine.stack.supervision import Program, Supervisor, kill_leftovers, supervised
from vlogmine.workers.machine import has_trainer, prepare_models
from vlogmine.workspace.locating import needs_own_s3, with_addresses
from vlogmine_catalog.web.listening import address, require_token
from vlogmine_core.errors import SetupError
from vlogmine_core.settings import GrpcSettings, Settings, UiSettings
from vlogmine_core.storage.workspace import Workspace
from vlogmine_core.workers import Workers

STOP_SECONDS = 20


@dataclass(frozen=True)
class Stack:
    addresses: dict[str, Any]
    supervisor: Supervisor


@contextmanager
def whole_stack(
    workspace: Workspace, settings: Settings, segmenters: int, note: Callable[[str], None]
) -> Iterator[Stack]:
    for folder in settings.crawler.watch:
        if not folder.is_dir():
            raise SetupError(f"{folder} is not a folder, so it cannot be watched")
    require_token(settings.ui)
    workspace.create(settings.store)
    with owning_stack(workspace):
        kill_leftovers(workspace.stack)
        if not settings.grpc.remote:
            with Workers(1) as builder:
                prepare_models(settings, builder, note)
        note("Starting the servers and services. The first start downloads the servers.")
        addresses: dict[str, Any] = {"kafka": settings.kafka.servers}
        programs = []
        if not settings.kafka.servers:
            ports = choose_ports(workspace, servers.KAFKA_PORTS)
            addresses["kafka"] = f"{LOOPBACK}:{ports['kafka']}"
            programs.append(servers.kafka(workspace.stack / "kafka", ports, _cache(settings)))
        if needs_own_s3(settings):
            programs.append(_s3(workspace, settings, addresses))

        port = _port(workspace, "grpc", settings.grpc)
        ui_port = _port(workspace, "pages", settings.ui)
        addresses["ui"] = address(settings.ui.host, ui_port)
        addresses["grpc"] = settings.grpc.remote or f"{settings.grpc.host}:{port}"
        environment = {
            "VLOGMINE_GRPC__PORT": str(port),
            "VLOGMINE_UI__PORT": str(ui_port),
            "VLOGMINE_CLASSIFIER__DEVICE": settings.classifier.device,
            "VLOGMINE_CRAWLER__WATCH": json.dumps([str(f) for f in settings.crawler.watch]),
        }
        more_segmenters = (f"segmenter-{number}" for number in range(2, segmenters + 1))
        names = ["crawler", "segmenter", *more_segmenters, "classifier", "catalog", "ui"]
        if has_trainer():
            names.append("trainer")
        else:
            note("PyTorch is not installed, so the trainer does not run.")
        ports = choose_ports(workspace, names)
        programs += [service_program(workspace, name, ports[name]) for name in names]
        addresses["metrics"] = [_metrics_url(ports[name]) for name in names]
        programs += prometheus.programs(workspace, settings.metrics, ports, addresses)
        with _started(workspace, settings, programs, addresses, environment) as stack:
            yield stack


@contextmanager
def s3_alone(workspace: Workspace, settings: Settings) -> Iterator[Settings]:
    """For a command that needs the workspace's own S3 server while `up` is not running."""
    with owning_stack(workspace):
        kill_leftovers(workspace.stack)
        addresses: dict[str, Any] = {}
        with _started(workspace, settings, [_s3(workspace, settings, addresses)], addresses, {}):
            yield with_addresses(workspace, settings, addresses)


@contextmanager
def _started(
    workspace: Workspace,
    settings: Settings,
    programs: list[Program],
    addresses: dict[str, Any],
    environment: dict[str, str],
) -> Iterator[Stack]:
    publish(workspace, addresses)
    stop_seconds = STOP_SECONDS + settings.kafka.drain_seconds
    with supervised(workspace.stack, programs, environment, stop_seconds) as supervisor:
        supervisor.wait_until_ready()
        publish(workspace, {**addresses, "ready": True})
        yield Stack(addresses, supervisor)


def _port(workspace: Workspace, name: str, settings: GrpcSettings | UiSettings) -> int:
    """The one that was set, else the usual one if it is free, else any."""
    if settings.port and "port" in settings.model_fields_set:
        return settings.port
    return choose_ports(workspace, [name], {name: settings.port} if settings.port else None)[name]


def _cache(settings: Settings) -> Path:
    return settings.classifier.cache_dir


def _s3(workspace: Workspace, settings: Settings, addresses: dict[str, Any]) -> Program:
    ports = choose_ports(workspace, servers.S3_PORTS)
    addresses["s3"] = f"http://{LOOPBACK}:{ports['s3.port']}"
    store = with_addresses(workspace, settings, addresses).store
    return servers.s3(workspace.stack / "s3", ports, _cache(settings), store)


def service_program(workspace: Workspace, name: str, port: int) -> Program:
    """`name` is the service's, or for a further copy such as `segmenter-2`."""
    command = [sys.executable, "-P", "-m", "vlogmine", "serve", name.partition("-")[0]]
    command += ["--workspace", str(workspace.root), "--metrics-port", str(port)]
    return Program(name, command, partial(is_ready, _metrics_url(port)), Path.cwd())


def _metrics_url(port: int) -> str:
    return f"http://{LOOPBACK}:{port}/metrics"


def is_ready(metrics_url: str) -> bool:
    try:
        url = metrics_url.removesuffix("/metrics") + "/ready"
        return httpx.get(url, trust_env=False, verify=False).is_success  # no TLS, so load no CAs
    except httpx.TransportError:
        return False
