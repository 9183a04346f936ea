"""Plain files by HTTP, and pages by the real yt-dlp."""

import json
import time

import av
import pytest

from tests.videos import shot, write_video
from tests.web import serving
from vlogmine_core.errors import InputError, PassingError, SetupError
from vlogmine_core.events_pb2 import Video, VideoScored
from vlogmine_core.settings import Settings
from vlogmine_crawler.downloads.stage import fetch_video
from vlogmine_crawler.sources.source import WaitError
from vlogmine_crawler.web.extraction import RATE_LIMITED, meaning_of
from vlogmine_crawler.web.guard import RefusedError

HTML = {"Content-Type": "text/html"}


@pytest.fixture
def fetch(store, tmp_path):
    def fetch(url, how="", licence=None, **rules):
        hosts = ["127.0.0.1"] if how else []
        event = VideoScored(video=Video(url=url, fetch=how, named_hosts=hosts, licence=licence))
        settings = Settings(crawler={"requests_per_second": 1000, **rules})
        return fetch_video(event, store, settings, tmp_path / "crawler.sqlite")[0].video

    return fetch


def page(web, media, file="page.html"):
    (web.folder / file).write_text(f'<html><video src="{media}"></video></html>')
    return f"{web.url}/{file}"


def described(web, media, file="page.html", **more):
    about = {"@context": "https://schema.org", "@type": "VideoObject", "contentUrl": media, **more}
    script = f'<script type="application/ld+json">{json.dumps(about)}</script>'
    (web.folder / file).write_text(f"<html><head>{script}</head></html>")
    return f"{web.url}/{file}"


def test_a_url_is_downloaded_once_and_named_by_its_content(web, store, fetch):
    (web.folder / "a.mp4").write_bytes(b"abc")
    web.answers["/moved"] = [(302, {"Location": "/a.mp4"}, b"")]
    video = fetch(f"{web.url}/moved")
    assert (video.id, video.uploader) == ("ba7816bf8f01cfea4141",) * 2
    assert store.get(video.object_key) == b"abc"
    assert fetch(f"{web.url}/moved") == video
    assert web.requests == ["/moved", "/a.mp4"]


