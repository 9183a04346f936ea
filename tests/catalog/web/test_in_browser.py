"""The served pages, in a real browser."""

import re
import threading

import pytest
from playwright.sync_api import expect

from tests.catalog.web.sites import MARKUP, add_video, chromium, film, flag, served
from tests.waiting import wait_for
from vlogmine_core.errors import SetupError
from vlogmine_core.events_pb2 import Video
from vlogmine_core.learning_pb2 import ModelVersion
from vlogmine_core.storage.ledger import save_source
from vlogmine_core.storage.registry import Registry
from vlogmine_core.stored_pb2 import Source

expect.set_options(timeout=30_000)
SHOWN_RED = """video => {
  const pixel = new OffscreenCanvas(1, 1).getContext("2d");
  pixel.drawImage(video, 0, 0, 1, 1);
  return pixel.getImageData(0, 0, 1, 1).data[0];
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser.new_context(viewport={"width": 1280, "height": 900})


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    with served(folder / "work") as site:
        site.a = site.add(film(folder / "a.mp4"), title=MARKUP, uploader=MARKUP, licence="CC0-1.0")
        site.b = site.add(film(folder / "b.avi", codec="mpeg4"), plays=False)
        yield site


@pytest.fixture
def page(browser):
    """It fails on a script's error, a breach of the content policy, or a call to another site."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.on("request", lambda r: r.url.startswith(("http://127.", "data:")) or faults.append(r.url))
    yield page
    page.close()
    assert not faults


def shown(page):
    expect(page.locator("#results")).not_to_have_attribute("aria-busy", "true")
    return page.locator(".card").evaluate_all("cards => cards.map(card => card.id)")


def test_clips_play_on_hover_and_on_focus(page, site):
    page.goto(site.url)
    assert shown(page) == site.a.clips[:2] + site.b.clips[:2]
    assert not page.locator("video").count()
    links, playing = page.locator(".screen a"), page.locator(".showing video")
    for number, address in ((1, "/source$"), (3, "/video.mp4$")):
        links.nth(number).hover()
        expect(playing).to_have_attribute("src", re.compile(address))
        assert 72 < playing.evaluate(SHOWN_RED) < 146  # seconds 3 to 6
    page.mouse.move(0, 0)
    expect(page.locator("video")).to_have_count(0)
    page.locator("#results").focus()
    page.keyboard.press("Tab")
    expect(playing).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{site.url}/clips/{site.a.clips[0]}")


def test_each_filter_narrows_the_grid_and_keeps_the_focus(page, site):
    firsts, seconds = ([video.clips[n] for video in (site.a, site.b)] for n in (0, 1))
    page.goto(site.url)
    for name, value, wanted in (
        ("hand_state", "two_hands_touching", seconds),
        ("scene", "kitchen", firsts),
        ("view", "first_person", seconds),
        ("min_hand_visibility", "0.5", firsts),
        ("min_hand_size", "0.1", []),
        ("licence", "CC0-1.0", site.a.clips[:2]),
    ):
        page.select_option(f"[name={name}]", value)
        assert shown(page) == wanted, name
        page.select_option(f"[name={name}]", "")
    for name, value, wanted in (("max_seconds", "2.5", []), ("uploader", MARKUP, site.a.clips[:2])):
        page.fill(f"[name={name}]", value)
        page.keyboard.press("Enter")
        assert shown(page) == wanted, name
        page.fill(f"[name={name}]", "")
    page.check("[value=bowl]")
    page.check("[value=stir]")
    assert shown(page) == seconds
    expect(page.locator("[value=stir]")).to_be_focused()
    page.reload()
    page.check("[value=cup]")
    expect(page.get_by_text("No clip matches")).to_be_visible()
    page.locator(".chip", has_text="cup").click()
    expect(page.locator(".card")).to_have_count(2)


def test_search_by_text_and_by_likeness(page, site):
    page.goto(site.url)
    page.keyboard.press("/")
    page.keyboard.type("like clip 1\n")
    assert set(shown(page)[:2]) == {site.a.clips[1], site.b.clips[1]}
    page.locator(f"[id='{site.a.clips[0]}']").get_by_text("Similar").click()
    page.wait_for_url(re.compile("like="))
    assert shown(page)[0] == site.b.clips[0]
    page.select_option("[name=scene]", "bathroom")
    assert set(shown(page)) == {site.a.clips[1], site.b.clips[1]}
    expect(page.locator("#results h1")).to_contain_text("2 clips closest first")


def test_pages_keep_the_filters(page, site, monkeypatch):
    monkeypatch.setattr("vlogmine_catalog.web.grid.PAGE_SIZE", 1)
    page.goto(f"{site.url}/?fate=dropped")
    page.get_by_text("Next").click()
    page.wait_for_url(re.compile("page=2"))
    assert shown(page) == [site.b.clips[2]]


def seek(page, seconds):
    expect(page.locator(".stage.showing")).to_be_visible()
    page.locator("#scrubber").fill(str(seconds))
    expect(page.locator("#time")).to_have_text(f"{seconds:.2f}")


