"""The figures, counted again from the records; the command; and the page."""

import json
from collections import Counter

import pytest
from fastapi.testclient import TestClient

from benchmarks.big_catalog import make_up
from tests.catalog.catalogs import flag, made_up
from tests.catalog.web.sites import chromium, served
from tests.command_line import run
from vlogmine.dataset.stats import stats
from vlogmine_catalog.selection import Selection
from vlogmine_catalog.statistics import columns, keeping
from vlogmine_catalog.web.app import create_app
from vlogmine_catalog.web.site import Site
from vlogmine_core import vocabulary
from vlogmine_core.answers.annotations import add_review
from vlogmine_core.learning_pb2 import Annotation
from vlogmine_core.review_pb2 import Review
from vlogmine_core.storage import keys
from vlogmine_core.storage.ledger import manifest_of
from vlogmine_core.storage.store import save
from vlogmine_core.times import to_us


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    with made_up(tmp_path_factory.mktemp("shelf"), 15) as place:
        for number, size in enumerate([(480, 640), (640, 360)]):
            manifest = manifest_of(f"{number:020x}", place.store)
            media = manifest.footage.media
            media.width, media.height, media.fps = *size, 25
            save(place.store, keys.manifest(manifest.video.id), manifest)
        place.index.sync(place.store)
        yield place


@pytest.fixture
def place(tmp_path):
    with made_up(tmp_path / "work", 2) as place:
        yield place


def applying(record, name):
    return {label for label, score in record[name].items() if score >= 0.5}


def name_objects(place, record, annotator, ticked, *typed):
    span = {f"{end}_us": to_us(record[f"{end}_seconds"]) for end in ("start", "end")}
    said = Annotation(
        **span, annotator=annotator, task="objects", labels=ticked, asked=sorted(vocabulary.OBJECTS)
    )
    about = {"video_id": record["video_id"], "annotation": said, "other_objects": typed}
    add_review(place.store, Review(id=f"{annotator}{span['start_us']}", **about))


@pytest.mark.parametrize("filters", [{}, {"fate": "all"}, {"min_seconds": 5, "split": "train"}])
def test_the_figures_are_those_of_the_records(shelf, filters, monkeypatch):
    monkeypatch.setattr(columns, "AT_ONCE", 7)
    records = list(shelf.catalog.records(Selection(**filters)))
    figures = stats(shelf.workspace.root, **filters)
    seconds = [r["end_seconds"] - r["start_seconds"] for r in records]
    assert (
        figures["clips"] == len(records) == sum(b["clips"] for b in figures["length"]["histogram"])
    )
    assert figures["hours"] == pytest.approx(sum(seconds) / 3600, abs=1e-6)
    assert figures["frames"] == sum(s * r["fps"] for s, r in zip(seconds, records, strict=True))
    assert figures["uploaders"]["count"] == len({r["uploader"] for r in records})
    large = sum(r["height"] != 360 for r in records)
    assert figures["resolution"]["vga_share"] == round(large / len(records), 4)
    verbs = [applying(r, "verbs") for r in records]
    counts = Counter(verb for each in verbs for verb in each)
    assert figures["labels"]["verbs"] == {verb: counts[verb] for verb in vocabulary.VERBS}
    assert figures["verb_co_occurrence"]
    for pair in figures["verb_co_occurrence"]:
        both = sum(set(pair["verbs"]) <= each for each in verbs)
        score = sum(both / counts[verb] for verb in pair["verbs"]) / 2
        assert (pair["clips"], pair["score"]) == (both, pytest.approx(score, abs=1e-4))
    assert figures["categories"]["rests_on"] == "listed_objects"
    assert figures["categories"]["interval"][1] <= len(vocabulary.OBJECTS)


def test_unseen_categories_rest_on_what_reviewers_named(place):
    first, second, third, flagged, *_ = place.catalog.records(Selection())
    name_objects(place, first, "a", ["cell-phone"], "kettle", "whisk")
    name_objects(place, first, "b", ["cell-phone"], "kettle")
    name_objects(place, second, "a", [], "cell phone", "sponge")
    name_objects(place, third, "a", [])
    name_objects(place, flagged, "a", [], "private")
    flag(place.store, flagged)
    found = stats(place.workspace.root)["categories"]
    counts = [found[name] for name in ("rests_on", "clips", "seen", "seen_once", "seen_twice")]
    assert counts == ["reviews", 3, 4, 3, 1]
    assert found["unseen"] == pytest.approx(2 / 3 * 3 * 2 / (2 * 2))


def test_the_command_reports_and_writes_its_page_over_no_other(shelf):
    workspace, page = ("--workspace", shelf.workspace.root), shelf.workspace.root / "stats.html"
    assert "Gini" in run("stats", *workspace).stdout
    assert "<polyline" in page.read_text()
    empty = json.loads(run("stats", "--uploader", "<b>", "--json", *workspace).stdout)
    assert (empty["clips"], empty["uploaders"], empty["page"]) == (0, None, str(page))
    assert "&lt;b&gt;" in page.read_text()
    page.write_text("my own")
    assert "in the way" in run("stats", *workspace, expect=2).stderr
    assert page.read_text() == "my own"


def test_the_page_follows_the_index_and_keeps_names_as_text(place):
    site = Site(place.store, place.index, place.catalog, place.search(), place.settings)
    client = TestClient(create_app(site), "http://localhost")
    assert "<dt>clips</dt><dd>8</dd>" in client.get("/stats").text
    first, second, *_ = place.catalog.records(Selection())
    name_objects(place, first, "a", [], "<script>")
    flag(place.store, second)
    place.index.sync(place.store)
    page = client.get("/stats").text
    assert "<dt>clips</dt><dd>7</dd>" in page
    assert "&lt;script&gt;" in page
    assert "<dt>clips</dt><dd>3</dd>" in client.get(f"/stats?video_id={first['video_id']}").text
    assert client.get("/stats?verbs=nonsense").status_code == 400


def test_in_a_browser_a_label_narrows_the_figures(tmp_path):
    with served(tmp_path / "work") as site, chromium() as browser:
        make_up(site.store, 2)
        site.place.index.sync(site.store)
        page, complaints = browser.new_page(), []
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(f"{site.url.rstrip('/')}/stats")
        first = page.locator("#verbs li").first
        clips = first.locator("span.number").inner_text()
        assert first.locator("rect").bounding_box()["width"] > 20
        first.locator("a").click()
        page.wait_for_selector(".chosen")
        assert page.locator(".figures dd").first.inner_text() == clips
    assert complaints == []


def test_a_large_catalog_answers_at_once_and_without_what_has_left(place, monkeypatch):
    monkeypatch.setattr(keeping, "MOST_AWAITED", 0)
    statistics = keeping.Statistics(place.catalog, place.store)
    assert not statistics.of(Selection()).is_behind
    flag(place.store, next(place.catalog.records(Selection())))
    place.index.sync(place.store)
    figures, is_behind = statistics.of(Selection())
    assert (figures["clips"], is_behind) == (7, True)
    statistics.refresh().result()
    assert statistics.of(Selection()) == (figures, False)
