"""The soak itself, inside its namespaces."""

import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from benchmarks.soak.audit import audit, drain
from benchmarks.soak.deployment import Deployment, SoakError, deployed
from benchmarks.soak.faults import Faults
from benchmarks.soak.isolation import Disk, Network
from benchmarks.soak.leaks import Watch
from benchmarks.soak.supply import LESSONS, Supply
from vlogmine_core.errors import SetupError
from vlogmine_core.kafka.clients import log
from vlogmine_core.storage import keys

VIDEO_SECONDS = 6  # between two videos
SAMPLE_SECONDS = 3
WARM_UP_VIDEOS = len(LESSONS) + 6


def soak(folder: Path, minutes: float, seed: int) -> list[str]:
    network, disk, supply = Network(), Disk(folder / "disk"), Supply(folder, seed)
    try:
        with deployed(folder, disk, network, supply) as system:
            _warm_up(system, supply)
            faults, watch = Faults(system, supply, network, disk, seed), Watch(system)
            try:
                with _every(SAMPLE_SECONDS, watch.sample):
                    with _every(VIDEO_SECONDS, supply.offer):
                        _disturb(system, faults, minutes)
                    ended = time.monotonic()
                    drain(system, supply.offers)
            finally:
                watch.save(folder / "samples.csv")
            print(f"\nall had ended {time.monotonic() - ended:.0f} s after the last video came")
            print(", ".join(f"{name}: {count}" for name, count in sorted(faults.done.items())))
            complaints = list(audit(system, supply.offers, faults))
            print(f"the disk holds {disk.used_bytes() / 1e6:.0f} MB\n")
            return complaints + watch.judge()
    finally:
        if (logs := disk.root / "workspace/stack/logs").exists():
            shutil.copytree(logs, folder / "logs")


def _warm_up(system: Deployment, supply: Supply) -> None:
    """Starts the workers, and mines the videos that will be annotated."""
    for _ in range(WARM_UP_VIDEOS):
        supply.offer()
    store = system.store()
    system.wait_for("the first videos", lambda: len(store.keys(keys.MANIFESTS)) == WARM_UP_VIDEOS)


def _disturb(system: Deployment, faults: Faults, minutes: float) -> None:
    """Spreads the faults evenly. Where they take longer than that, so does the run."""
    steps, began = faults.plan(minutes), time.monotonic()
    for number, step in enumerate(steps):
        time.sleep(max(0, began + 60 * minutes * number / len(steps) - time.monotonic()))
        did = step()
        print(f"{time.strftime('%X')} {(time.monotonic() - began) / 60:5.1f} min  {did}")
    system.wait_for("the servers", system.servers_answer)
    time.sleep(max(2 * VIDEO_SECONDS, began + 60 * minutes - time.monotonic()))


@contextmanager
def _every(seconds: float, call: Callable[[], None]) -> Iterator[None]:
    stop = threading.Event()

    def repeat() -> None:
        while not stop.wait(seconds):
            call()

    with ThreadPoolExecutor(1) as thread:
        repeating = thread.submit(repeat)
        try:
            yield
        finally:
            stop.set()
    repeating.result()


def main() -> int:
    log.disabled = True  # the soak's own clients would tell of every outage
    try:
        complaints = soak(Path(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3]))
    except (SoakError, SetupError, KeyboardInterrupt) as error:
        complaints = [str(error) or "interrupted"]
    print("\n".join(f"FAILED: {complaint}" for complaint in complaints) or "\nPassed.")
    return int(bool(complaints))


if __name__ == "__main__":
    sys.exit(main())
