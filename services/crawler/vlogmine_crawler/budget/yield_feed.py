"""Reads the catalog's totals from `sources.yield`."""

import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial

from confluent_kafka import OFFSET_BEGINNING, Consumer
from google.protobuf.message import DecodeError

from vlogmine_core.events_pb2 import Yield
from vlogmine_core.kafka.clients import client_config, group_of
from vlogmine_core.kafka.handling import patiently
from vlogmine_core.kafka.service import Service
from vlogmine_core.kafka.topics import topic_of

BATCH = 500
POLL_SECONDS = 0.5


def batches(service: Service, stop: threading.Event) -> Iterator[list[Yield]]:
    """From the start of the compacted topic, so that there is no offset to lose or to share."""
    topic, kafka = topic_of(Yield), service.settings.kafka
    partitions = patiently(partial(service.cluster.partitions, topic.name), "yield", stop)
    for partition in partitions:
        partition.offset = OFFSET_BEGINNING
    config = {"group.id": group_of(topic, kafka), "enable.auto.commit": False}
    config["auto.offset.reset"] = "earliest"
    with closing(Consumer(client_config(kafka) | config)) as consumer:
        consumer.assign(partitions)
        while not stop.is_set():
            latest = {}
            for message in consumer.consume(BATCH, POLL_SECONDS):
                if not message.error():
                    with suppress(DecodeError):
                        latest[message.key()] = Yield.FromString(message.value() or b"")
            if latest:
                yield list(latest.values())
