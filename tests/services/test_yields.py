import socket
import threading
from contextlib import closing, contextmanager

import pytest
from confluent_kafka import Consumer, TopicPartition
from hypothesis import given
from hypothesis import strategies as st

from tests.services.topics import read_all
from tests.waiting import wait_for
from vlogmine_catalog.yields import count, keep_table
from vlogmine_core.events_pb2 import VideoYield, Yield
from vlogmine_core.kafka.clients import Letter, Sender, client_config, letter_of
from vlogmine_core.settings.servers import KafkaSettings


def part(video, kept, name="ada"):
    counts = Yield(dimension="uploader", name=name, videos=1, kept_clips=kept)
    return VideoYield(video_id=video, part=counts)


class Changelog(dict):
    def __init__(self):
        self.writes = []

    def __setitem__(self, key, value):
        super().__setitem__(key, value)
        self.writes.append((key, value))


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 9)), min_size=1), st.data())
def test_totals_survive_a_crash_between_any_two_writes(history, data):
    events = [part(*entry) for entry in history]
    table = Changelog()
    for offset, event in enumerate(events):
        count(table, event, offset)
    kept_writes = data.draw(st.integers(0, len(table.writes)))
    recovered = dict(table.writes[:kept_writes])
    committed = data.draw(st.integers(0, min(kept_writes // 2, len(events) - 1)))
    for offset in range(committed, len(events)):
        total = count(recovered, events[offset], offset)
    latest = dict(history)
    assert (total.videos, total.kept_clips) == (len(latest), sum(latest.values()))


@contextmanager
def faust_running(kafka):
    stop = threading.Event()
    thread = threading.Thread(target=keep_table, args=(kafka, kafka.partitions, stop), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(60)
        assert not thread.is_alive()


def test_a_start_that_loses_kafka_is_a_crash_so_that_the_service_starts_afresh():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        gone = KafkaSettings(servers=f"127.0.0.1:{unheard.getsockname()[1]}")
        stop = threading.Event()
        deadline = threading.Timer(60, stop.set)
        deadline.start()
        try:
            with pytest.raises(RuntimeError, match="Faust crashed"):
                keep_table(gone, 1, stop)
        finally:
            deadline.cancel()


def skip_to_the_end(kafka):
    """As Faust at times does in a rebalance."""
    topic, group = f"{kafka.prefix}videos.yield", {"group.id": f"{kafka.prefix}vlogmine.yield"}
    with closing(Consumer(client_config(kafka) | group)) as consumer:
        places = [TopicPartition(topic, number) for number in range(kafka.partitions)]
        for place in places:
            place.offset = consumer.get_watermark_offsets(place)[1]
        consumer.commit(offsets=places, asynchronous=False)


def test_the_table_outlives_a_restart_and_skipped_events(kafka):
    def published():
        return {y.name: (y.videos, y.kept_clips) for y in read_all(kafka, Yield)}

    junk = Letter("videos.yield", b"uploader:ada", b"\xff")
    first = [part("a", 2), part("a", 2), part("b", 3), part("c", 1, "bo")]
    Sender(kafka).send([junk, *map(letter_of, first)])
    with faust_running(kafka):
        wait_for(lambda: published() == {"ada": (2, 5), "bo": (1, 1)})
    Sender(kafka).send(map(letter_of, [part("b", 0), part("d", 10)]))
    skip_to_the_end(kafka)
    Sender(kafka).send([letter_of(part("a", 2))])
    with faust_running(kafka):
        wait_for(lambda: published() == {"ada": (3, 12), "bo": (1, 1)})
