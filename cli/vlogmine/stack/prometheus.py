"""The machine's own Prometheus, on loopback, with the alert rules of a cluster."""

import json
import shutil
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from vlogmine.stack.addresses import LOOPBACK, choose_ports
from vlogmine.stack.supervision import Program
from vlogmine_core.settings.servers import MetricsSettings
from vlogmine_core.storage.workspace import Workspace

RULES = "alerts.yml"
INTERVAL = "5s"


def programs(
    workspace: Workspace,
    settings: MetricsSettings,
    services: Mapping[str, int],
    addresses: dict[str, Any],
) -> list[Program]:
    """Empty unless it is installed and wanted. `services` gives each one's metrics port."""
    if not (settings.prometheus and (binary := shutil.which("prometheus"))):
        return []
    folder = workspace.stack / "prometheus"
    folder.mkdir(exist_ok=True)
    # Beside the configuration, since Prometheus would read a path's brackets as a pattern.
    workspace.write(folder / RULES, files(__package__).joinpath(RULES).read_text())
    workspace.write(folder / "prometheus.yml", json.dumps(_configuration(services, settings)))
    address = f"{LOOPBACK}:{choose_ports(workspace, ['prometheus'])['prometheus']}"
    addresses["prometheus"] = f"http://{address}"
    flags = {
        "config.file": "prometheus.yml",
        "web.listen-address": address,
        "web.external-url": addresses["prometheus"],
        "storage.tsdb.path": "data",
        "storage.tsdb.retention.time": "15d",
        "storage.tsdb.retention.size": "1GB",
    }
    command = [str(Path(binary).absolute()), *(f"--{name}={at}" for name, at in flags.items())]
    # Never waited for: a fault of the monitor must not keep videos from being mined.
    return [Program("prometheus", command, lambda: True, folder, stop_seconds=5)]


def _configuration(services: Mapping[str, int], settings: MetricsSettings) -> dict[str, Any]:
    targets: dict[str, list[str]] = {}
    for name, port in services.items():
        targets.setdefault(name.partition("-")[0], []).append(f"{LOOPBACK}:{port}")
    receiver = urlsplit(settings.alertmanager)
    manager = {"scheme": receiver.scheme, "static_configs": [{"targets": [receiver.netloc]}]}
    return {
        "global": {"scrape_interval": INTERVAL, "evaluation_interval": INTERVAL},
        "rule_files": [RULES],
        "alerting": {"alertmanagers": [manager] if settings.alertmanager else []},
        "scrape_configs": [
            {"job_name": job, "static_configs": [{"targets": copies}]}
            for job, copies in targets.items()
        ],
    }
