import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlogmine_core.errors import InputError, PassingError, SetupError
from vlogmine_crawler.sources.feed import NotAFeedError, read_feed
from vlogmine_crawler.sources.links import usable_url
from vlogmine_crawler.sources.source import Candidate, WaitError

SPACES = """xmlns:media="http://search.yahoo.com/mrss/" xmlns:atom="http://www.w3.org/2005/Atom"
    xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd"
    xmlns:creativeCommons="http://backend.userland.com/creativeCommonsRssModule" """


def rss(web, items, head="", name="feed.xml", prologue=""):
    body = head + "".join(f"<item>{item}</item>" for item in items)
    text = f'{prologue}<rss version="2.0" {SPACES}><channel>{body}</channel></rss>'
    (web.folder / name).write_text(text, "utf-8")
    return f"{web.url}/{name}"


def test_media_rss_gives_the_best_rendition_within_the_cap(source, web):
    sizes = "".join(
        f'<media:content url="/{height}.mp4" type="video/mp4" height="{height}" duration="75"/>'
        for height in (1080, 360, 720)
    )
    item = f"""<title>Tea &amp; toast</title><itunes:author>Ada</itunes:author><link>/page</link>
        <media:group>{sizes}</media:group><media:thumbnail url="t.jpg"/>
        <media:license href="https://creativecommons.org/licenses/by/4.0/">Mine</media:license>"""
    [found] = source("feed", rss(web, [item])).page("", "").candidates
    assert found == Candidate(
        f"{web.url}/720.mp4",
        "http",
        "127.0.0.1/Ada",
        "CC-BY-4.0",
        "Tea & toast",
        75,
        [f"{web.url}/t.jpg"],
    )


def test_enclosures_pages_and_the_feeds_own_licence(source, web):
    licence = "http://creativecommons.org/licenses/by-nc/2.0/"
    items = [
        '<enclosure url="/get?id=1" type="video/mp4"/><itunes:duration>1:02:03</itunes:duration>',
        "<link>/watch/2</link><author>ada@example.org</author>",
        '<link>/3</link><enclosure url="/3.mp3" type="audio/mpeg"/>',
    ]
    url = rss(web, items, f"<creativeCommons:license>{licence}</creativeCommons:license>")
    page = source("feed", url).page("", "")
    assert [(one.url, one.fetch, one.licence, one.duration_seconds) for one in page.candidates] == [
        (f"{web.url}/get?id=1", "http", "CC-BY-NC-2.0", 3723),
        (f"{web.url}/watch/2", "ytdlp", "CC-BY-NC-2.0", None),
    ]
    assert all(one.uploader and "@" not in one.uploader for one in page.candidates)
    assert page.problems == ["entry 3: sound only"]


def test_a_paged_feed_is_followed_and_a_ring_ends(source, web, walk, monkeypatch):
    monkeypatch.setattr("vlogmine_crawler.sources.feed.MOST_PAGES", 3)
    rss(web, ["<link>/2</link>"], '<atom:link rel="next" href="feed.xml"/>', "old.xml")
    url = rss(web, ["<link>/1</link>"], '<atom:link rel="next" href="old.xml"/>')
    assert [one.url[-1] for one in walk(source("feed", url)).candidates] == ["1", "2", "1"]


def test_a_feed_cannot_name_a_local_file_a_bucket_or_youtube(source, web, tmp_path):
    own = tmp_path / "own.mp4"
    own.write_text("sesame")
    places = [own.as_uri(), "s3://bucket/a.mp4", "https://youtu.be/abcdefghijk", "http://[bad"]
    items = [f'<enclosure url="{place}" type="video/mp4"/>' for place in places]
    items += [f'<title>&own;</title><link>{own}</link><media:thumbnail url="{own.as_uri()}"/>']
    url = rss(web, items, prologue=f'<!DOCTYPE rss [<!ENTITY own SYSTEM "{own.as_uri()}">]>')
    page = source("feed", url).page("", "")
    [found] = page.candidates
    assert (found.url, found.fetch, found.thumbnails) == (f"{web.url}{own}", "http", [])
    assert "sesame" not in found.title
    assert len(page.problems) == 4
    assert "YouTube is off" in page.problems[2]


def test_an_answer_that_is_a_files_name_does_not_open_it(source, web):
    rss(web, ["<link>/1</link>"])
    web.answers["/name"] = [(200, {}, bytes(web.folder / "feed.xml"))]
    with pytest.raises(NotAFeedError):
        source("feed", f"{web.url}/name").page("", "")


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        ((404, {}, b""), InputError),
        ((502, {}, b""), PassingError),
        ((503, {"Retry-After": "60"}, b""), WaitError),
        ((200, {"Content-Type": "text/html"}, b"<html>Sign in</html>"), NotAFeedError),
    ],
)
def test_a_fault_is_named_without_the_feeds_token(source, web, answer, kind):
    web.answers["/f?token=sesame"] = [answer]
    with pytest.raises(InputError) as raised:
        source("feed", f"{web.url}/f?token=sesame").page("", "")
    assert raised.type is kind
    assert "sesame" not in str(raised.value)


@pytest.mark.parametrize("kind", ["feed", "ytdlp"])
@pytest.mark.parametrize(
    ("location", "cause"),
    [
        ("https://www.youtube.com/feeds/videos.xml?channel_id=UC1", "YouTube is off.*accept_terms"),
        ("/videos/feed.xml", "not an http"),
        ("http://me:sesame@127.0.0.1/feed", "password"),
    ],
)
def test_a_location_that_cannot_work(source, kind, location, cause):
    with pytest.raises(SetupError, match=cause):
        source(kind, location)


@given(st.sampled_from(["", "//", "http://", "file:", "http://xn--"]), st.text(max_size=12))
def test_any_link_is_a_web_url_or_none(start, rest):
    url = usable_url(start + rest, "http://127.0.0.1/feed")
    assert url == "" or (url.startswith(("http://", "https://")) and usable_url(url) == url)


@given(st.lists(st.sampled_from(["<rss>", "<item>", "</item>", "&#xD800;", "<![", "<link>", "\0"])))
def test_a_broken_feed_is_read_or_refused(pieces):
    request = httpx.Request("GET", "http://127.0.0.1/feed")
    try:
        _, entries = read_feed(httpx.Response(200, text="".join(pieces), request=request))
    except NotAFeedError:
        return
    assert len(entries) <= pieces.count("<item>")
