"""Feeds one stage from its topic, one event at a time. Offsets are committed here alone.

The order for each event:
1. Commit its own offset, with the number of times that it has been started. If the service dies,
   the next owner reads that number, so one event cannot kill services for ever.
2. Run the stage, which writes its objects, and confirm its outputs (see `handling`).
3. Commit the offset after it. A crash before this repeats the event, which changes nothing.
"""

import logging
import math
import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress

from confluent_kafka import Consumer, KafkaException, Message, TopicPartition

from vlogmine_core.kafka.clients import (
    TIMEOUT_SECONDS,
    Place,
    client_config,
    group_of,
    heartbeat_seconds,
)
from vlogmine_core.kafka.handling import Delivery, Handler, Stage, StoppedError
from vlogmine_core.monitoring import metrics
from vlogmine_core.settings.servers import KafkaSettings

POLL_SECONDS = 0.2
# A fetch returns as soon as there is an event. Only a partition that is new or resumed waits for
# the one under way, and shorter ones would keep an idle broker busy.
FETCH_WAIT_MS = 2000
log = logging.getLogger("vlogmine.kafka")
# Events that a service died with run one at a time, or a killer's bystanders would fail with it.
_suspect = threading.Lock()


class Runner:
    def __init__(
        self, stage: Stage, settings: KafkaSettings, stop: threading.Event, copy: int = 0
    ) -> None:
        self._stage = stage
        self._name = f"{stage.name}-{copy + 1}" if copy else stage.name
        self._settings = settings
        self._stop = stop
        self._handler = Handler(stage, settings, stop)
        self._busy_with: TopicPartition | None = None  # as it was before this runner started it
        self._due: dict[Place, float] = {}  # paused partitions, and when each goes on
        self._ahead: Message | None = None  # polled during a long job, and next to be taken
        self._unstarted: dict[Place, int] = {}  # the offset after the one that this runner finished
        self._last_finished: dict[Place, Delivery] = {}
        self._polled_at = 0.0
        session_seconds = min(settings.session_seconds, settings.poll_interval_seconds)
        self._consumer = Consumer(
            {
                **client_config(settings),
                "group.id": group_of(stage.topic, settings),
                # Members are served in the order of this name: each process's first, then more.
                "client.id": f"vlogmine-{copy:03}",
                "enable.auto.commit": False,
                "auto.offset.reset": "earliest",
                # Even for each topic; a sticky assignor may give one copy all the idle retry ones.
                "partition.assignment.strategy": "roundrobin",
                "session.timeout.ms": int(1000 * session_seconds),
                "heartbeat.interval.ms": int(1000 * heartbeat_seconds(session_seconds)),
                "fetch.wait.max.ms": FETCH_WAIT_MS,
                "max.poll.interval.ms": int(1000 * settings.poll_interval_seconds),
                "queued.max.messages.kbytes": 4096,
            }
        )
        metrics.set_joined(self._name, False)

    def run(self) -> None:
        names = (self._stage.topic.name, self._stage.topic.retry_name)
        self._consumer.subscribe(
            [self._settings.prefix + name for name in names],
            on_assign=self._on_assign,
            on_revoke=self._on_revoke,
        )
        try:
            while not self._stop.is_set():
                self._resume_due()
                # A message with no payload is false, and must not be lost for that.
                message = self._poll(POLL_SECONDS) if self._ahead is None else self._ahead
                self._ahead = None
                if message is not None:
                    self._take(message)
        finally:
            self._consumer.close()  # revokes, which gives back an event that was not finished

    def _poll(self, seconds: float) -> Message | None:
        message = self._consumer.poll(seconds)
        self._polled_at = time.monotonic()
        if message is None or not (error := message.error()):
            return message
        if error.fatal():
            raise KafkaException(error)
        log.warning("%s", error.str(), extra={"stage": self._stage.name})
        return None

    def _take(self, message: Message) -> None:
        at = _position(message)
        place = (at.topic, at.partition)
        delivery = Delivery(
            f"{at.topic}/{at.partition}/{at.offset}",
            message.key() or b"",
            message.value() or b"",
            _header(message, "retries"),
        )
        if delivery == self._last_finished.get(place):  # fetched again after a rebalance in mid-job
            self._commit(TopicPartition(*place, at.offset + 1))
            return
        if (due := _header(message, "due_ms") / 1000) > time.time():
            self._hold_back(at, due)
            return

        deaths = self._times_started(at)
        if not deaths:
            self._work(at, delivery, deaths)
        elif _suspect.acquire(blocking=False):
            try:
                self._work(at, delivery, deaths)
            finally:
                _suspect.release()
        else:
            self._hold_back(at, time.time() + 1)

    def _work(self, at: TopicPartition, delivery: Delivery, deaths: int) -> None:
        place = (at.topic, at.partition)
        self._busy_with = TopicPartition(*place, at.offset, str(deaths))
        self._commit(TopicPartition(*place, at.offset, str(deaths + 1)))
        if not self._outlast(self._start(delivery, deaths)):
            return
        self._busy_with, self._last_finished[place] = None, delivery
        if at in self._consumer.assignment():  # else its new owner repeats it
            self._commit(TopicPartition(*place, at.offset + 1))
            self._unstarted[place] = at.offset + 1

    def _start(self, delivery: Delivery, deaths: int) -> Future[None]:
        job: Future[None] = Future()

        def work() -> None:
            try:
                self._handler.handle(delivery, deaths)
                job.set_result(None)
            except BaseException as error:
                job.set_exception(error)

        # Not an executor's thread, for which a stopping process would wait.
        threading.Thread(target=work, daemon=True).start()
        return job

    def _outlast(self, job: Future[None]) -> bool:
        """Stays in the group while the job runs. False if the service stopped first."""
        # Holding back drops what was fetched, so short jobs go without polls.
        poll_from = self._polled_at + self._settings.poll_interval_seconds / 6
        give_up_at = math.inf
        while not wait([job], POLL_SECONDS).done:
            if self._stop.is_set():
                give_up_at = min(give_up_at, time.monotonic() + self._settings.drain_seconds)
            if time.monotonic() >= give_up_at:
                return False
            if time.monotonic() >= poll_from and (message := self._poll(0)) is not None:
                if self._ahead is None:  # it is worked on while the others are fetched again
                    self._ahead = message
                else:
                    self._hold_back(_position(message), until=0)
        try:
            job.result()
        except StoppedError:
            return False
        return True

    def _hold_back(self, at: TopicPartition, until: float) -> None:
        """It comes again once that time has passed and no job runs."""
        self._due[at.topic, at.partition] = until
        self._consumer.pause([at])
        self._consumer.seek(at)

    def _resume_due(self) -> None:
        for place in [place for place, due in self._due.items() if due <= time.time()]:
            del self._due[place]
            self._consumer.resume([TopicPartition(*place)])

    def _times_started(self, at: TopicPartition) -> int:
        if self._unstarted.get((at.topic, at.partition)) == at.offset:
            return 0
        with suppress(KafkaException, ValueError):
            [committed] = self._consumer.committed([at], TIMEOUT_SECONDS)
            if committed.offset == at.offset:
                return int(committed.metadata or 0)
        return 0

    def _commit(self, position: TopicPartition) -> None:
        try:
            self._consumer.commit(offsets=[position], asynchronous=False)
        except KafkaException as error:
            # Safe: a later commit covers it, or the event is repeated.
            log.warning("commit failed: %s", error, extra={"stage": self._stage.name})

    def _on_assign(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        consumer.assign(partitions)
        # librdkafka remembers a pause, also of a partition that was away in between.
        consumer.resume(partitions)
        metrics.set_joined(self._name, True)
        log.info("assigned %d partitions", len(partitions), extra={"stage": self._stage.name})

    def _on_revoke(self, _: Consumer, partitions: list[TopicPartition]) -> None:
        # Whoever gets the partitions next starts from what is committed.
        self._ahead, self._due, self._unstarted = None, {}, {}
        if self._busy_with and self._busy_with in partitions:
            self._commit(self._busy_with)  # a rebalance or a clean stop is no death


def _position(message: Message) -> TopicPartition:
    return TopicPartition(message.topic() or "", message.partition() or 0, message.offset() or 0)


def _header(message: Message, name: str) -> int:
    value = dict(message.headers() or ()).get(name)
    return int(value) if isinstance(value, bytes) and value.isdigit() else 0
