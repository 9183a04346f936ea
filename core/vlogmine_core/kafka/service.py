"""The life of a service process: logs, metrics, its stages, and a clean stop."""

import logging
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from google.protobuf.message import Message

from vlogmine_core.cores import cores
from vlogmine_core.errors import InputError, SetupError
from vlogmine_core.events_pb2 import ClipsFiltered, ClipsSegmented, VideoFetched
from vlogmine_core.kafka.backlog import backlog
from vlogmine_core.kafka.clients import Cluster
from vlogmine_core.kafka.handling import Stage, StoppedError, patiently
from vlogmine_core.kafka.repeats import Repeats
from vlogmine_core.kafka.runner import Runner
from vlogmine_core.monitoring import logs, metrics, readings
from vlogmine_core.scratch import Scratch
from vlogmine_core.settings import Settings
from vlogmine_core.storage.erasures import unless_erased
from vlogmine_core.storage.ledger import resume
from vlogmine_core.storage.store import Store
from vlogmine_core.workers import Item, Report, Result, Workers

log = logging.getLogger("vlogmine.service")
Task = Callable[[threading.Event], None]  # runs until the event is set


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.stop = threading.Event()

    @cached_property
    def cluster(self) -> Cluster:
        return Cluster(self.settings.kafka)

    def run(
        self, stages: Sequence[Stage], tasks: Sequence[Task] = (), reports_backlog: bool = False
    ) -> None:
        """Until a signal. A thread that fails stops the whole service, to be started afresh."""
        if stages:
            patiently(self.cluster.create_topics, "start", self.stop)
        runners = [
            Runner(stage, self.settings.kafka, self.stop, copy)
            for stage in stages
            for copy in range(stage.copies)
        ]
        for stage in stages:
            metrics.watch_stage(stage.name, partial(self.cluster.lag, stage.topic))
        if reports_backlog:
            readings.report(partial(backlog, self.cluster))
        metrics.set_joined("start", True)
        faults: list[BaseException] = []

        def guarded(call: Callable[..., None], *arguments: threading.Event) -> None:
            try:
                with suppress(StoppedError):
                    call(*arguments)
            except BaseException as error:
                log.exception("a thread failed")
                faults.append(error)
            self.stop.set()

        calls = [(runner.run,) for runner in runners] + [(task, self.stop) for task in tasks]
        threads = [threading.Thread(target=guarded, args=call, daemon=True) for call in calls]
        for thread in threads:
            thread.start()
        self.stop.wait()
        # Bounded, since leaving the group waits for brokers that may be gone.
        for thread in threads:
            thread.join(self.settings.kafka.drain_seconds + 5)
        if faults:
            raise SystemExit(1)


def copies_for_half_the_work(settings: Settings) -> int:
    """As segmenting and filtering each are. One more keeps the other stage from waiting."""
    return min(cores() // 2 + 1, settings.kafka.partitions)


def unless_finished(stage: Stage, store: Store, settings: Settings) -> Stage:
    """A copy, or a repeated event, goes straight to the stage that its video still needs."""

    def run(event: VideoFetched | ClipsSegmented | ClipsFiltered) -> Sequence[Message]:
        with unless_erased(event.video, store):
            needed = resume(event.video, store, settings.recipe)
            if isinstance(needed, VideoFetched):
                event.video.CopyFrom(needed.video)
                return stage.run(event)
            return stage.run(needed) if isinstance(needed, stage.consumes) else [needed]

    return replace(stage, run=run)


def in_worker(
    job: Callable[[Item, Report], Result], load: Callable[[], None], settings: Settings
) -> Callable[[Item], Result]:
    """The job as a function that runs it in a process that can be killed, and raises its failure.

    The worker calls `load` at once, so that the first event does not wait for imports.
    """
    workers, stall_seconds = Workers(1), settings.limits.stall_seconds
    with suppress(SetupError, OSError):  # the first event meets the same fault, and reports it
        list(workers.run(_call, [load], stall_seconds))

    def run(item: Item) -> Result:
        [(_, outcome)] = workers.run(job, [item], stall_seconds)
        if isinstance(outcome, InputError):
            raise outcome
        return outcome

    return run


def _call(function: Callable[[], None], _: Report) -> None:
    function()


@contextmanager
def running(name: str, settings: Settings) -> Iterator[Service]:
    logs.log_as_json(name)
    logging.root.handlers[0].addFilter(Repeats())
    service = Service(settings)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: service.stop.set())
    metrics.set_joined("start", False)
    metrics.RUNNING.labels(name).set(1)
    log.info("metrics at %s", metrics.serve(settings.metrics))
    with suppress(StoppedError), closing(patiently(_scratch, "start", service.stop)) as scratch:
        tempfile.tempdir = scratch.path  # so that the next start clears what a kill leaves
        metrics.watch_disk("scratch", Path(scratch.path))
        yield service
    log.info("stopped")


def _scratch() -> Scratch:
    try:
        return Scratch()
    except OSError as error:
        raise SetupError(f"cannot make a temporary folder: {error}") from error
