import pytest

from vlogmine_core.errors import InputError, PassingError


def test_an_item_gives_its_h264_copy_and_four_frames(source, archive):
    licence = "http://creativecommons.org/licenses/by/3.0/"
    archive.add("one", licenseurl=licence, creator=['Ada "A" L', "Bo"])
    [found] = source("archive", archive.url).page("my routine", "").candidates
    assert (found.url, found.fetch) == (f"{archive.url}/download/one/day%201.mp4", "http")
    assert (found.licence, found.title, found.duration_seconds) == ("CC-BY-3.0", "my routine", 61.5)
    assert [url[-6:-4] for url in found.thumbnails] == ["08", "22", "36", "50"]
    assert found.uploader.startswith("127.0.0.1/")
    assert "example.org" not in repr(found)
    source("archive", archive.url).page(found.follow, "")
    assert [call.params["q"] for call in archive.calls(archive.SCRAPE)] == [
        'mediatype:movies AND ("my" AND "routine")',
        'mediatype:movies AND (creator:"Ada  A  L")',
    ]


def test_a_collection_is_paged_and_nothing_is_asked_twice(source, archive, walk):
    for number in range(103):
        archive.add(f"item{number}", ["a.mov", "b.mov"] if number == 0 else ["a.mov"])
    opened = source("archive", archive.url, channels=["vlogs"])
    found = walk(opened, *opened.listings())
    assert len({one.url for one in found.candidates}) == len(found.candidates) == 104
    assert len({request.target for request in archive.requests}) == len(archive.requests) == 105
    assert opened.page("routine", "").candidates == found.pages[0].candidates
    assert len(archive.requests) == 106


def test_each_item_that_cannot_be_had_is_named(source, archive):
    archive.items |= {"gone": {}, "dark": {"is_dark": True}, "../up": {}}
    archive.add("lent", **{"access-restricted-item": "true"})
    archive.add("empty", [])
    archive.add("odd")["files"].append({"format": "nameless"})
    page = source("archive", archive.url).page("routine", "")
    assert [one.unavailable for one in page.candidates] == ["deleted", "blocked", "private"]
    assert [problem.split(":")[0] for problem in page.problems] == ["../up", "empty", "odd"]


def test_errors_in_a_body_and_empty_pages_end_no_list(source, archive):
    archive.add("one")
    archive.faults[archive.SCRAPE] = [
        (200, {}, {"items": [], "count": 0, "error": "The search engine timed out"}),
        (400, {}, {"error": "Invalid query"}),
        (200, {}, {"items": [], "count": 0, "cursor": "c0"}),
    ]
    archive.faults["/metadata/one"] = [(503, {}, b""), (200, {}, b"<html>Offline</html>")]
    opened = source("archive", archive.url)
    with pytest.raises(PassingError, match="timed out"):
        opened.page("routine", "")
    with pytest.raises(InputError, match="400 Invalid query"):
        opened.page("routine", "")
    cursor = opened.page("routine", "").cursor
    for _ in range(2):
        with pytest.raises(PassingError):
            opened.page("routine", cursor)
    assert len(opened.page("routine", cursor).candidates) == 1


def test_a_cursor_that_has_expired_ends_the_round(source, archive):
    archive.faults[archive.SCRAPE] = [(200, {}, {"items": [], "cursor": "expired"})]
    opened = source("archive", archive.url)
    page = opened.page("routine", opened.page("routine", "").cursor)
    assert page.cursor is None
    assert "Bad cursor" in page.problems[0]