@pytest.mark.parametrize(
    ("answer", "passing", "cause"),
    [
        ((404, {}, b""), False, "deleted: .*404 Not Found"),
        ((401, {}, b""), False, "private"),
        ((451, {}, b""), False, "blocked"),
        ((503, {}, b""), True, "503"),
        ((429, {"Retry-After": "900"}, b""), True, "rate limited"),
        ((200, {"Content-Length": "900"}, b"part"), True, "the download failed"),
        ((200, HTML, b"<p>"), False, "a web page"),
        ((200, {"Content-Length": "9000"}, b""), False, "max_download_gb"),
        ((200, {}, bytes(9000)), False, "max_download_gb"),
        ((302, {"Location": "ftp://127.0.0.1/a"}, b""), False, "cannot be downloaded"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faults_are_named_and_store_nothing(web, store, fetch, answer, passing, cause):
    web.answers["/a"] = [answer]
    with pytest.raises(InputError, match=cause) as raised:
        fetch(f"{web.url}/a", "http", max_download_gb=1e-6)
    assert isinstance(raised.value, PassingError) == passing
    assert store.keys("videos/") == []


def test_a_short_retry_after_is_sat_out(web, fetch):
    web.answers["/a"] = [(429, {"Retry-After": "1"}, b""), (200, {}, b"abc")]
    started = time.time()
    assert fetch(f"{web.url}/a").id
    assert time.time() - started >= 1


def test_a_full_budget_or_the_wrong_licence_holds_the_download_back(web, store, fetch):
    with pytest.raises(InputError, match="its licence is CC-BY-NC"):
        fetch(f"{web.url}/a.mp4", licence="CC-BY-NC", licences=["CC-BY"])
    store.put("videos/old", bytes(2000))
    with pytest.raises(SetupError, match="disk_budget_gb"):
        fetch(f"{web.url}/a.mp4", disk_budget_gb=1e-6)
    assert web.requests == []


def test_a_title_chooses_no_path(web, store, fetch, tmp_path, monkeypatch):
    monkeypatch.chdir(web.folder)
    (web.folder / "a.mp4").write_bytes(b"abc")
    url = described(web, f"{web.url}/a.mp4", "p.html", name="../%(id)s", author="Ada")
    video = fetch(url, "ytdlp")
    assert (video.title, video.uploader) == ("../%(id)s", "127.0.0.1/Ada")
    assert store.get(video.object_key) == b"abc"
    assert {path.name for path in tmp_path.iterdir()} == {"web", "store", "crawler.sqlite"}
    assert {path.name for path in web.folder.iterdir()} == {"a.mp4", "p.html"}


def test_what_the_page_reveals_is_checked_before_the_download(web, fetch):
    stream = hls(web, {"one": ("avc1.4d401f", 360, ["a.ts"])})
    with pytest.raises(InputError, match="its licence is unknown"):
        fetch(described(web, stream), "ytdlp", licences=["CC-BY"])
    with pytest.raises(InputError, match="max_hours"):
        fetch(described(web, stream, duration="PT7H"), "ytdlp")
    assert "/a.ts" not in web.requests


@pytest.mark.parametrize(
    ("answer", "kind", "cause"),
    [
        ((200, {"Content-Length": "900"}, b"part"), PassingError, "the download failed"),
        ((200, {}, bytes(9000)), InputError, "max_download_gb"),
        ((404, {}, b""), InputError, "deleted"),
        ((503, {}, b""), PassingError, "503"),
        ((429, {"Retry-After": "900"}, b""), WaitError, "rate limited"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_ytdlp_s_faults_are_named_and_store_nothing(web, store, fetch, answer, kind, cause):
    web.answers["/a.mp4"] = [answer] * 5
    with pytest.raises(kind, match=cause):
        fetch(page(web, f"{web.url}/a.mp4"), "ytdlp", max_download_gb=1e-6)
    assert store.keys("videos/") == []


def test_a_slow_download_is_given_up(web, fetch):
    (web.folder / "a.mp4").write_bytes(b"abc")
    for url, how in ((f"{web.url}/a.mp4", ""), (page(web, f"{web.url}/a.mp4"), "ytdlp")):
        with pytest.raises(InputError, match="max_download_minutes"):
            fetch(url, how, max_download_minutes=1e-9)


def hls(web, streams):
    lines = ["#EXTM3U"]
    for name, (codec, height, parts) in streams.items():
        size = f"{height * 16 // 9}x{height}"
        lines += [f'#EXT-X-STREAM-INF:BANDWIDTH={height},CODECS="{codec}",RESOLUTION={size}']
        lines += [f"{name}.m3u8"]
        listed = "".join(f"#EXTINF:1,\n{part}\n" for part in parts)
        head = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n"
        (web.folder / f"{name}.m3u8").write_text(f"{head}{listed}#EXT-X-ENDLIST\n")
    (web.folder / "all.m3u8").write_text("\n".join(lines))
    return f"{web.url}/all.m3u8"


def test_h264_is_taken_at_the_capped_height(web, store, fetch):
    write_video(web.folder / "a.ts", shot(1, 10))
    offered = {"small": ("avc1.4d401f", 360, ["no"]), "right": ("avc1.4d401f", 480, ["a.ts"])}
    offered |= {"vp9": ("vp09.00.10.08", 720, ["no"]), "large": ("avc1.640028", 1080, ["no"])}
    video = fetch(hls(web, offered), "ytdlp")
    with store.local_file(video.object_key) as path, av.open(str(path)) as container:
        assert len(list(container.decode(video=0))) == 10
    assert "/no" not in web.requests


def test_a_missing_fragment_leaves_no_video_with_a_hole(web, store, fetch):
    (web.folder / "a.ts").write_bytes(b"abc")
    with pytest.raises(InputError):
        fetch(hls(web, {"one": ("avc1.4d401f", 360, ["a.ts", "gone.ts", "a.ts"])}), "ytdlp")
    assert "/gone.ts" in web.requests
    assert store.keys("videos/") == []


def test_no_download_is_led_to_a_host_that_was_not_named(web, store, fetch, tmp_path):
    with serving(tmp_path / "other", "127.0.0.2") as other:
        (other.folder / "a.mp4").write_bytes(b"abc")
        target = f"{other.url}/a.mp4"
        web.answers["/moved"] = [(302, {"Location": target}, b"")] * 9
        ways = [(f"{web.url}/moved", ""), (f"{web.url}/moved", "ytdlp"), (target, "http")]
        ways += [(page(web, target), "ytdlp"), (page(web, f"{web.url}/moved", "b.html"), "ytdlp")]
        ways += [(hls(web, {"one": ("avc1.4d401f", 360, [target])}), "ytdlp")]
        for url, how in ways:
            with pytest.raises(RefusedError, match=r"private address 127\.0\.0\.2"):
                fetch(url, how)
        assert other.requests == []
        assert fetch(target).id  # typed, and so named


def test_no_download_reads_a_local_file(web, store, fetch, tmp_path):
    own = tmp_path / "own.mp4"
    own.write_bytes(b"abc")
    web.answers["/moved"] = [(302, {"Location": own.as_uri()}, b"")] * 9
    ways = [(f"{web.url}/moved", ""), (f"{web.url}/moved", "ytdlp"), (own.as_uri(), "ytdlp")]
    ways += [(own.as_uri(), "http"), (page(web, own.as_uri()), "ytdlp")]
    ways += [(hls(web, {"one": ("avc1.4d401f", 360, [own.as_uri()])}), "ytdlp")]
    for url, how in ways:
        with pytest.raises(InputError):
            fetch(url, how)
    assert store.keys("videos/") == []


@pytest.mark.parametrize(
    ("message", "outcome"),
    [
        ("Private video. Sign in if you've been granted access to this video", "private"),
        ("Video unavailable. This video has been removed by the uploader", "deleted"),
        ("Video unavailable", "deleted"),
        ("The uploader has not made this video available in your country", "blocked"),
        ("This live event will begin in 3 hours.", "live"),
        ("Sign in to confirm you\u2019re not a bot.", "rate limited"),
        ("Video unavailable. This content isn't available, try again later.", "rate limited"),
    ],
)
def test_youtube_s_words_get_their_outcome(message, outcome):
    if RATE_LIMITED.search(message):
        assert outcome == "rate limited"
    else:
        assert meaning_of(f"ERROR: [youtube] privateLive: {message}").outcome == outcome
