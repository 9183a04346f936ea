"""Where the pages are served. It loads no web framework, so `up` can ask it first."""

import socket

from vlogmine_core.errors import SetupError
from vlogmine_core.settings import UiSettings
from vlogmine_core.wire import is_loopback

EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def require_token(settings: UiSettings) -> None:
    if not (is_loopback(settings.host) or settings.token.get_secret_value().strip()):
        raise SetupError(
            f"ui.host is {settings.host}, which is not loopback: set ui.token (VLOGMINE_UI__TOKEN)"
        )


def listen(settings: UiSettings, or_any_port: bool = False) -> socket.socket:
    require_token(settings)
    host = settings.host.strip("[]")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, settings.port), family=family)
    except OSError as error:
        if or_any_port:
            return listen(settings.model_copy(update={"port": 0}))
        cause = (error.strerror or "").partition(" (while")[0]
        raise SetupError(f"cannot listen on {host}, port {settings.port}: {cause}") from error


def address(host: str, port: int) -> str:
    """For a browser on this machine."""
    host = EVERY_ADDRESS.get(host.strip("[]"), host.strip("[]"))
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
