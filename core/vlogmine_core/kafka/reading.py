"""Reads what a partition holds, outside any group."""

from contextlib import closing

from confluent_kafka import Consumer, KafkaError, TopicPartition

from vlogmine_core.errors import OutageError
from vlogmine_core.kafka.clients import TIMEOUT_SECONDS, client_config
from vlogmine_core.settings.servers import KafkaSettings


def read_partition(
    settings: KafkaSettings, topic: str, partition: int, start: int = 0, end: int | None = None
) -> list[tuple[int, bytes]]:
    """Offsets and payloads, from `start` to before `end`. `topic` has its prefix."""
    config = {
        "group.id": f"{settings.prefix}vlogmine.reader",
        "enable.auto.commit": False,
        "enable.partition.eof": True,
        "auto.offset.reset": "earliest",  # if `start` has expired
        "fetch.wait.max.ms": 10,
    }
    found: list[tuple[int, bytes]] = []
    with closing(Consumer(client_config(settings) | config)) as consumer:
        consumer.assign([TopicPartition(topic, partition, start)])
        while (message := consumer.poll(3 * TIMEOUT_SECONDS)) is not None:
            error, offset = message.error(), message.offset() or 0
            if error and error.code() != KafkaError._PARTITION_EOF:
                break
            if error or (end is not None and offset >= end):
                return found
            found.append((offset, message.value() or b""))
    raise OutageError(f"Kafka at {settings.servers} failed: cannot read {topic}")