def test_boxes_lie_on_the_video_and_follow_its_time(page, site):
    page.goto(f"{site.url}/clips/{site.a.clips[0]}")
    box = page.locator("#boxes rect")
    for seconds, left, label in ((0.5, 0.1, "1 free"), (2, 0.4, "1 touching")):
        seek(page, seconds)
        video, drawn = page.locator("video").bounding_box(), box.bounding_box()
        assert (drawn["x"] - video["x"]) / video["width"] == pytest.approx(left, abs=0.01)
        assert (drawn["y"] - video["y"]) / video["height"] == pytest.approx(0.2, abs=0.01)
        expect(page.locator("#boxes text")).to_have_text(label)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#time")).to_have_text("2.05")
    contact = page.locator(".contact")
    assert [contact.get_attribute(name) for name in ("x", "width")] == ["33.333%", "66.667%"]
    assert page.locator("#verbs li").nth(1).inner_text().split() == ["pour", "0.70"]
    page.uncheck("#with-boxes")
    expect(box).to_be_hidden()


def test_tracks_take_the_place_of_the_samples(page, site):
    page.goto(f"{site.url}/clips/{site.b.clips[1]}")
    contact = page.locator(".contact")
    assert [contact.get_attribute(name) for name in ("x", "width")] == ["25.000%", "25.000%"]
    seek(page, 1)
    expect(page.locator("#boxes text")).to_have_text("4 touching")
    seek(page, 2)
    expect(page.locator("#boxes rect")).to_be_hidden()


def test_a_videos_page_says_why(page, site):
    page.goto(f"{site.url}/videos/{site.a.id}")
    assert [
        " ".join(text.split()) for text in page.locator(".story p, .edit").all_inner_texts()
    ] == [
        "The camera is still, and interaction scores 0.93 (0.50 is needed).",
        "Cut at 0:03.0",
        "The camera is still, and interaction scores 0.81 (0.50 is needed).",
        "Jump cut at 0:06.0",
        "The camera is still, but interaction scores 0.12 (0.50 is needed).",
        "Cut at 0:09.0",
        "At 1.00 s, it is too short to make a clip.",
    ]
    page.locator(".edit button").nth(1).click()
    wait_for(lambda: page.locator("#whole").evaluate("video => video.currentTime") > 6.05)


def test_names_stay_text_and_pages_fit_a_phone(page, site):
    page.set_viewport_size({"width": 360, "height": 700})
    for path in ("/", f"/clips/{site.a.clips[0]}", f"/videos/{site.a.id}", "/status"):
        page.goto(site.url + path)
        assert (MARKUP in page.locator("main").inner_text()) == (path != "/status")
        assert not page.locator("img[src=x]").count()
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_new_clips_appear_and_flagged_ones_leave(page, tmp_path):
    with served(tmp_path / "work") as site:
        page.clock.install()
        page.goto(site.url)
        expect(page.get_by_text("No kept clips yet")).to_be_visible()
        video = add_video(site.store, film(tmp_path / "a.mp4"))  # as another process would
        wait_for(lambda: site.http.get("/count").json() == 2)
        page.clock.fast_forward(5000)
        expect(page.locator(".card")).to_have_count(2)

        flagged, on_disk = video.clips[0], site.place.workspace.index_page
        site.place.publish()
        assert flagged in on_disk.read_text()
        flag(site.store, flagged)
        wait_for(lambda: flagged not in on_disk.read_text())
        page.clock.fast_forward(5000)
        expect(page.get_by_text("The catalog has changed")).to_be_visible()
        for query in ("", "fate=all", "fate=dropped", "fate=all&q=0"):
            assert flagged not in site.http.get(f"/?{query}").text
        for path in (f"/videos/{video.id}", f"/clips/{flagged}"):
            page.goto(site.url + path)
            expect(page.get_by_text("flagged it as adult content")).to_be_visible()
            assert not page.locator(f"video, img[src*='{flagged}']").count()


def test_the_status_page_after_signing_in(page, tmp_path):
    may_end, calls = threading.Event(), []

    def retry():
        calls.append(may_end.wait(60))
        raise SetupError("the disk is full")

    with served(tmp_path, retry, ui={"token": "sesame"}) as site:
        save_source(Source(video=Video(url="https://videos.example/a"), failure=MARKUP), site.store)
        registry = Registry(site.store)
        registry.promote(
            [registry.publish(ModelVersion(model="verbs", metrics={"score": 0.5}), b"")]
        )
        site.place.index.sync(site.store)
        page.goto(f"{site.url}/status")
        page.get_by_label("Token").fill("sesame")
        page.keyboard.press("Enter")
        expect(page.locator("#failures small")).to_have_text(MARKUP)
        expect(page.locator("#models tr", has_text="in use")).to_contain_text("0.500")
        page.get_by_role("button", name="Retry").click()
        expect(page.get_by_role("button", name="Retrying…")).to_be_disabled()
        site.http.post("/status/retry", headers={"Authorization": "Bearer sesame"})
        may_end.set()
        expect(page.get_by_text("The retry stopped: the disk is full")).to_be_visible()
        assert calls == [True]


def test_a_page_on_another_port_gets_nothing(page, site, web):
    poster = f"{site.url}/clips/{site.a.clips[0]}/poster.jpg"
    form = f'<form method="post" action="{site.url}/status/retry"><button>Go</button></form>'
    (web.folder / "other.html").write_text(f'<img src="{poster}">{form}')
    page.goto(f"{web.url}/other.html")
    assert page.locator("img").evaluate("picture => picture.naturalWidth") == 0
    page.get_by_text("Go").click()
    expect(page.get_by_text("Requests from other sites are refused.")).to_be_visible()
