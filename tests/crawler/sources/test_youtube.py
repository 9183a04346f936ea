import logging
import time
import traceback
from datetime import datetime

import pytest

from tests.crawler.sources.stand_ins import YouTube
from vlogmine_core.errors import InputError, PassingError, SetupError
from vlogmine_crawler.sources.source import Candidate, UnavailableError, WaitError
from vlogmine_crawler.sources.youtube_api import next_reset

SEARCH = "/youtube/v3/search"
UPLOADS = f"channel:{YouTube.CHANNEL}"


@pytest.fixture
def api(source, youtube):
    def opened(crawler=None, key=youtube.KEY, **fields):
        return source("youtube", youtube.url, crawler, accept_terms=True, key=key, **fields)

    return opened


def test_it_is_off_until_the_terms_are_accepted(source, youtube):
    with pytest.raises(SetupError, match=r"its terms restrict.*accept_terms = true"):
        source("youtube", youtube.url, key=youtube.KEY)
    assert youtube.requests == []


def test_a_search_goes_on_past_short_and_empty_pages(api, youtube, walk, caplog):
    caplog.set_level(logging.DEBUG)
    first = youtube.add("routine & more", license="creativeCommon")
    for _ in range(4):
        youtube.add("routine")
    youtube.page_size = 3
    empty = {"kind": "youtube#searchListResponse", "items": [], "nextPageToken": "P0"}
    youtube.faults[SEARCH] = [(200, {}, empty)]
    found = walk(api(), "routine")
    assert [len(page.candidates) for page in found.pages] == [0, 3, 2]
    assert found.candidates[0] == Candidate(
        f"https://www.youtube.com/watch?v={first}",
        "ytdlp",
        youtube.CHANNEL,
        "CC-BY",
        "routine & more",
        3723,
        [f"{youtube.url}/vi/{first}/hq{name}.jpg" for name in ("default", 1, 2, 3)],
        UPLOADS,
    )
    assert found.candidates[1].licence == "YouTube-Standard"
    assert youtube.KEY not in caplog.text + "".join(call.target for call in youtube.requests)
    assert len(api({"licences": ["CC-BY"]}).page("routine", "").candidates) == 1


def test_uploads_cost_no_search_and_name_each_outcome(api, youtube, walk):
    youtube.add("fine")
    youtube.add("hidden", privacyStatus="private")
    youtube.add("gone", privacyStatus="privacyStatusUnspecified")
    youtube.add("soon", live="upcoming")
    youtube.add("adult", rating="ytAgeRestricted")
    youtube.page_size = 2
    opened = api(channels=["@ada"], daily_searches=0)
    outcomes = [one.unavailable for one in walk(opened, *opened.listings()).candidates]
    assert outcomes == [None, "private", "deleted", "live", "blocked"]
    assert (opened.searches, len(youtube.calls("/channels"))) == (False, 1)
    assert opened.check() == "the key works"
    with pytest.raises(UnavailableError, match="deleted"):
        opened.page("channel:@nobody", "")


def test_the_days_searches_are_counted_across_restarts(api, youtube):
    youtube.add("routine")
    api(daily_searches=1).page("routine", "")
    with pytest.raises(WaitError, match="quota exhausted") as raised:
        api(daily_searches=1).page("routine", "")
    assert raised.value.until == next_reset(time.time())
    assert len(youtube.calls("/search")) == 1
    assert len(api(daily_searches=1).page(UPLOADS, "").candidates) == 1


@pytest.mark.parametrize(
    ("fault", "outcome"),
    [
        (YouTube.error(403, "quotaExceeded"), "quota_exhausted"),
        (YouTube.error(429, "rateLimitExceeded", "Search Queries per day"), "quota_exhausted"),
        (YouTube.error(403, "rateLimitExceeded"), "rate_limited"),
        ((429, {"Retry-After": "60"}, b""), "rate_limited"),
    ],
)
def test_googles_word_on_a_limit_is_kept(api, youtube, fault, outcome):
    youtube.faults[SEARCH] = [fault]
    with pytest.raises(WaitError) as raised:
        api().page("routine", "")
    assert raised.value.outcome == outcome
    assert (raised.value.until == next_reset(time.time())) == (outcome == "quota_exhausted")


@pytest.mark.parametrize(
    ("now", "reset"),
    [
        ("2026-01-15T07:59Z", "2026-01-15T08:00Z"),
        ("2026-03-08T08:00Z", "2026-03-09T07:00Z"),
        ("2026-11-01T07:30Z", "2026-11-02T08:00Z"),
    ],
)
def test_quotas_renew_at_midnight_pacific(now, reset):
    now, reset = (datetime.fromisoformat(text).timestamp() for text in (now, reset))
    assert next_reset(now) == reset


def test_no_error_repeats_the_key(api, youtube):
    suspended = f"Consumer 'api_key:{youtube.KEY}' has been suspended."
    youtube.faults[SEARCH] = [youtube.error(403, "forbidden", suspended), (500, {}, b"")]
    with pytest.raises(InputError, match="has been suspended") as raised:
        api().page("routine", "")
    assert youtube.KEY not in "".join(traceback.format_exception(raised.value))
    with pytest.raises(PassingError, match="500"):
        api().page("routine", "")
    with pytest.raises(InputError, match="API key not valid"):
        api(key="wrong").check()
    with pytest.raises(SetupError, match="holds a space") as raised:
        api(key="open\nsesame")
    assert "sesame" not in str(raised.value)


def test_a_token_that_has_expired_ends_the_round(api):
    page = api().page("routine", "expired")
    assert page.cursor is None
    assert "expired" in page.problems[0]


def test_without_a_key_it_reads_channel_feeds(api, source, youtube):
    video_id = youtube.add("Tea <3")
    youtube.faults["/feeds/videos.xml"] = [(404, {}, b"")]
    opened = api(key="", channels=[youtube.CHANNEL])
    assert (opened.searches, opened.listings()) == (False, [UPLOADS])
    with pytest.raises(PassingError):
        opened.page(UPLOADS, "")
    feed = f"{youtube.url}/feeds/videos.xml?channel_id={youtube.CHANNEL}"
    for page in opened.page(UPLOADS, ""), source("feed", feed, youtube=True).page("", ""):
        [found] = page.candidates
        assert (found.url[-11:], found.uploader) == (video_id, youtube.CHANNEL)
        assert (found.title, len(found.thumbnails)) == ("Tea <3", 4)
    assert source("feed", feed).page("", "").candidates == []
    with pytest.raises(SetupError, match="needs a key"):
        api(key="", channels=["@ada"])
