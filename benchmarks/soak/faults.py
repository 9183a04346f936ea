"""The faults. Each is aimed at a moment when its victim has work."""

import os
import random
import signal
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from benchmarks.soak.deployment import SERVERS, SURVIVORS, Deployment
from benchmarks.soak.isolation import Disk, Network
from benchmarks.soak.supply import Supply
from vlogmine_core.client import Client
from vlogmine_core.errors import SetupError

VICTIMS = (*SURVIVORS, "trainer", *SERVERS)
ROUND_MINUTES = 10  # a round has each fault once
AIM_SECONDS = 12
PARTITION_SECONDS = (30, 75)  # past the session's end, and at times past every request's timeout
FULL_SECONDS = (25, 70)  # SeaweedFS looks at its free space once a minute


class Faults:
    def __init__(
        self, system: Deployment, supply: Supply, network: Network, disk: Disk, seed: int
    ) -> None:
        self._system, self._supply, self._network, self._disk = system, supply, network, disk
        self._random = random.Random(seed)
        self.done: Counter[str] = Counter()
        self.model, self.model_served_at = "", 0.0

    def plan(self, minutes: float) -> list[Callable[[], str]]:
        """Each step returns what it did."""
        steps: list[Callable[[], str]] = []
        for _ in range(max(1, round(minutes / ROUND_MINUTES))):
            # Drawn now, so that the seed alone decides them.
            draws = [self._random.random() for _ in VICTIMS]
            deck = [partial(self._kill, *pair) for pair in zip(VICTIMS, draws, strict=True)]
            deck.append(partial(self._partition, self._random.randint(*PARTITION_SECONDS)))
            deck.append(partial(self._fill_disk, self._random.randint(*FULL_SECONDS)))
            steps += self._random.sample(deck, len(deck))
        steps.insert(len(steps) // 2, self._publish_model)
        return steps

    def _kill(self, name: str, draw: float) -> str:
        victim = self._system.wait_for(f"{name} to run", partial(self._system.victim, name))
        if name != "trainer":  # which has work only in `_publish_model`
            self._aim(self._system.log("classifier" if name in SERVERS else name))
        # With its workers is how a container dies, and leaves nobody to clear up.
        with_workers = draw < 0.5
        with suppress(ProcessLookupError):
            (os.killpg if with_workers else os.kill)(victim.pid, signal.SIGKILL)
            self.done[f"kills of {name}"] += 1
        return f"killed {name}" + " and its workers" * (with_workers and name not in SERVERS)

    def _partition(self, seconds: int) -> str:
        system, log = self._system, self._system.survivor_logs / "segmenter.log"
        self._aim(log)
        with self._network.partitioned(int(system.kafka.rpartition(":")[2])):
            time.sleep(seconds)
            has_rejoined = _comes(log, b'"assigned')
        # A worker that had stayed in its group would have no cause to join it.
        system.wait_for("the segmenter that was cut off to rejoin", has_rejoined)
        self.done["partitions"] += 1
        return f"cut a segmenter off from the broker for {seconds} s, and it rejoined"

    def _fill_disk(self, seconds: int) -> str:
        self._aim(self._system.log("segmenter"))
        self._disk.stay_full(seconds)
        self.done["full disks"] += 1
        return f"kept the disk full for {seconds} s"

    def _publish_model(self) -> str:
        system = self._system
        answers = self._supply.write_answers(self._supply.inbox.parent / "answers.csv")
        system.wait_for("the servers", system.servers_answer)
        system.command("import", answers)

        def in_a_round() -> psutil.Process | None:
            trainer = system.victim("trainer")
            return trainer if trainer and trainer.children() else None

        system.wait_for("the trainer to begin", in_a_round, every=0.2).kill()
        self.done["kills of trainer"] += 1
        self.model = system.wait_for("both classifiers to serve a new model", self._new_model, 2)
        self.model_served_at = time.monotonic()
        return f"imported answers and killed the trainer in its round; version {self.model} serves"

    def _new_model(self) -> str | None:
        versions = set()
        for address in self._system.grpc:
            try:
                with Client(address) as client:
                    versions.add(client.list_models().models["scene"])
            except SetupError:
                return None
        version = versions.pop()
        return version if version.isdigit() and not versions else None

    def _aim(self, log: Path) -> None:
        has_started = _comes(log, b'"started"')
        self._supply.offer()
        deadline = time.monotonic() + AIM_SECONDS
        while not (is_hit := has_started()) and time.monotonic() < deadline:
            time.sleep(0.02)
        self.done["faults at the start of a job"] += is_hit


def _comes(log: Path, words: bytes) -> Callable[[], bool]:
    """Whether the words have been logged since this call."""
    start = log.stat().st_size

    def has_come() -> bool:
        with log.open("rb") as file:
            file.seek(start if log.stat().st_size >= start else 0)  # or it was rotated
            return words in file.read()

    return has_come
