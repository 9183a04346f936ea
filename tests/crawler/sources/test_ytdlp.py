"""Real yt-dlp on loopback. Sites that only their own extractor knows are met as its output."""

from types import SimpleNamespace

import pytest

from vlogmine_core.errors import InputError
from vlogmine_core.settings import Settings
from vlogmine_crawler.sources.source import UnavailableError
from vlogmine_crawler.sources.youtube_links import ytdlp_options

CHANNEL = "UC" + "a" * 22


@pytest.fixture
def at(source, web, shared_web):
    return lambda path: source("ytdlp", web.url + path, web=shared_web)


def found_in(page):
    return [(one.url.split("/", 3)[3], one.fetch) for one in page.candidates]


def test_a_video_file_is_known_by_its_name_or_its_first_bytes(at, web, shared_data):
    assert found_in(at("/a.mp4").page("", "")) == [("a.mp4", "http")]
    assert web.requests == []
    (web.folder / "get").symlink_to(shared_data / "vlogs/v74.mp4")
    page = at("/get").page("", "")
    assert (found_in(page), page.cursor) == ([("get", "http")], None)


def test_a_page_with_one_video_is_that_video(at, web):
    video = '<video src="a.mp4" poster="a.jpg"></video>'
    (web.folder / "one.html").write_text(f"<html><title>Tea</title>{video}</html>")
    page = at("/one.html").page("", "")
    assert (found_in(page), page.cursor) == ([("one.html", "ytdlp")], None)
    assert page.candidates[0].title.startswith("Tea")
    assert page.candidates[0].thumbnails == [f"{web.url}/a.jpg"]


def test_a_page_of_several_is_paged(at, web, walk, monkeypatch):
    monkeypatch.setattr("vlogmine_crawler.sources.ytdlp.PAGE_SIZE", 2)
    places = ["a.mp4", "b.mp4", "c.mp4", "ftp://127.0.0.1:1/d.mp4", "e.mp4"]
    videos = "".join(f'<video src="{place}"></video>' for place in places)
    (web.folder / "all.html").write_text(f"<html>{videos}</html>")
    found = walk(at("/all.html"))
    assert found_in(found) == [(f"{name}.mp4", "http") for name in "abce"]
    assert (len(found.pages), found.problems) == (3, ["entry 4: not an http or https URL"])


@pytest.mark.parametrize(
    "text",
    [
        """<rss version="2.0"><channel><item><author>Ada</author>
        <enclosure url="/a.mp4" type="video/mp4"/></item></channel></rss>""",
        """<feed xmlns="http://www.w3.org/2005/Atom"><author><name>Ada</name></author>
        <entry><link rel="enclosure" href="/a.mp4"/></entry></feed>""",
    ],
)
@pytest.mark.parametrize("name", ["latest", "latest.xml"])
def test_a_feed_is_read_as_one(at, web, text, name):
    (web.folder / name).write_text(text)
    page = at(f"/{name}").page("", "")
    assert (found_in(page), page.candidates[0].uploader) == ([("a.mp4", "http")], "127.0.0.1/Ada")


def test_what_holds_no_video_says_so(at, web):
    (web.folder / "text.html").write_text("<html>Words</html>")
    with pytest.raises(InputError, match="no video"):
        at("/text.html").page("", "")
    with pytest.raises(UnavailableError, match="deleted"):
        at("/gone").page("", "")


def test_while_youtube_is_off_ytdlp_has_no_extractor_for_it():
    from yt_dlp import YoutubeDL

    with YoutubeDL(ytdlp_options(Settings())) as ydl:
        assert "Generic" in ydl._ies
        assert [name for name in ydl._ies if "Youtube" in name] == ["YoutubeWebArchive"]


def test_a_youtube_video_on_another_sites_page_is_a_youtube_video(source):
    blog = "http://127.0.0.1:1/blog"
    info = {"extractor_key": "Youtube", "id": "a" * 11, "webpage_url": blog, "channel_id": CHANNEL}
    web = SimpleNamespace(ytdlp=lambda *_: info)
    page = source("ytdlp", blog, web=web).page("", "")
    assert (page.candidates, "YouTube is off" in page.problems[0]) == ([], True)
    [found] = source("ytdlp", blog, youtube=True, web=web).page("", "").candidates
    assert (found.url, found.uploader) == (flat("a")["url"], CHANNEL)


def flat(video_id, **fields):
    url = f"https://www.youtube.com/watch?v={video_id * 11}"
    return {"_type": "url", "ie_key": "Youtube", "url": url, "title": "Tea", **fields}


def test_a_channel_lends_its_videos_its_id_and_a_playlist_does_not(source, walk):
    home, playlist = "https://www.youtube.com/@ada", "https://www.youtube.com/playlist?list=PL1"
    owner = {"channel_id": CHANNEL, "uploader_url": home}
    entries = {
        f"{home}/videos": [flat("a"), flat("b", live_status="is_upcoming")],
        f"{home}/playlists": [{"_type": "url", "ie_key": "YoutubeTab", "url": playlist}],
        playlist: [flat("c", channel_id="UCother"), flat("d", title="[Private video]"), None],
    }

    def ytdlp(url, options):
        start = int(options["playlist_items"].partition(":")[0])
        return {"webpage_url": url, "entries": entries[url][start - 1 :], **owner}

    def listed(url):
        found = walk(source("ytdlp", url, youtube=True, web=SimpleNamespace(ytdlp=ytdlp)))
        return [(one.url[-1], one.uploader, one.unavailable) for one in found.candidates]

    assert listed(home) == [("a", CHANNEL, None), ("b", CHANNEL, "live")]
    assert listed(f"{home}/playlists") == [("c", "UCother", None), ("d", "", "private")]
