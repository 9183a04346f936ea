"""SCRAM over TLS, for librdkafka's clients and for Faust's."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme
from pydantic import SecretStr

from tests.command_line import start
from tests.services.test_serve import environment
from tests.services.topics import read_all
from tests.waiting import wait_for
from vlogmine_catalog.yields import keep_table
from vlogmine_core.errors import OutageError
from vlogmine_core.events_pb2 import ClipsLabelled, DeadLetter, VideoYield, Yield
from vlogmine_core.kafka.clients import Cluster, Sender, letter_of
from vlogmine_core.kafka.topics import topic_of
from vlogmine_core.storage.ledger import manifest_of
from vlogmine_core.storage.workspace import Workspace


@pytest.mark.chaos
def test_the_catalog_consumes_produces_and_runs_faust(scram_kafka, stored):
    """It has one of each kind of client that any service has."""
    video = manifest_of(stored.clips[0]["video_id"], Workspace(stored.workspace).folder)
    cluster = Cluster(scram_kafka)
    cluster.create_topics()
    Sender(scram_kafka).send([letter_of(ClipsLabelled(video=video.video, footage=video.footage))])
    options = {"env": environment(kafka=scram_kafka), "stderr": subprocess.PIPE, "text": True}
    catalog = start("serve", "catalog", "--workspace", stored.workspace, **options)
    try:
        totals = wait_for(lambda: read_all(scram_kafka, Yield), seconds=300, every=0.3)
        wait_for(lambda: cluster.lag(topic_of(ClipsLabelled)) == 0)
    finally:
        catalog.terminate()
        log = catalog.communicate()[1]
    assert {(total.videos, total.clips) for total in totals} == {(1, len(video.footage.clips))}
    assert read_all(scram_kafka, DeadLetter) == []
    assert "stopped" in log and "sesame" not in log


@pytest.mark.parametrize("mechanism", ["SCRAM-SHA-256", "SCRAM-SHA-512"])
def test_both_libraries_log_in_send_and_read(scram_kafka, mechanism):
    kafka = scram_kafka.model_copy(update={"sasl_mechanism": mechanism})
    Cluster(kafka).create_topics()
    part = Yield(dimension="uploader", name="ada", videos=1)
    Sender(kafka).send([letter_of(VideoYield(video_id="v", part=part))])
    stop = threading.Event()
    with ThreadPoolExecutor(1) as thread:
        faust = thread.submit(keep_table, kafka, 1, stop)
        try:
            assert wait_for(lambda: read_all(kafka, Yield), every=0.3) == [part]
        finally:
            stop.set()
        faust.result()


@pytest.mark.parametrize(
    ("setting", "cause"),
    [("password", "invalid credentials"), ("ca_file", "certificate verify failed")],
)
def test_a_wrong_setting_is_named(scram_kafka, tmp_path, monkeypatch, setting, cause):
    monkeypatch.setattr("vlogmine_core.kafka.clients.TIMEOUT_SECONDS", 0.5)
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    wrong = {"password": SecretStr("barley"), "ca_file": str(tmp_path / "other.pem")}
    cluster = Cluster(scram_kafka.model_copy(update={setting: wrong[setting]}))

    def is_named():
        """A busy broker may not answer within one short wait."""
        with pytest.raises(OutageError, match=scram_kafka.servers) as refused:
            cluster.create_topics()
        assert "barley" not in str(refused.value)
        return cause in str(refused.value)

    assert wait_for(is_named, seconds=60)
