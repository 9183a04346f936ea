"""The metrics whose causes a healthy stack cannot show."""

import math
import threading
import time
from contextlib import closing

import onnxruntime
import pytest
from prometheus_client import REGISTRY

from tests.waiting import wait_for
from vlogmine.stack import prometheus
from vlogmine_classifier import devices
from vlogmine_core.errors import OutageError
from vlogmine_core.monitoring import metrics, readings
from vlogmine_core.settings import Settings
from vlogmine_core.settings.servers import MetricsSettings
from vlogmine_core.storage.workspace import Workspace
from vlogmine_crawler.budget import tallies
from vlogmine_crawler.discovery.listings import Listings
from vlogmine_crawler.state.gauges import rest_gauges
from vlogmine_crawler.state.tables import State


def test_a_server_that_hangs_holds_up_no_scrape_and_is_asked_once(monkeypatch):
    monkeypatch.setattr(readings, "WAIT_SECONDS", 0.01)
    times_out, calls = threading.Event(), []

    def ask():
        calls.append(None)
        if len(calls) == 2:
            times_out.wait(120)
        if len(calls) > 1:
            raise OutageError("it is away")
        return 7

    reading = readings.Reading(ask, None)
    wait_for(lambda: reading.latest() == 7 and len(calls) == 2)
    assert [reading.latest() for _ in range(3)] == [7] * 3 and len(calls) == 2
    times_out.set()
    wait_for(lambda: reading.latest() is None)


def test_a_costly_figure_is_not_read_at_every_scrape(monkeypatch):
    monkeypatch.setattr(readings, "WAIT_SECONDS", 120)
    monkeypatch.setattr(readings, "REST_FACTOR", 10**5)

    def ask():
        while time.thread_time() < 0.01:
            pass
        return time.monotonic()

    reading = readings.Reading(ask, None)
    assert reading.latest() == reading.latest() is not None


def test_a_disk_that_cannot_be_read_is_unknown(tmp_path):
    def free():
        return REGISTRY.get_sample_value("vlogmine_disk_bytes", {"disk": "test", "state": "free"})

    metrics.watch_disk("test", tmp_path / "store")
    assert math.isnan(free())
    (tmp_path / "store").mkdir()
    assert free() > 0


def test_why_a_source_rests(tmp_path):
    sources = {"a": {"kind": "archive"}, "b": {"kind": "feed"}}
    settings = Settings(crawler={"sources": sources, "target_clips": 3})
    with closing(State(settings, tmp_path / "db")) as state:

        def rests(is_full=lambda _: False):
            [family] = rest_gauges(state, settings, is_full)
            return {(s.labels["source"], s.labels["reason"]) for s in family.samples if s.value}

        assert rests() == set()
        assert rests(lambda name: name == "b") == {("b", "queue")}
        listings = Listings("a", state, settings.crawler)
        listings.declare({"routine": "search"}, "place")
        listing = listings.take()
        listings.hold(listing, "quota_exhausted", time.time() + 3600)
        assert rests() == {("a", "limit")}
        listings.hold(listing, "quota_exhausted", time.time() - 1)
        with state.writing() as db:
            tallies.add(db, *tallies.TOTAL, kept_clips=3)
        assert rests() == {("a", "target"), ("b", "target")}


@pytest.mark.parametrize(
    ("asked", "device", "gpu_build", "driver", "has_fallen"),
    [
        ("auto", "cpu", False, False, False),
        ("auto", "cpu", True, False, True),
        ("auto", "cpu", False, True, True),
        ("auto", "cuda", True, True, False),
        ("cpu", "cpu", True, True, False),
    ],
)
def test_the_cpu_is_a_fallback_only_where_a_gpu_was_meant(
    asked, device, gpu_build, driver, has_fallen, monkeypatch, tmp_path
):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [devices.CUDA] * gpu_build)
    monkeypatch.setenv("PATH", str(tmp_path))
    if driver:
        (tmp_path / "nvidia-smi").touch(0o755)
    assert devices.has_fallen_back(asked, device) == has_fallen


def test_up_goes_without_a_prometheus_that_is_unwanted_or_missing(tmp_path, monkeypatch):
    workspace, addresses = Workspace(tmp_path), {}
    assert not prometheus.programs(workspace, MetricsSettings(prometheus=False), {}, addresses)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert not prometheus.programs(workspace, MetricsSettings(), {}, addresses)
    assert not addresses
