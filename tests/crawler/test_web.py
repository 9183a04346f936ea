import gzip
import socket
import subprocess
import time
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.crawler.crawls import open_web
from tests.web import serving
from vlogmine_core.errors import InputError, PassingError, SetupError
from vlogmine_core.settings import Settings
from vlogmine_crawler.sources.source import WaitError
from vlogmine_crawler.state.tables import State, formats
from vlogmine_crawler.web import client as web_module
from vlogmine_crawler.web import pacing
from vlogmine_crawler.web.guard import Guard, RefusedError, guarded, is_public


@pytest.fixture
def crawler(tmp_path):
    """Each call is another copy of the crawler."""
    return lambda **rules: open_web(Settings(crawler=rules), tmp_path / "db", ["127.0.0.1"])


def test_copies_share_a_host_s_rate_limit(web, crawler):
    with crawler(requests_per_second=5) as one, crawler(requests_per_second=5) as other:
        started = time.time()
        for _ in range(pacing.BURST // 2 + 3):
            one.get(web.url)
            other.get(web.url)
        assert time.time() - started >= 6 / 5


@pytest.mark.parametrize("as_date", [False, True])
def test_copies_share_a_retry_after(web, crawler, as_date):
    until = time.time() + 500
    web.answers["/"] = [(503, {"Retry-After": formatdate(until) if as_date else "500"}, b"")]
    for _ in range(2):
        with crawler() as copy, pytest.raises(WaitError) as raised:
            copy.get(web.url)
        assert raised.value.until == pytest.approx(until, abs=30)
    assert web.requests == ["/"]


@given(st.text() | st.integers().map(str) | st.datetimes().map(lambda t: t.ctime()))
def test_any_retry_after_is_a_bounded_wait(header):
    assert 1 <= pacing.seconds_to_wait(header) <= pacing.LONGEST_HOLD_SECONDS


def test_a_silent_host_is_left_alone_for_a_while(crawler, monkeypatch):
    monkeypatch.setattr(web_module, "TIMEOUT_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent, crawler() as copy:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(PassingError, match="timed out"):
            copy.get(url)
        with pytest.raises(WaitError):
            copy.get(url)


def test_a_quota_outlives_a_restart_and_renews(crawler):
    with crawler() as first:
        first.spend("day", 2, 3, time.time() + 500)
        first.spend("over", 3, 3, time.time() - 1)
    with crawler() as second:
        with pytest.raises(WaitError, match="quota exhausted"):
            second.spend("day", 2, 3, time.time() + 500)
        second.spend("day", 1, 3, time.time() + 500)
        second.spend("over", 3, 3, time.time() + 500)


def test_an_answer_is_unpacked_but_not_past_the_limit(web, crawler, monkeypatch):
    monkeypatch.setattr(web_module, "PAGE_BYTES", 1000)
    packed = {"Content-Encoding": "gzip"}
    web.answers["/"] = [(200, packed, gzip.compress(bytes(size))) for size in (1000, 1001)]
    with crawler() as copy:
        assert copy.get(web.url).content == bytes(1000)
        with pytest.raises(InputError, match="larger"):
            copy.get(web.url)


def test_a_key_follows_no_redirect_and_is_not_logged(web, crawler, caplog):
    caplog.set_level("DEBUG")
    web.answers["/a?key=sesame"] = [(302, {"Location": "/b"}, b"")]
    with crawler() as copy:
        response = copy.get(f"{web.url}/a", {"key": "sesame"}, {"X-Key": "sesame"})
    assert "sesame" not in f"{response.request.url} {response.request.headers} {caplog.text}"


def test_the_guard_goes_by_the_address_that_is_connected_to(web, crawler, tmp_path, monkeypatch):
    real = socket.getaddrinfo
    with serving(tmp_path / "other", "127.0.0.2") as other, crawler() as copy:
        web.answers["/"] = [(302, {"Location": other.url}, b"")] * 2
        for ask in (copy.get, lambda url: copy.ytdlp(url, {})):
            with pytest.raises(RefusedError):
                ask(web.url)
        # A harmless name whose address is private.
        monkeypatch.setattr(socket, "getaddrinfo", lambda _, *more: real("127.0.0.2", *more))
        with pytest.raises(RefusedError):
            copy.get(other.url.replace("127.0.0.2", "videos.invalid"))
    assert other.requests == []


@pytest.mark.parametrize(
    "address",
    [
        "10.1.2.3",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "::1",
        "fe80::1",
        "fd00::1",
        "fec0::1",
        "::ffff:127.0.0.1",
        "::10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
    ],
)
def test_the_check_alone_knows_private_addresses(address):
    Guard(["NAS.example"], Settings()).check("nas.example", address)
    with pytest.raises(RefusedError):
        Guard(["nas.example"], Settings()).check("videos.example", address)


def test_the_check_alone_knows_public_addresses():
    assert all(map(is_public, ["8.8.8.8", "2001:4860:4860::8888", "64:ff9b::808:808"]))


@pytest.mark.parametrize("host", ["www.YouTube.com.", b"youtu.be", "r1.googlevideo.com"])
def test_the_check_alone_stops_the_look_up_of_youtube_while_it_is_off(host):
    on = Settings(crawler={"sources": {"tube": {"kind": "youtube", "accept_terms": True}}})
    Guard([], on).hear("socket.getaddrinfo", (host, 443))
    Guard([], Settings()).hear("socket.getaddrinfo", ("notyoutube.com", 443))
    with pytest.raises(RefusedError, match="YouTube is off"):
        Guard([], Settings()).hear("socket.getaddrinfo", (host, 443))


def test_a_failed_connection_says_that_the_proxy_is_not_used(web, crawler, monkeypatch):
    monkeypatch.setenv("http_proxy", web.url)
    with socket.socket() as closed, crawler() as copy:
        closed.bind(("127.0.0.1", 0))
        for exempt in ("", "127.0.0.1"):
            monkeypatch.setenv("no_proxy", exempt)
            with pytest.raises(PassingError) as raised:
                copy.get(f"http://127.0.0.1:{closed.getsockname()[1]}")
            assert ("names a proxy" in str(raised.value)) == (not exempt)
    assert web.requests == []


def test_no_other_program_runs_under_the_guard():
    with guarded(Guard([], Settings())), pytest.raises(PermissionError):
        subprocess.run(["true"])
    subprocess.run(["true"], check=True)


def test_a_newer_database_is_refused(state):
    with state.writing() as db:
        db.execute(formats.update().values(version=2))
    with pytest.raises(SetupError, match="newer"):
        State(Settings(), state.sqlite_file).is_served()
