"""Where a workspace's own servers listen, and whether they are running."""

import fcntl
import json
import random
import secrets
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from vlogmine_core.errors import SetupError
from vlogmine_core.storage.workspace import Workspace

LOOPBACK = "127.0.0.1"
# Below the ports of outgoing connections, one of which could take a restarting server's port.
PORTS = range(20_000, 32_000)
S3_USER = "vlogmine"


def running_addresses(workspace: Workspace) -> dict[str, Any]:
    """Empty unless servers run. The file alone proves nothing: it outlives a kill."""
    try:
        with (workspace.stack / "lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        with suppress(FileNotFoundError):
            return dict(json.loads((workspace.stack / "addresses.json").read_text()))
    except OSError:
        pass
    return {}


def publish(workspace: Workspace, addresses: dict[str, Any]) -> None:
    workspace.write(workspace.stack / "addresses.json", json.dumps(addresses))


@contextmanager
def owning_stack(workspace: Workspace) -> Iterator[None]:
    workspace.stack.mkdir(mode=0o700, exist_ok=True)  # it holds the S3 secret
    with (workspace.stack / "lock").open("w") as lock:
        for attempts_left in reversed(range(20)):  # `running_addresses` holds it for a moment
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if not attempts_left:
                    raise SetupError(f"servers already run for {workspace.root}") from None
                time.sleep(0.1)
        publish(workspace, {})
        yield


def s3_secret(workspace: Workspace) -> str:
    path = workspace.stack / "s3-secret"
    if not path.exists():
        workspace.write(path, secrets.token_hex(20))
    return path.read_text()


def choose_ports(
    workspace: Workspace, names: Sequence[str], preferred: dict[str, int] | None = None
) -> dict[str, int]:
    """Free ports, the same as last time where they can be."""
    path = workspace.stack / "ports.json"
    ports: dict[str, int] = json.loads(path.read_text()) if path.exists() else {}
    ports |= preferred or {}
    for name in names:
        others = {port for other, port in ports.items() if other != name}
        while name not in ports or ports[name] in others or not _is_free(ports[name]):
            ports[name] = random.SystemRandom().choice(PORTS)
    workspace.write(path, json.dumps(ports))
    return {name: ports[name] for name in names}


def _is_free(port: int) -> bool:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        return False
    return True
