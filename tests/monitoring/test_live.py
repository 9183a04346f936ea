"""The Prometheus of a real `up`, while real videos are crawled and some things go wrong."""

import json
import math
import re
import shutil
import threading
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx
import pytest

from tests.command_line import exported
from tests.crawler.site import item, publish, stock
from tests.crawler.sources import stand_ins
from tests.services.stack import running_up
from tests.waiting import wait_for
from tests.web import serving
from vlogmine_core.client import Client
from vlogmine_core.kafka.backlog import CONSUMED
from vlogmine_core.kafka.clients import Letter, Sender
from vlogmine_core.learning_pb2 import ModelVersion
from vlogmine_core.settings.servers import KafkaSettings
from vlogmine_core.storage.registry import Registry
from vlogmine_core.storage.store import FolderStore


class Prometheus:
    def __init__(self, client):
        self._client = client

    def get(self, path, **params):
        answer = self._client.get(f"/api/v1/{path}", params=params)
        assert answer.is_success, answer.text
        return answer.json()["data"]

    def values(self, query, by=""):
        """Those that a panel would draw, by one label."""
        found = self.get("query", query=query.replace("$__range", "6h"))["result"]
        values = {each["metric"].get(by): float(each["value"][1]) for each in found}
        return {label: value for label, value in values.items() if math.isfinite(value)}


@contextmanager
def alertmanager():
    """Takes alerts as its API does."""
    heard = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            alerts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            heard.extend(alert["labels"] for alert in alerts if self.path == "/api/v2/alerts")
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", heard
        server.shutdown()


def patiently(condition):
    return wait_for(condition, seconds=600, every=1)


@pytest.fixture(scope="module")
def live(prometheus_installed, shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("monitored")
    with ExitStack() as stack:
        web = stack.enter_context(serving(folder / "web"))
        stock(web, shared_data)
        shutil.copy(shared_data / "clips/intel__book.mkv", web.folder / "signs.mkv")
        # It has no videos, so nothing leads to the real site. Its search spends quota.
        youtube = stack.enter_context(stand_ins.running(stand_ins.YouTube()))
        search = {"key": youtube.KEY, "accept_terms": True, "queries": ["routine"]}
        sources = {
            "feed": {"kind": "feed", "location": publish(web)},
            "youtube": {"kind": "youtube", "location": youtube.url, **search},
        }
        rules = {"sources": sources, "poll_minutes": 0.02, "requests_per_second": 99}
        receiver, heard = stack.enter_context(alertmanager())
        env = {
            "VLOGMINE_CRAWLER": json.dumps(rules),
            "VLOGMINE_METRICS__ALERTMANAGER": receiver,
            # The frozen segmenter stays in its group, or it might repeat a video and count twice.
            "VLOGMINE_KAFKA__SESSION_SECONDS": "300",
            "VLOGMINE_KAFKA__POLL_INTERVAL_SECONDS": "300",
        }
        up = stack.enter_context(running_up(folder / "[my] work", "--segmenters", "1", env=env))
        address = up.addresses["prometheus"]
        prometheus = Prometheus(
            stack.enter_context(httpx.Client(base_url=address, trust_env=False, timeout=120))
        )

        def call():
            with Client(up.addresses["grpc"]) as client:
                client.embed_images([(web.folder / "hands.jpg").read_bytes()])

        # A rate needs a sample from before the work.
        call()
        patiently(
            lambda: (
                prometheus.values("vlogmine_grpc_requests_total")
                and prometheus.values("vlogmine_consumer_lag", "stage").keys() == CONSUMED.keys()
            )
        )
        call()
        registry = Registry(FolderStore(up.workspace / "objects"))
        registry.promote([registry.publish(ModelVersion(model="scene"), b"no model")])
        kafka = KafkaSettings(servers=up.addresses["kafka"])
        Sender(kafka).send([Letter("clips.segmented", b"key", b"\xff junk")])

        segmenter = up.find("segmenter")
        segmenter.suspend()
        try:
            publish(web, item(web, "hands.mp4", "hands.jpg"), item(web, "signs.mkv", uploader="bo"))
            waiting = 'vlogmine_backlog{stage="segment"} == 2'
            patiently(lambda: len(prometheus.values(waiting, "job")) == 2)
            reporters = set(prometheus.values(waiting, "job"))
        finally:
            segmenter.resume()
        recorded = 'vlogmine_items_total{stage="record", outcome="done"} >= 2'
        patiently(lambda: prometheus.values(recorded))
        yield SimpleNamespace(up=up, prometheus=prometheus, heard=heard, reporters=reporters)


def test_every_query_of_every_panel_returns_data(live, panels):
    empty = [(panel["title"], target["expr"]) for panel in panels for target in panel["targets"]]

    def all_have_data():
        empty[:] = [each for each in empty if not live.prometheus.values(each[1])]
        return not empty

    try:
        wait_for(all_have_data, every=1)
    finally:
        assert empty == []


def test_the_figures_are_those_of_the_workspace(live):
    fates = [clip["drop_reason"] or "kept" for clip in exported(live.up.workspace)]
    assert {"kept"} < set(fates)
    counted = live.prometheus.values("vlogmine_clips_total > 0", "outcome")
    assert counted == {fate: fates.count(fate) for fate in fates}
    [video] = live.up.workspace.glob("objects/videos/*")  # the one with no kept clip is deleted
    size = video.stat().st_size
    patiently(lambda: live.prometheus.values(f"vlogmine_store_video_bytes == {size}"))
    assert live.prometheus.values("vlogmine_disk_bytes", "disk").keys() == {"store", "scratch"}


def test_others_report_the_backlog_of_a_service_that_does_not_answer(live):
    assert live.reporters == {"crawler", "catalog"}


def test_the_faults_raise_their_alerts(live):
    expected = {"VlogmineDeadLetters", "VlogmineModelLoadFailed"}
    of_the_machine = {"VlogmineDiskNearlyFull", "VlogmineGpuFallback"}
    # A stall is pending whenever an event waits, and a service is down until it has started.
    patiently(
        lambda: live.prometheus.values("ALERTS", "alertname").keys() - of_the_machine == expected
    )
    letters = {"alertname": "VlogmineDeadLetters", "severity": "warning", "stage": "filter"}
    patiently(lambda: letters in live.heard)


def test_the_rules_name_only_metrics_that_exist(live):
    [group] = live.prometheus.get("rules")["groups"]
    assert {rule["health"] for rule in group["rules"]} == {"ok"}
    named = set(re.findall(r"vlogmine_\w+", " ".join(rule["query"] for rule in group["rules"])))
    assert named <= set(live.prometheus.get("label/__name__/values"))
