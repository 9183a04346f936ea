"""Who is answered, and with which files."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.catalog.web.sites import film, served
from vlogmine_catalog.web.listening import address, listen
from vlogmine_core.errors import SetupError
from vlogmine_core.settings import UiSettings


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("safety")
    with served(folder / "work", retry=lambda: "done") as site:
        site.video = site.add(film(folder / "a.mp4"))
        yield site


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    with served(tmp_path_factory.mktemp("locked"), ui={"token": "sesame\n"}) as site:
        yield site


@pytest.mark.parametrize("token", ["", " \n"])
@pytest.mark.parametrize("host", ["0.0.0.0", "::", "pages.example"])
def test_beyond_loopback_it_does_not_start_without_a_token(host, token):
    with pytest.raises(SetupError, match=r"set ui\.token"):
        listen(UiSettings(host=host, port=0, token=token))


def test_a_taken_port_is_named_or_passed_over():
    with listen(UiSettings(port=0)) as first:
        taken = UiSettings(port=first.getsockname()[1])
        with pytest.raises(SetupError, match=f"port {taken.port}: Address already in use$"):
            listen(taken)
        with listen(taken, or_any_port=True) as second:
            assert second.getsockname()[1] != taken.port
    assert address("::", 80) == "http://[::1]:80"


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:9000", 200),
        ("[::1]:9000", 200),
        ("other.example", 403),
        ("localhost.other.example", 403),
        ("127.0.0.1.other.example:80", 403),
        ("localhost@other.example", 403),
    ],
)
def test_only_loopback_names_are_served(site, host, status):
    assert site.http.get("/", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    ("method", "headers", "status"),
    [
        ("POST", {"Sec-Fetch-Site": "same-origin"}, 303),
        ("POST", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 403),
        ("POST", {"Sec-Fetch-Site": "same-site"}, 403),  # another port of this machine
        ("POST", {"Origin": "http://other.example"}, 403),
        ("POST", {"Origin": "null"}, 403),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}, 403),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
    ],
)
def test_another_site_may_only_link_here(site, method, headers, status):
    answer = site.http.request(
        method, "/status/retry" if method == "POST" else "/", headers=headers
    )
    assert answer.status_code == status
    assert "default-src 'self'" in answer.headers["Content-Security-Policy"]


def test_a_large_request_is_refused(site):
    assert site.http.post("/status/retry", content=bytes(2**20 + 1)).status_code == 413
    assert site.http.post("/status/retry", content=iter([b"a"])).status_code == 411


def test_every_route_demands_the_token(locked):
    for path in (
        "/",
        "/status",
        "/review",
        "/stats",
        "/count",
        "/clips/a/poster.jpg",
        "/static/grid.js",
    ):
        assert locked.http.get(path).status_code == 401
    assert locked.http.post("/status/retry").status_code == 401
    assert locked.http.get("/", headers={"Authorization": "Bearer sesam"}).status_code == 401
    named = {"Authorization": "Bearer sesame", "Host": "pages.example"}
    assert locked.http.get("/", headers=named).status_code == 200


@pytest.mark.parametrize(
    ("page", "leads_to"), [("/status", "/status"), ("/?q=a", "/?q=a"), ("//other.example", "/")]
)
def test_signing_in_leads_back_to_the_page(locked, page, leads_to):
    assert locked.http.post("/sign-in", data={"token": "ü", "page": page}).status_code == 401
    assert not locked.http.cookies
    answer = locked.http.post("/sign-in", data={"token": "sesame", "page": page})
    assert answer.headers["Location"] == leads_to
    assert "sesame" not in answer.headers["Set-Cookie"]
    assert locked.http.get("/status").status_code == 200
    locked.http.cookies.clear()


@pytest.mark.parametrize(
    "path",
    [
        "/static/base.html",
        "/static/..%2Fpages.py",
        "/clips/..%2F..%2Fsettings.toml/poster.jpg",
        "/clips/%00/video.mp4",
        "/clips/{video}_00000000-00009000/video.mp4",
        "/clips/{clip}/frames/3.jpg",
        "/clips/{clip}/frames/-1.jpg",
        "/clips/{clip}/frames/99999999999999999999999.jpg",
        "/videos/{video}/thumbnails/0.jpg",
        "/videos/%2E%2E/source",
        "/objects/manifests/{video}.pb",
        "/docs",
    ],
)
def test_what_is_not_in_the_catalog_is_not_found(site, path):
    address = path.format(video=site.video.id, clip=site.video.clips[0])
    assert site.http.get(address).status_code == 404


@pytest.mark.parametrize("change", ["rewritten", "disguised", "linked", "removed"])
def test_a_file_that_took_a_videos_place_is_not_served(site, tmp_path, change):
    video = site.add(film(tmp_path / f"{change}.mp4"))
    source, before = f"/videos/{video.id}/source", video.path.stat()
    os.utime(video.path)  # which alone changes nothing
    assert site.http.get(source).content == video.path.read_bytes()
    if change == "disguised":
        video.path.write_bytes(bytes(before.st_size))
        os.utime(video.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    elif change == "rewritten":
        video.path.write_bytes(site.video.path.read_bytes())
    else:
        video.path.unlink()
    if change == "linked":
        video.path.symlink_to(site.video.path)
    for path in (source, f"/clips/{video.clips[0]}/video.mp4"):
        answer = site.http.get(path)
        assert (answer.status_code, "moved or changed" in answer.text) == (404, True)


@pytest.mark.parametrize("url", ["HTTPS://videos.example/a", "javascript:alert(1)//http://a"])
def test_only_a_web_address_is_a_link(site, tmp_path, url):
    video = site.add(film(tmp_path / f"{url[0]}.mp4"), url=url)
    for path in (f"/videos/{video.id}", f"/clips/{video.clips[0]}"):
        page = site.http.get(path).text
        assert url in page
        assert (f'href="{url}"' in page) == url.startswith("H")


NAMES = "like page fate objects verbs scene uploader min_seconds min_hand_size split other"
VALUES = st.sampled_from(["", "1", "-1", "1e400", "nan", "9" * 30, "cup", "all"]) | st.text(
    max_size=8
)


@given(st.lists(st.tuples(st.sampled_from(NAMES.split()), VALUES), max_size=3))
def test_no_address_of_the_grid_is_a_fault_of_the_server(site, query):
    assert site.http.get("/", params=query).status_code in (200, 400, 404)
