"""Keeps, with Faust, what each source, query and uploader has yielded, and publishes it."""

import asyncio
import logging
import ssl
import tempfile
import threading
from collections.abc import MutableMapping
from functools import partial
from typing import Any

import faust
from faust.auth import Credentials, SASLCredentials, SSLCredentials
from google.protobuf.message import DecodeError

from vlogmine_core.events_pb2 import VideoYield, Yield
from vlogmine_core.kafka.clients import heartbeat_seconds
from vlogmine_core.kafka.handling import patiently
from vlogmine_core.kafka.reading import read_partition
from vlogmine_core.kafka.topics import YIELD_APP, YIELD_TABLE, key_of, topic_of
from vlogmine_core.settings.servers import KafkaSettings

COUNTS = ("videos", "videos_with_kept_clips", "clips", "kept_clips", "kept_us")
log = logging.getLogger(__name__)
Row = dict[str, int]  # the counts, and the offset of the event that last changed them


def count(table: MutableMapping[str, Row], event: VideoYield, offset: int) -> Yield:
    """Adds the difference from the video's last part, so a repeated video adds nothing.

    The two rows go to one changelog partition, the total first. If a crash keeps only that one,
    the event comes again with its old offset, and only the video's row is written.
    """
    name = key_of(event).decode()
    total_key, part_key = f"total {name}", f"part {event.video_id} {name}"
    nothing = {**dict.fromkeys(COUNTS, 0), "offset": -1}
    total, old = table.get(total_key, nothing), table.get(part_key, nothing)
    new = {field: getattr(event.part, field) for field in COUNTS}
    if offset > total["offset"]:
        total = {field: total[field] + new[field] - old[field] for field in COUNTS}
        table[total_key] = {**total, "offset": offset}
    if offset > old["offset"]:
        table[part_key] = {**new, "offset": offset}
    counts: dict[str, Any] = {field: total[field] for field in COUNTS}
    return Yield(dimension=event.part.dimension, name=event.part.name, **counts)


def keep_table(settings: KafkaSettings, partitions: int, stop: threading.Event) -> None:
    """On an event loop of its own, which no stage can block."""
    with tempfile.TemporaryDirectory() as scratch:  # Faust makes folders even for a table in memory
        asyncio.run(_run(settings, partitions, stop, scratch))


async def _run(
    settings: KafkaSettings, partitions: int, stop: threading.Event, scratch: str
) -> None:
    app = faust.App(
        settings.prefix + YIELD_APP,
        broker=[f"kafka://{server.strip()}" for server in settings.servers.split(",")],
        broker_credentials=_credentials(settings),
        broker_session_timeout=settings.session_seconds,
        broker_heartbeat_interval=heartbeat_seconds(settings.session_seconds),
        broker_request_timeout=3 * settings.session_seconds,
        broker_rebalance_timeout=2 * settings.session_seconds,
        store="memory://",
        datadir=scratch,
        table_standby_replicas=0,
        topic_partitions=partitions,
        topic_allow_declare=False,
        topic_disable_leader=True,
        stream_recovery_delay=0,
        web_enabled=False,
        loop=asyncio.get_running_loop(),
    )
    raw: dict[str, Any] = {"key_serializer": "raw", "value_serializer": "raw"}
    parts = app.topic(settings.prefix + topic_of(VideoYield).name, **raw)
    published = app.topic(settings.prefix + topic_of(Yield).name, **raw)
    table = app.Table(YIELD_TABLE, partitions=partitions)

    async def take(offset: int, payload: bytes) -> None:
        try:
            part = VideoYield.FromString(payload)
        except DecodeError:
            log.warning("skipped what is no VideoYield, at offset %d", offset)
            return
        total = count(table, part, offset)
        await published.send(key=key_of(total), value=total.SerializeToString())

    @app.agent(parts)
    async def count_yields(stream: Any) -> None:
        async for event in stream.events():
            at, place = event.message, f"next {event.message.partition}"
            # Faust can drop events in a rebalance, so the table notes which one is due.
            due = table.get(place, 0)
            if due < at.offset:
                read = partial(read_partition, settings, at.topic, at.partition, due, at.offset)
                for dropped in await asyncio.to_thread(patiently, read, "yield", stop):
                    await take(*dropped)
            await take(at.offset, event.value or b"")
            table[place] = max(due, at.offset + 1)

    app.finalize()
    running = asyncio.ensure_future(app.start())
    fault = None
    while not (stop.is_set() or fault):
        await asyncio.sleep(0.25)
        # If Kafka goes away while Faust starts, the start fails and Faust does not call it a crash.
        fault = app.crash_reason or (running.exception() if running.done() else None)
    running.cancel()
    await app.stop()
    if fault:
        raise RuntimeError("Faust crashed") from fault


def _credentials(settings: KafkaSettings) -> Credentials | None:
    context = None
    if settings.security_protocol.endswith("SSL"):
        context = ssl.create_default_context(cafile=settings.ca_file or None)
        if settings.certificate_file:
            context.load_cert_chain(settings.certificate_file, settings.key_file or None)
    if not settings.security_protocol.startswith("SASL"):
        return SSLCredentials(context) if context else None
    return SASLCredentials(
        username=settings.username,
        password=settings.password.get_secret_value(),
        mechanism=settings.sasl_mechanism,
        ssl_context=context,
    )
