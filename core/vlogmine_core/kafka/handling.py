"""Decides what becomes of one event: outputs, a retry, a dead letter, or a wait."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from google.protobuf.message import Message

from vlogmine_core.errors import InputError, PassingError, SetupError
from vlogmine_core.events_pb2 import DeadLetter
from vlogmine_core.kafka.clients import Letter, Sender, letter_of
from vlogmine_core.kafka.topics import Topic, VideoEvent, parse, topic_of
from vlogmine_core.monitoring import metrics
from vlogmine_core.settings.servers import KafkaSettings
from vlogmine_core.storage.erasures import ErasedError
from vlogmine_core.workers import attempt

MAX_PAUSE_SECONDS = 4.0
_paused: dict[str, set[int]] = {}
log = logging.getLogger("vlogmine.stage")
T = TypeVar("T")


@dataclass(frozen=True)
class Stage:
    """`run` raises a SetupError to wait, a PassingError to retry and an InputError to give up."""

    name: str
    consumes: type[Message]
    run: Callable[[Any], Sequence[Message]]
    copies: int = 1  # in this process, each with partitions of its own

    @property
    def topic(self) -> Topic:
        return topic_of(self.consumes)


@dataclass(frozen=True)
class Delivery:
    place: str
    key: bytes
    payload: bytes
    retries: int  # after passing faults


class StoppedError(Exception):
    """The service was told to stop while it waited."""


def patiently(call: Callable[[], T], name: str, stop: threading.Event, **context: str) -> T:
    """Waits out an outage, however long it lasts."""
    pause = 0.25
    try:
        while True:
            try:
                return call()
            except SetupError as error:
                _show_pause(name, True)
                log.warning("paused: %s", error, extra={"stage": name, **context})
            if stop.wait(pause):
                raise StoppedError
            pause = min(2 * pause, MAX_PAUSE_SECONDS)
    finally:
        _show_pause(name, False)


def _show_pause(name: str, is_paused: bool) -> None:
    """A stage is paused while any of its copies is."""
    threads = _paused.setdefault(name, set())
    (threads.add if is_paused else threads.discard)(threading.get_ident())
    metrics.PAUSED.labels(name).set(bool(threads))


class Handler:
    def __init__(self, stage: Stage, settings: KafkaSettings, stop: threading.Event) -> None:
        self._stage = stage
        self._settings = settings
        self._stop = stop
        self._sender = Sender(settings)

    def handle(self, delivery: Delivery, deaths: int) -> None:
        """Returns once all that follows from the event is confirmed, and only then.

        `deaths` counts the services that died while they held it.
        """
        name, context = self._stage.name, {"video_id": ""}
        try:
            event = parse(self._stage.topic, delivery.payload)
            if isinstance(event, VideoEvent):
                context["video_id"] = event.video.id
            if deaths >= self._settings.max_deliveries:
                raise InputError(f"the service died {deaths} times while working on it")
            log.info("started", extra={"stage": name, **context})
            outputs = patiently(lambda: self._run(event), name, self._stop, **context)
            self._send([letter_of(output) for output in outputs])
            metrics.count_outputs(name, outputs)
            outcome, cause = "done", ""
        except ErasedError:
            outcome, cause = "forgotten", ""
        except InputError as error:
            cause = str(error)
            waits = self._settings.retry_seconds[delivery.retries :]
            if isinstance(error, PassingError) and waits:
                outcome, letter = "retried", self._retry(delivery, waits[0])
            else:
                outcome, letter = "failed", self._dead_letter(delivery, cause)
            self._send([letter])
        metrics.ITEMS.labels(name, outcome).inc()
        level = logging.WARNING if cause else logging.INFO
        log.log(
            level, f"{outcome}: {cause}" if cause else outcome, extra={"stage": name, **context}
        )

    def _run(self, event: Message) -> Sequence[Message]:
        started = time.monotonic()
        outcome = attempt(lambda item, _: self._stage.run(item), event, lambda _: None)
        if isinstance(outcome, InputError) and isinstance(event, DeadLetter):
            # Giving up would only put it back on the topic that it came from, for ever.
            raise SetupError(f"cannot record a dead letter: {outcome}")
        if isinstance(outcome, Exception):
            raise outcome
        metrics.STAGE_SECONDS.labels(self._stage.name).observe(time.monotonic() - started)
        return outcome

    def _send(self, letters: list[Letter]) -> None:
        patiently(lambda: self._sender.send(letters), self._stage.name, self._stop)

    def _retry(self, delivery: Delivery, wait_seconds: float) -> Letter:
        """On a topic of its own, so that the wait holds up no other event."""
        headers = (
            ("retries", b"%d" % (delivery.retries + 1)),
            ("due_ms", b"%d" % (1000 * (time.time() + wait_seconds))),
        )
        return Letter(self._stage.topic.retry_name, delivery.key, delivery.payload, headers)

    def _dead_letter(self, delivery: Delivery, cause: str) -> Letter:
        return letter_of(
            DeadLetter(
                topic=self._stage.topic.name,
                place=delivery.place,
                cause=cause,
                key=delivery.key,
                payload=delivery.payload,
            )
        )
