"""index.html, opened from disk in a real browser."""

import json
from itertools import chain

import pytest

import vlogmine
from tests.catalog.web.sites import chromium
from tests.videos import shot, write_video

TITLE = '<img src=x onerror="document.title=1"> & more'
PLAYED_TIMES = """screen => new Promise(resolve => {
  screen.querySelector("button").click();
  const [times, video, still] = [[], screen.querySelector("video"), screen.querySelector("img")];
  const note = (_, frame) => {
    if (getComputedStyle(still).visibility === "hidden") times.push(frame.mediaTime);
    const looped = times.length > 5 && times.at(-1) < times.at(-2);
    looped ? resolve(times) : video.requestVideoFrameCallback(note);
  };
  video.addEventListener("error", () => resolve(null));
  video.requestVideoFrameCallback(note);
})"""


@pytest.fixture(scope="module")
def page():
    with chromium() as browser:
        yield browser.new_page()


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    write_video(folder / 'a "#1" 50%?.mp4', chain(shot(1, 66), shot(2, 66), shot(3, 66)))
    write_video(
        folder / "b.avi", chain(shot(4, 66), shot(5, 66)), codec="mpeg4", options={"b": "2M"}
    )
    (folder / "b.info.json").write_text(json.dumps({"title": TITLE}))
    write_video(folder / "c.mp4", (0 * picture for picture in shot(1, 75)))
    (folder / "<b>empty.mp4").touch()
    return vlogmine.mine(folder, folder / "work", classifier={"min_interaction": 0})


def test_clips_play_within_their_range(page, run):
    page.goto(run.index_page.as_uri())
    videos = page.locator("#kept .screen")
    assert videos.count() == 5
    from_source = videos.nth(1).evaluate(PLAYED_TIMES)
    assert 2.2 <= min(from_source) < 3 < max(from_source) < 4.4
    assert "preview.mp4" in videos.nth(4).get_attribute("data-preview")
    assert 1.5 < max(videos.nth(4).evaluate(PLAYED_TIMES)) < 2.2


def test_labels_reasons_and_failures_are_shown_as_text(page, run):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(run.index_page.as_uri())
    assert page.locator("#kept h3").last.inner_text() == TITLE
    assert page.locator("#kept article").first.locator(".verb").count() == 3
    assert page.locator("#dropped .reason").inner_text() == "graphic: black"
    assert "<b>empty.mp4: the file is empty" in page.locator("details").inner_text()
    assert page.title() == "vlogmine: 5 kept"
    assert all(url.startswith("file:") and ".mp4" not in url for url in requested)


def test_a_large_run_is_paged(page, run, monkeypatch):
    folder = run.index_page.parents[1]
    arguments = (folder / "c.mp4", folder / "work")
    with monkeypatch.context() as patch:
        patch.setattr("vlogmine_catalog.pages.PAGE_SIZE", 2)
        run.index_page.unlink()  # or it would be found up to date
        vlogmine.mine(*arguments, classifier={"min_interaction": 0})
    page.goto(run.index_page.as_uri())
    assert page.locator("#kept article").count() == 2
    page.locator("#kept nav a", has_text="3").first.click()
    assert page.locator(".screen").evaluate(PLAYED_TIMES)
    run.index_page.unlink()
    vlogmine.mine(*arguments, classifier={"min_interaction": 0})
    assert not list((folder / "work" / "pages").iterdir())


def test_a_very_large_run_points_to_ui(page, run, monkeypatch):
    monkeypatch.setattr("vlogmine_catalog.pages.PAGE_SIZE", 2)
    monkeypatch.setattr("vlogmine_catalog.pages.MOST_PAGES", 2)
    folder = run.index_page.parents[1]
    run.index_page.unlink()
    vlogmine.mine(folder / "c.mp4", folder / "work", classifier={"min_interaction": 0})
    page.goto(run.index_page.as_uri())
    assert "the first 4. vlogmine ui shows them all" in page.locator("#kept .notice").inner_text()
    assert [path.name for path in (folder / "work" / "pages").iterdir()] == ["kept-2.html"]
