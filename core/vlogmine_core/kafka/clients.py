"""Connects to Kafka: settings for librdkafka, topics, confirmed sending, and lag."""

import logging
import random
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from typing import Any, NamedTuple

from confluent_kafka import (
    OFFSET_BEGINNING,
    OFFSET_END,
    Consumer,
    KafkaError,
    KafkaException,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic
from google.protobuf.message import Message

from vlogmine_core.errors import InputError, OutageError, SetupError
from vlogmine_core.kafka.topics import MAX_EVENT_BYTES, TOPICS, Topic, key_of, topic_of
from vlogmine_core.settings.servers import KafkaSettings

TIMEOUT_SECONDS = 10
BY_KEY = -1
LISTING_SECONDS = 60  # after which `lag` sees a partition that was added
log = logging.getLogger("vlogmine.kafka")
Place = tuple[str, int]  # a topic and a partition


class Letter(NamedTuple):
    topic: str  # without the prefix
    key: bytes
    payload: bytes
    headers: tuple[tuple[str, bytes], ...] = ()
    dealt: bool = False


def letter_of(event: Message) -> Letter:
    topic = topic_of(type(event))
    return Letter(topic.name, key_of(event), event.SerializeToString(), dealt=topic.dealt)


def group_of(topic: Topic, settings: KafkaSettings) -> str:
    """One stage consumes each topic."""
    return f"{settings.prefix}vlogmine.{topic.name}"


def heartbeat_seconds(session_seconds: float) -> float:
    """A member hears of a rebalance at its next one."""
    return min(2.0, session_seconds / 5)


def client_config(settings: KafkaSettings) -> dict[str, Any]:
    sasl = {
        "sasl.mechanism": settings.sasl_mechanism,
        "sasl.username": settings.username,
        "sasl.password": settings.password.get_secret_value(),
    }
    config = {
        "bootstrap.servers": settings.servers,
        "security.protocol": settings.security_protocol,
        "ssl.ca.location": settings.ca_file,
        "ssl.certificate.location": settings.certificate_file,
        "ssl.key.location": settings.key_file,
        **(sasl if settings.security_protocol.startswith("SASL") else {}),
    }
    given = {name: value for name, value in config.items() if value}
    return {**given, "reconnect.backoff.max.ms": 2000, "logger": log}


class Sender:
    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        self._producer = self._connect()
        self._turns: dict[str, Iterator[int]] = {}

    def send(self, letters: Iterable[Letter]) -> None:
        """Returns once the brokers have confirmed every letter."""
        faults: list[KafkaError] = []
        try:
            for topic, key, payload, headers, dealt in letters:
                self._producer.produce(
                    self._settings.prefix + topic,
                    payload,
                    key,
                    partition=self._next_partition(topic) if dealt else BY_KEY,
                    headers=list(headers),
                    on_delivery=lambda error, _: faults.append(error) if error else None,
                )
                # One at a time. A broker takes a new producer's second batch after refusing its
                # first, and librdkafka then reports both as delivered.
                self._producer.flush()
                if faults:
                    break
        except KafkaException as error:
            faults.append(error.args[0])
        if not faults:
            return
        if faults[0].code() == KafkaError.MSG_SIZE_TOO_LARGE:
            raise InputError("its event is too large for Kafka")
        self._producer = self._connect()  # some faults leave an idempotent producer unusable
        raise OutageError(f"Kafka at {self._settings.servers} failed: {faults[0].str()}")

    def _next_partition(self, topic: str) -> int:
        if topic not in self._turns:
            name = self._settings.prefix + topic
            # The first answer only names the brokers. On the second, a new producer asks for its
            # id, which it would otherwise do half a second later.
            for _ in range(2):
                listed = self._producer.list_topics(name, TIMEOUT_SECONDS)
            count = len(listed.topics[name].partitions)
            if not count:  # made a moment ago
                return BY_KEY
            # From anywhere, or each `submit` of one video would load the same copy.
            self._turns[topic] = islice(cycle(range(count)), random.randrange(count), None)
        return next(self._turns[topic])

    def _connect(self) -> Producer:
        return Producer(
            {
                **client_config(self._settings),
                "enable.idempotence": True,
                "partitioner": "murmur2_random",  # as Java's and Faust's clients do
                "delivery.timeout.ms": TIMEOUT_SECONDS * 1000,
                "message.max.bytes": 2 * MAX_EVENT_BYTES,
                "linger.ms": 0,
            }
        )


class Cluster:
    def __init__(self, settings: KafkaSettings) -> None:
        self.settings = settings
        self._observers: dict[str, Consumer] = {}
        self._listings: dict[str, tuple[float, list[TopicPartition]]] = {}
        self._asking = threading.Lock()
        self._errors: list[KafkaError] = []
        config: dict[str, Any] = {**client_config(settings), "error_cb": self._errors.append}
        try:
            self._admin = AdminClient(config)
        except KafkaException as error:
            raise SetupError(f"bad Kafka settings: {error.args[0].str()}") from error

    def create_topics(self) -> None:
        """Topics that exist stay as their owner made them."""
        prefix = self.settings.prefix
        with self._answering():
            metadata = self._admin.list_topics(timeout=TIMEOUT_SECONDS)
            missing = [
                NewTopic(
                    prefix + name,
                    self.settings.partitions if topic.partitioned else 1,
                    min(3, len(metadata.brokers)),
                    config=topic.config,
                )
                for topic in TOPICS
                for name in (topic.name, topic.retry_name)[: 1 + topic.retried]
                if prefix + name not in metadata.topics
            ]
            for creation in self._admin.create_topics(missing).values() if missing else ():
                error = creation.exception()
                if error and error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
                    raise error

    def partitions(self, name: str) -> list[TopicPartition]:
        name = self.settings.prefix + name
        with self._answering():
            found = self._admin.list_topics(name, timeout=TIMEOUT_SECONDS).topics[name]
        return [TopicPartition(name, number) for number in found.partitions]

    def lag(self, topic: Topic) -> int:
        """The events that the topic's stage has not finished, those that await a retry too."""
        partitions = self._consumed_partitions(topic)
        with self._answering(), self._observing(group_of(topic, self.settings)) as observer:
            observer.poll(0)  # or its log lines would pile up
            done = _by_place(observer.committed(partitions, TIMEOUT_SECONDS))
            last = _offsets(observer, done, OFFSET_END)
            behind = [place for place in done if last[place] > max(0, done[place])]
            first = _offsets(observer, behind, OFFSET_BEGINNING) if behind else {}
        return sum(max(0, last[place] - max(done[place], first[place])) for place in behind)

    def _consumed_partitions(self, topic: Topic) -> list[TopicPartition]:
        expiry, partitions = self._listings.get(topic.name, (0.0, []))
        if time.monotonic() < expiry:
            return partitions
        main, retries = self.partitions(topic.name), self.partitions(topic.retry_name)
        if not (main or retries):
            raise OutageError(f"Kafka at {self.settings.servers} does not list {topic.name} yet")
        if main and retries:
            self._listings[topic.name] = time.monotonic() + LISTING_SECONDS, main + retries
        return main + retries

    @contextmanager
    def _observing(self, group: str) -> Iterator[Consumer]:
        """It never joins the group. The admin client could tell the same, but crashes the process
        if a broker is starting.
        """
        with self._asking:
            if group not in self._observers:
                config = {"group.id": group, "enable.auto.commit": False}
                self._observers[group] = Consumer(client_config(self.settings) | config)
            try:
                yield self._observers[group]
            except KafkaException:
                # After a broker's restart, each would fail once more on the leaders that it knew.
                self._listings.clear()
                while self._observers:
                    self._observers.popitem()[1].close()
                raise

    @contextmanager
    def _answering(self) -> Iterator[None]:
        try:
            yield
        except KafkaException as error:
            # A refused password or certificate is told to the callback; the call only times out.
            self._admin.poll(0)
            causes = [e for e in self._errors if e.code() != KafkaError._ALL_BROKERS_DOWN]
            self._errors.clear()
            cause = (causes or error.args)[-1].str()
            raise OutageError(f"Kafka at {self.settings.servers} failed: {cause}") from error
        # Or the complaints of past outages would pile up, and pass for the cause of the next.
        self._admin.poll(0)
        self._errors.clear()


def _offsets(observer: Consumer, places: Iterable[Place], end: int) -> dict[Place, int]:
    asked = [TopicPartition(*place, end) for place in places]
    return _by_place(observer.offsets_for_times(asked, TIMEOUT_SECONDS))


def _by_place(partitions: list[TopicPartition]) -> dict[Place, int]:
    for partition in partitions:
        if partition.error:
            raise KafkaException(partition.error)
    return {(each.topic, each.partition): each.offset for each in partitions}
