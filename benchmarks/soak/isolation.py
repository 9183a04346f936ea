"""The soak's own network and disk. Both exist only in its namespaces, and end with them."""

import errno
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import psutil

from vlogmine.stack.addresses import LOOPBACK
from vlogmine_core.errors import SetupError

TOOLS = ("unshare", "nsenter", "ip", "mount", "setpriv")
# With its own process ids, no kill can stray and nothing outlives the run.
UNSHARE = (
    "unshare",
    "--map-root-user",
    "--net",
    "--mount",
    "--pid",
    "--mount-proc",
    "--kill-child",
)
REAPER = ("sh", "-c", '"$@"; exit $?', "reaper")  # process 1 must wait for the orphans of kills
NEAR, FAR = "192.0.2.1", "192.0.2.2"
DISK_BYTES = 4 * 2**30  # a limit: only what is written takes memory


def isolated(command: Sequence[str]) -> list[str]:
    if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
        raise SetupError(f"it needs Linux with {', '.join(missing)} on PATH")
    trial = subprocess.run([*UNSHARE, "true"], capture_output=True, text=True)
    if trial.returncode:
        raise SetupError(f"this machine refuses namespaces: {trial.stderr.strip()}")
    return ["setpriv", "--pdeathsig", "KILL", *UNSHARE, *REAPER, *command]


def require_isolation() -> None:
    if tuple(psutil.Process(1).cmdline()[: len(REAPER)]) != REAPER:
        raise SetupError("not in the soak's own namespaces; run `python -m benchmarks.soak`")


class Network:
    """A second host, at the far end of a virtual cable from the one that runs `up`."""

    def __init__(self) -> None:
        require_isolation()
        holder = ["unshare", "--net", "sh", "-c", "echo; exec sleep infinity"]
        self._holder = subprocess.Popen(holder, stdout=subprocess.PIPE)
        if not (self._holder.stdout and self._holder.stdout.readline()):
            raise SetupError("this machine refuses a second network namespace")
        self.far = ["nsenter", "--net", "--target", str(self._holder.pid)]
        _ip([], "link set dev lo up")
        _ip([], f"link add name cable type veth peer name cable netns {self._holder.pid}")
        for side, address in (([], NEAR), (self.far, FAR)):
            _ip(side, f"address add {address}/30 dev cable")
            _ip(side, "link set dev cable up")
            # `up` listens on loopback alone, so that address has to cross the cable.
            allow = "echo 1 > /proc/sys/net/ipv4/conf/cable/route_localnet"
            subprocess.run([*side, "sh", "-c", allow], check=True)
        _ip(self.far, f"route add {LOOPBACK} via {NEAR} src {FAR}")

    @contextmanager
    def partitioned(self, port: int) -> Iterator[None]:
        """Drops one server's packets both ways, and closes no connection. Others stay in reach."""
        rules: list[tuple[list[str], str]] = [
            ([], f"to {FAR} sport {port}"),
            (self.far, f"dport {port}"),
        ]
        for side, rule in rules:
            _ip(side, f"rule add {rule} blackhole")
        try:
            yield
        finally:
            for side, rule in rules:
                _ip(side, f"rule delete {rule} blackhole")


class Disk:
    def __init__(self, root: Path) -> None:
        require_isolation()
        self.root = root
        root.mkdir()
        _mount("-t", "tmpfs", "-o", f"size={DISK_BYTES}", "soak", root)

    def used_bytes(self) -> int:
        return shutil.disk_usage(self.root).used

    def stay_full(self, seconds: float) -> None:
        """Shrinks the disk, so that filling it takes little memory, and takes all that is freed."""
        _mount("-o", f"remount,size={self.used_bytes() + 2**24}", self.root)
        path, end = self.root / "ballast", time.monotonic() + seconds
        try:
            with path.open("wb", buffering=0) as ballast:
                while time.monotonic() < end:
                    try:
                        ballast.write(bytes(2**20))
                    except OSError as error:
                        if error.errno != errno.ENOSPC:
                            raise
                        time.sleep(0.05)
        finally:
            _mount("-o", f"remount,size={DISK_BYTES}", self.root)
            path.unlink()


def _ip(side: Sequence[str], words: str) -> None:
    subprocess.run([*side, "ip", *words.split()], check=True)


def _mount(*arguments: str | Path) -> None:
    subprocess.run(["mount", "--no-mtab", *arguments], check=True)
