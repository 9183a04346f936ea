"""The Kafka runner, on a real broker, with stages that misbehave on cue."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager

import pytest
from confluent_kafka import Consumer
from confluent_kafka.admin import AdminClient

from tests.services.topics import read_all
from tests.waiting import wait_for
from vlogmine_core.errors import InputError, OutageError, PassingError
from vlogmine_core.events_pb2 import ClipsFiltered, ClipsSegmented, DeadLetter, Video, VideoFetched
from vlogmine_core.kafka.clients import Cluster, Letter, Sender, client_config, group_of, letter_of
from vlogmine_core.kafka.handling import Stage, patiently
from vlogmine_core.kafka.runner import Runner
from vlogmine_core.kafka.topics import topic_of
from vlogmine_core.settings.servers import KafkaSettings

FETCHED = topic_of(VideoFetched)


@pytest.fixture(autouse=True)
def short_fetches(monkeypatch):
    """Each assignment and each retry would wait for one."""
    monkeypatch.setattr("vlogmine_core.kafka.runner.FETCH_WAIT_MS", 200)


def send(kafka, *names, key=None):
    letters = [letter_of(VideoFetched(video=Video(id=name, url="file:///a"))) for name in names]
    Sender(kafka).send(letter._replace(key=key or letter.key, dealt=False) for letter in letters)


def stage_of(act, consumes=VideoFetched):
    def run(event):
        act(event.video.id)
        return [ClipsSegmented(video=event.video)]

    return Stage("test", consumes, run)


@contextmanager
def running(kafka, act, consumes=VideoFetched, copy=0, **changes):
    stop = threading.Event()
    runner = Runner(stage_of(act, consumes), kafka.model_copy(update=changes), stop, copy)
    thread = threading.Thread(target=runner.run)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def lag(kafka):
    """A new broker refuses the question until it has loaded its groups."""
    return patiently(lambda: Cluster(kafka).lag(FETCHED), "test", threading.Event())


def drain(kafka):
    wait_for(lambda: lag(kafka) == 0)
    return sorted(event.video.id for event in read_all(kafka, ClipsSegmented))


def causes(kafka):
    return sorted(letter.cause for letter in read_all(kafka, DeadLetter))


def test_faults_are_retried_or_dead_lettered_and_block_nothing(kafka):
    calls = []

    def act(name):
        calls.append(name)
        if name == "bad":
            raise InputError("not a video")
        if name == "down" or (name == "flaky" and calls.count(name) == 1):
            raise PassingError("503")

    junk = [Letter(FETCHED.name, b"same", payload) for payload in (b"\xff junk", b"")]
    Sender(kafka).send(junk)
    send(kafka, "flaky", "down", "bad", "good", key=b"same")
    with running(kafka, act, retry_seconds=(3, 0.1)):
        assert drain(kafka) == ["flaky", "good"]
    assert calls[:4] == ["flaky", "down", "bad", "good"]
    assert Counter(calls) == {"flaky": 2, "down": 3, "bad": 1, "good": 1}
    assert causes(kafka) == [
        "503",
        "a VideoFetched without a video's URL and id",
        "not a VideoFetched message",
        "not a video",
    ]
    assert b"\xff junk" in [letter.payload for letter in read_all(kafka, DeadLetter)]


def test_videos_are_dealt_evenly_and_none_is_lost_on_a_new_topic(kafka):
    wait_for(lambda: Cluster(kafka).partitions(FETCHED.name))
    Sender(kafka).send([letter_of(VideoFetched(video=Video(id="a", url="file:///a")))] * 6)
    consumer = Consumer(client_config(kafka) | {"group.id": "counter"})
    partitions = Cluster(kafka).partitions(FETCHED.name)
    assert [consumer.get_watermark_offsets(each)[1] for each in partitions] == [3, 3]
    consumer.close()


def test_an_outage_pauses_and_commits_nothing(kafka):
    calls, is_back = [], threading.Event()

    def act(name):
        calls.append(name)
        if not is_back.is_set():
            raise OutageError("S3 is away")

    send(kafka, "a", "b", key=b"same")
    with running(kafka, act, retry_seconds=(), max_deliveries=1):
        wait_for(lambda: len(calls) >= 4)
        assert (set(calls), lag(kafka)) == ({"a"}, 2)
        is_back.set()
        assert drain(kafka) == ["a", "b"]
    assert causes(kafka) == []


def test_a_job_longer_than_the_poll_interval_runs_once(kafka):
    calls = []

    def act(name):
        calls.append(name)
        time.sleep(7 if name == "long" else 0)

    names = ["long", "next", "then", "ultimate"]
    send(kafka, *names, key=b"same")
    with running(kafka, act, poll_interval_seconds=3):
        assert drain(kafka) == names
    assert calls == names


def test_a_worker_joins_and_leaves_in_mid_job(kafka):
    first, second, release = [], [], threading.Event()
    names = [f"v{number:02}" for number in range(20)]
    send(kafka, *names)
    quick = {"poll_interval_seconds": 6, "max_deliveries": 2}
    with running(kafka, lambda name: (first.append(name), release.wait()), **quick):
        wait_for(lambda: first)
        with running(kafka, second.append, **quick):
            wait_for(lambda: len(second) >= 3)
        release.set()
        assert set(drain(kafka)) == set(names)
    assert len(first + second) <= len(names) + 1  # only the interrupted one may be repeated
    assert causes(kafka) == []


def test_each_process_gets_a_partition_before_any_gets_two(kafka):
    admin, group = AdminClient(client_config(kafka)), group_of(FETCHED, kafka)

    def owners():
        asked = admin.describe_consumer_groups([group])[group]
        is_stable = not asked.exception(30) and asked.result().state.name == "STABLE"
        members = asked.result().members if is_stable else []
        return len(members) == 6 and [
            member.client_id
            for member in members
            for at in member.assignment.topic_partitions
            if at.topic.endswith(FETCHED.name)
        ]

    with ExitStack() as runners:
        for copy in (2, 1, 0) * 2:
            runners.enter_context(running(kafka, print, copy=copy))
        assert wait_for(owners) == ["vlogmine-000"] * 2


def test_a_clean_stop_in_mid_job_is_not_held_against_the_video(kafka):
    started, release = threading.Event(), threading.Event()
    send(kafka, "a")

    def never_ends(_):
        started.set()
        release.wait()
        raise OutageError("stopped")

    with running(kafka, never_ends, drain_seconds=0, max_deliveries=1):
        started.wait()
    release.set()
    assert lag(kafka) == 1
    with running(kafka, lambda _: None, max_deliveries=1):
        assert drain(kafka) == ["a"]


def serve_until_poisoned(settings_json):
    stands_by = threading.Event()

    def act(name):
        if name == "poison":
            stands_by.wait(2)
            os.kill(os.getpid(), signal.SIGKILL)

    kafka = KafkaSettings.model_validate_json(settings_json)
    other = stage_of(lambda _: (stands_by.set(), time.sleep(0.5)), ClipsFiltered)
    threading.Thread(target=Runner(other, kafka, threading.Event()).run).start()
    Runner(stage_of(act), kafka, threading.Event()).run()


def test_a_video_kills_its_service_only_so_often_and_fails_alone(kafka):
    kafka = kafka.model_copy(update={"max_deliveries": 2, "session_seconds": 3.0})
    send(kafka, "poison", "good", key=b"same")
    Sender(kafka).send([letter_of(ClipsFiltered(video=Video(id="bystander", url="file:///a")))])
    script = "import sys, tests.services.test_runner as t; t.serve_until_poisoned(sys.argv[1])"
    for _ in range(2):
        died = subprocess.run([sys.executable, "-c", script, kafka.model_dump_json()], timeout=120)
        assert died.returncode == -signal.SIGKILL
    with running(kafka, lambda _: None), running(kafka, lambda _: None, ClipsFiltered):
        wait_for(lambda: Cluster(kafka).lag(topic_of(ClipsFiltered)) == 0)
        assert set(drain(kafka)) == {"bystander", "good"}
    assert causes(kafka) == ["the service died 2 times while working on it"]


def test_a_wrong_password_is_named(secure_kafka, monkeypatch):
    monkeypatch.setattr("vlogmine_core.kafka.clients.TIMEOUT_SECONDS", 3)
    with pytest.raises(OutageError, match="Invalid username or password"):
        Cluster(secure_kafka.model_copy(update={"username": "nobody"})).create_topics()
