"""Keeps remote content from leading the crawler into the private network, or to YouTube while off.

The check is an audit hook on `socket.connect`. It sees the address that is really used, whichever
library connects, so neither a redirect nor a name that changes its address gets past it.
"""

import ipaddress
import socket
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from vlogmine_core.errors import InputError
from vlogmine_core.settings import Settings
from vlogmine_crawler.sources import youtube_links

NAT64 = ipaddress.ip_network("64:ff9b::/96")


class RefusedError(InputError):
    """An address that remote content may not lead to."""


class Guard:
    def __init__(self, named_hosts: Iterable[str], settings: Settings) -> None:
        self._allows_youtube = youtube_links.is_on(settings)
        self._named = {_spelling(host) for host in named_hosts}
        self._host = ""  # every client looks a host up just before it connects
        self.refusal: RefusedError | None = None  # for callers whose library swallows errors

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.getaddrinfo":
            host = arguments[0]
            self._host = _spelling(host.decode() if isinstance(host, bytes) else host or "")
            if not self._allows_youtube and youtube_links.is_youtube_host(self._host):
                self._refuse(youtube_links.OFF)
        elif event == "socket.connect":
            is_ip = arguments[0].family in (socket.AF_INET, socket.AF_INET6)
            self.check(self._host, arguments[1][0] if is_ip else "")
        elif event == "subprocess.Popen" and Path(arguments[0]).stem != "deno":
            # yt-dlp would hand some URLs to ffmpeg, whose connections cannot be seen from here.
            # Deno runs YouTube's player code, with no access to the network.
            raise PermissionError(f"{arguments[0]} is not run on remote content")

    def check(self, host: str, address: str) -> None:
        if _spelling(host) not in self._named and not is_public(address):
            self._refuse(f"it leads to the private address {host or address}")

    def _refuse(self, cause: str) -> None:
        self.refusal = RefusedError(cause)
        raise self.refusal


_active: ContextVar[Guard | None] = ContextVar("guard", default=None)


@contextmanager
def guarded(guard: Guard | None) -> Iterator[None]:
    """For this thread. None lifts the guard, for a call to the operator's own database."""
    _install()
    token = _active.set(guard)
    try:
        yield
    finally:
        _active.reset(token)


def is_public(address: str) -> bool:
    try:
        ip = ipaddress.ip_address(address)
    except ValueError:
        return False
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(ip.packed[-4:]) if ip in NAT64 else None
        if inner := ip.ipv4_mapped or ip.sixtofour or translated:
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


def proxy_remark(url: str) -> str:
    """For the error of a failed connection; empty unless the environment names a proxy for it."""
    parts = urlsplit(url)
    if not getproxies().keys() & {parts.scheme, "all"} or proxy_bypass(parts.hostname or ""):
        return ""
    return (
        "; the environment names a proxy, but the crawler connects only directly, "
        "since a proxy would hide private addresses from it"
    )


def _spelling(host: str) -> str:
    try:
        return host.lower().encode("idna").decode()
    except UnicodeError:
        return host


@cache
def _install() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if guard := _active.get():
            guard.hear(event, arguments)

    sys.addaudithook(hook)
