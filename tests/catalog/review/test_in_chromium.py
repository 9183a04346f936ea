import pytest
from playwright.sync_api import expect

from tests.catalog.review.desks import add_video, served
from tests.catalog.web.sites import chromium
from tests.videos import shot, write_video
from vlogmine_catalog.review.other_objects import other_objects
from vlogmine_catalog.selection import Selection
from vlogmine_core.answers.annotations import annotated_videos, answers_of
from vlogmine_core.errors import OutageError
from vlogmine_core.identity import video_id

TITLE = "<b>pans</b> & 'pots'"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("review") / "v.mp4"
    return write_video(path, shot(0, 60), 10, options={"preset": "ultrafast"})


@pytest.fixture
def page(browser, place, video):
    add_video(place, video_id(video), [0.9, 0.6, 0.7], url=video.as_uri(), title=TITLE)
    with served(place) as url, browser.new_context(base_url=url) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.goto("/review")
        page.get_by_label("Your name").fill("Ann")
        page.keyboard.press("Enter")
        shown(page, 1)
        yield page
        assert not faults


def shown(page, number):
    expect(page.locator("#origin")).to_contain_text(f"{TITLE}, 0:0{2 * number} to")


def press(page, *keys, then):
    for key in keys:
        page.keyboard.press(key) if key[0].isupper() else page.keyboard.type(key)
    expect(page.locator("#said")).to_have_text(then)


def said(place):
    stored = (answers_of(place.store, video) for video in annotated_videos(place.store))
    return [(r.annotation.task, *r.annotation.labels) for each in stored for r in each.reviews]


def test_keep_drop_flag_and_undo(page, place):
    page.wait_for_function("() => document.querySelector('video').currentTime > 2.1")
    loaded = "() => [...document.querySelectorAll('video')].filter(v => v.readyState > 1).length"
    page.wait_for_function(f"() => ({loaded})() === 3")
    press(page, "n", then="Saved: no hand contact")
    assert place.catalog.count(Selection()) == 2
    press(page, "z", then="Taken back: no hand contact")
    shown(page, 1)
    press(page, "k", then="Saved: keep")
    press(page, "a", then="Saved: adult content")
    press(page, "?", then="Saved: cannot tell")
    expect(page.locator("#done")).to_be_visible()
    assert place.catalog.count(Selection(fate="all")) == 2
    page.get_by_role("link", name="Progress", exact=True).click()
    page.wait_for_url("**/progress*")  # which waits for its script too
    page.get_by_role("button", name="Remove the flag").click()
    expect(page.locator("#flags")).to_contain_text("Nothing is flagged")
    assert place.catalog.count(Selection()) == 3

    page.goto(f"/clips/{place.catalog.page(Selection(), 1, 1)[0]['clip_id']}")
    page.get_by_title("Keep, drop or flag").click()
    shown(page, 1)
    press(page, "n", then="Saved: no hand contact")
    assert place.catalog.count(Selection()) == 2


def test_every_other_question_by_keyboard(page, place):
    for task, keys, words in [
        ("thumbnails", ["y"], "relevant"),
        (
            "objects",
            ["1", "fri", "Escape", "phone", "Enter", "wok 2", "Enter", "Enter"],
            "cup, cell phone, wok 2",
        ),
        (
            "verbs",
            ["Enter", "pour,pick,kick,", "Backspace", "put", "ArrowDown", "Enter", "Enter"],
            "pour, pick up, put down",
        ),
        ("hand_states", ["5"], "one hand, touching"),
        ("scene", ["2"], "kitchen"),
        ("distance", ["1"], "intimate: under 0.45 m"),
        ("body_parts", ["1", "2", "3", "2", "Enter"], "head, hands"),
        ("present_objects", ["0"], "none"),
    ]:
        page.goto(f"/review?task={task}")
        expect(page.locator("#origin")).to_contain_text(TITLE)
        press(page, *keys, then=f"Saved: {words}")
    press(page, "Control+Z", then="Taken back: none")
    page.select_option("[name=mode]", "known")
    for _ in range(3):
        expect(page.locator("#origin")).to_contain_text(TITLE)
        press(page, "?", then="Skipped")
    expect(page.locator("#done")).to_be_visible()
    assert said(place) == [
        ("thumbnails", "relevant"),
        ("objects", "cell-phone", "cup"),
        ("verbs", "pick_up", "pour", "put_down"),
        ("hand_states", "one_hand_touching"),
        ("scene", "kitchen"),
        ("distance", "intimate"),
        ("body_parts", "hands", "head"),
    ]
    assert set().union(*other_objects(place.catalog, place.store).values()) == {"wok 2"}


def test_a_failed_save_is_shown_and_outlasts_the_page(page, place, monkeypatch):
    def full(*_):
        raise OutageError("the disk is full")

    with monkeypatch.context() as outage:
        outage.setattr(place.store, "create", full)
        page.keyboard.press("n")
        expect(page.get_by_role("alert")).to_contain_text("Not saved yet. the disk is full")
        page.keyboard.press("k")
        shown(page, 1)
        page.goto("/review/progress")
    assert said(place) == []
    page.goto("/review")
    shown(page, 2)
    assert said(place) == [("interaction",)]
