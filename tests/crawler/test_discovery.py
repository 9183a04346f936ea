"""The schedule of pages, with a source that answers as each test says."""

import time
from contextlib import closing
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.crawler.crawls import SITE, Crawl
from tests.videos import backdrop
from tests.web import serving
from vlogmine_core.errors import InputError, PassingError
from vlogmine_core.events_pb2 import Video, VideoScored, Yield
from vlogmine_core.settings import Settings
from vlogmine_core.settings.sources import SourceSettings
from vlogmine_crawler.budget import tallies
from vlogmine_crawler.discovery.candidates import Origin, Scope
from vlogmine_crawler.discovery.reading import Discovery, working_scope
from vlogmine_crawler.discovery.screening import video_of
from vlogmine_crawler.discovery.thumbnails import Gate
from vlogmine_crawler.sources.source import Candidate, Page, Source, WaitError
from vlogmine_crawler.state.tables import State


class Scripted(Source):
    def __init__(self, answer, queries=(), location=SITE):
        own = SourceSettings(kind="feed", location=location, queries=queries, key="sesame")
        super().__init__(own, Settings(), None)
        self.searches, self.answer, self.asked = bool(queries), answer, []

    def page(self, query, cursor):
        self.asked.append((query, cursor))
        if isinstance(answer := self.answer(query, cursor), Exception):
            raise answer
        return answer


def page(*names, cursor=None, **fields):
    return Page([Candidate(f"{SITE}{name}", "http", **fields) for name in names], cursor)


@pytest.fixture
def read(state, store):
    """As a crawler that has just started."""

    def read(source, pages=99, wake=False):
        with closing(State(Settings(), state.sqlite_file)) as own:
            discovery = Discovery("site", source, own, store)
            if wake:
                discovery.listings.wake()
            source.asked.clear()
            for _ in range(pages):
                if not discovery.read_next():
                    break
        return source.asked

    return read


def test_a_cursor_outlives_a_restart_and_an_empty_page(read, state):
    pages = {"": page("a", cursor="2"), "2": page(cursor="3"), "3": page("a", "b")}
    source = Scripted(lambda _, cursor: pages[cursor])
    assert read(source, pages=1) == [("", "")]
    assert read(source) == [("", "2"), ("", "3")]
    assert read(source) == []
    assert len(read(source, pages=1, wake=True)) == 1
    assert read(Scripted(lambda *_: page(), location=f"{SITE}moved")) == [("", "")]
    assert Crawl(state).summary().outcomes == {"found": 2}


def test_a_search_is_read_again_only_as_far_as_it_is_new(read, monkeypatch):
    source = Scripted(lambda _, at: page(f"v{at}", cursor=None if at else "2"), ["q"])
    assert len(read(source)) == 2
    later = time.time() + 25 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert read(source) == [("q", "")]


def test_a_failing_source_rests_and_its_error_hides_the_key(read, state):
    crawl = Crawl(state, sources={"site": {"kind": "feed"}})
    source = Scripted(lambda *_: PassingError("bad key sesame"), list("abcdefg"))
    assert len(read(source)) == 3
    assert crawl.summary().sources["site"].error == "bad key [key]"
    source.answer = lambda *_: KeyError("sesame")
    assert len(read(source, wake=True)) == 1
    assert b"sesame" not in state.sqlite_file.read_bytes()
    source.answer = lambda *_: page()
    assert len(read(source, wake=True)) == 7
    assert crawl.summary().sources["site"].error is None


def test_a_spent_quota_stops_searches_but_not_the_following_of_who_paid(read, state):
    spent = WaitError("quota_exhausted", time.time() + 500)
    answers = [page("a", uploader="ada", follow="more of ada"), spent, page("b")]
    source = Scripted(lambda *_: answers.pop(0), list("abc"))
    assert len(read(source)) == 2
    with state.writing() as db:
        tallies.hear_total(db, Yield(dimension="uploader", name="ada", videos=1, kept_clips=3))
    assert read(source, pages=1, wake=True) == [("more of ada", "")]
    assert read(source) == []


def test_a_query_that_pays_gets_more_pages_and_the_others_still_get_some(read, state):
    source = Scripted(lambda q, at: page(q + at, cursor=f"{at}x"), ["good", "bad", "new"])
    with state.writing() as db:
        for name, clips in (("good", 40), ("bad", 0)):
            tallies.hear_total(db, Yield(dimension="query", name=name, videos=10, kept_clips=clips))
    asked = [query for query, _ in read(source, pages=15)]
    assert asked.count("good") > asked.count("new") > asked.count("bad") > 0


def test_a_source_that_was_removed_or_turned_off_downloads_nothing(state):
    crawl = Crawl(state)
    crawl.list("a")
    on = {"site": {"kind": "feed", "location": SITE}}
    for sources, has_work in (({}, False), ({"site": {"kind": "youtube"}}, False), (on, True)):
        scope = working_scope(Settings(crawler={"sources": sources}), state)
        assert crawl.queue.has_work(scope) == has_work


@given(st.sampled_from(["file:///a.mp4", "s3://a/b", "http://a:b@c/", "http://", ""]), st.text())
def test_a_remote_source_names_only_web_addresses(start, rest):
    for fetch in ("file", "s3", "http", "ytdlp"):
        try:
            video = video_of(Candidate(start + rest, fetch, title=rest), Scripted(None), "")
        except InputError:
            continue
        assert (start, video.fetch in ("http", "ytdlp")) == ("http://", True)
        assert video.named_hosts == ["videos.invalid"]


def test_missing_thumbnails_drop_no_video_and_reach_no_private_host(web, state, store, tmp_path):
    jpeg = BytesIO()
    Image.fromarray(backdrop(1, 1280, 720)).save(jpeg, "JPEG")
    (web.folder / "good.jpg").write_bytes(jpeg.getvalue())
    (web.folder / "broken.jpg").write_bytes(jpeg.getvalue()[:200])
    web.answers["/grey.jpg"] = [(404, {"Content-Type": "image/jpeg"}, jpeg.getvalue())] * 2
    crawl = Crawl(state)
    with serving(tmp_path / "other", "127.0.0.2") as other:
        bad = [f"{web.url}/grey.jpg", f"{web.url}/broken.jpg", f"{other.url}/a.jpg"]
        local = (web.folder / "good.jpg").as_uri()
        for name, urls in (("some", [*bad, f"{web.url}/good.jpg"]), ("none", [*bad, local])):
            video = Video(url=SITE + name, named_hosts=["127.0.0.1"])
            candidate = Candidate(video.url, "http", thumbnails=urls)
            crawl.candidates.add([(candidate, video)], Origin("site"))
        gate = Gate(state, store, crawl.settings)
        [event] = gate.events(Scope())
    assert other.requests == []
    assert [Image.open(BytesIO(one)).width for one in event.thumbnails] == [448]
    gate.hear(VideoScored(video=event.video, score=0.0))
    assert crawl.mine() == ["none"]
    assert store.keys("candidates/") == []
