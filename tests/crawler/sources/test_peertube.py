import time

import pytest

from vlogmine_core.errors import InputError, PassingError
from vlogmine_crawler.sources.source import Candidate, WaitError

SEARCH = "/api/v1/search/videos"


def test_a_search_is_paged_and_an_uploader_can_be_followed(source, peertube, walk):
    first = peertube.add("routine", "bo", licence={"id": 2, "label": "Attribution - Share Alike"})
    for _ in range(120):
        peertube.add("routine")
    peertube.add("lunch", "bo")
    opened = source("peertube", peertube.url)
    found = walk(opened, "routine")
    assert [len(page.candidates) for page in found.pages] == [100, 21]
    assert found.candidates[0] == Candidate(
        first["url"],
        "ytdlp",
        "127.0.0.1/accounts/bo",
        "CC-BY-SA",
        "routine",
        300,
        [peertube.url + first["previewPath"]],
        f"account:{peertube.url}/accounts/bo",
    )
    assert found.candidates[1].licence == ""
    followed = walk(opened, found.candidates[0].follow).candidates
    assert [one.title for one in followed] == ["routine", "lunch"]


def test_named_channels_are_listed_instead_of_a_search(source, peertube):
    peertube.add("lunch")
    opened = source("peertube", peertube.url, channels=["ada_channel", "nobody"])
    assert not opened.searches
    assert opened.check() == "lists 1"
    with pytest.raises(InputError, match="404 Channel not found"):
        opened.page(opened.listings()[1], "")


def test_the_licence_filter_goes_to_the_server_unless_unknown_is_allowed(source, peertube):
    for number in (1, 4, 7, None):
        peertube.add("routine", licence={"id": number, "label": "Unknown"})
    for allowed, count in (["CC-BY", "CC0"], 2), (["CC-BY", "unknown"], 4):
        opened = source("peertube", peertube.url, {"licences": allowed})
        assert len(opened.page("routine", "").candidates) == count


def test_live_private_sensitive_and_broken_entries(source, peertube):
    peertube.add("routine", isLive=True)
    peertube.add("routine", privacy={"id": 5, "label": "Password protected"})
    peertube.add("routine", url="file:///videos/a.mp4")
    peertube.add("routine", duration="long")
    peertube.add("routine", nsfw=True)
    page = source("peertube", peertube.url).page("routine", "")
    assert [one.unavailable for one in page.candidates] == ["live", "private"]
    assert [problem[:17] for problem in page.problems] == ["entry 3: not an h", "entry 4: duration"]


def test_an_empty_page_is_not_the_last_and_a_fault_is_no_empty_page(source, peertube):
    peertube.faults[SEARCH] = [
        (200, {}, {"total": 150, "data": []}),
        (200, {}, b"<html>Back soon</html>"),
        (502, {}, b"Bad gateway"),
        (429, {"Retry-After": "10"}, b"Too many requests, please try again later."),
    ]
    opened = source("peertube", peertube.url)
    assert opened.page("routine", "").cursor == "100"
    for cause in ("not this service's", "502"):
        with pytest.raises(PassingError, match=cause):
            opened.page("routine", "100")
    with pytest.raises(WaitError) as raised:
        opened.page("routine", "100")
    assert raised.value.until == pytest.approx(time.time() + 10, abs=5)
