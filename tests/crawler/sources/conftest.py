from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.crawler.crawls import open_web
from tests.crawler.sources import stand_ins
from vlogmine_core.settings import Settings
from vlogmine_core.settings.sources import SourceSettings
from vlogmine_crawler.sources import open_source


@pytest.fixture(scope="module")
def shared_web(tmp_path_factory):
    """For yt-dlp, whose worker is slow to start."""
    settings = Settings(crawler={"requests_per_second": 10_000})
    with open_web(settings, tmp_path_factory.mktemp("web") / "db", ["127.0.0.1"]) as web:
        yield web


@pytest.fixture
def source(tmp_path):
    """Opens a source with the real Web. One test's sources share a state, as after a restart."""
    with ExitStack() as stack:

        def opened(kind, location="", crawler=None, youtube=False, web=None, **fields):
            own = SourceSettings(kind=kind, location=str(location), **fields)
            switch = {"youtube": {"kind": "youtube", "accept_terms": True}} if youtube else {}
            limits = {"requests_per_second": 10_000, "sources": {"own": own, **switch}}
            settings = Settings(crawler=limits | (crawler or {}))
            web = web or stack.enter_context(open_web(settings, tmp_path / "db", ["127.0.0.1"]))
            return open_source(own, settings, web)

        yield opened


@pytest.fixture
def walk():
    def every_page(source, query=""):
        pages = [source.page(query, "")]
        while pages[-1].cursor is not None:
            pages.append(source.page(query, pages[-1].cursor))
        return SimpleNamespace(
            pages=pages,
            candidates=[candidate for page in pages for candidate in page.candidates],
            problems=[problem for page in pages for problem in page.problems],
        )

    return every_page


@pytest.fixture
def peertube():
    with stand_ins.running(stand_ins.PeerTube()) as service:
        yield service


@pytest.fixture
def archive():
    with stand_ins.running(stand_ins.Archive()) as service:
        yield service


@pytest.fixture
def youtube():
    with stand_ins.running(stand_ins.YouTube()) as service:
        yield service
