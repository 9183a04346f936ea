"""`crawl`, `mine`, `status` and `doctor` with sources, as a user runs them."""

import json
import shutil

from tests.command_line import clips_of, report, run
from tests.crawler.site import item, publish, stock
from tests.web import serving
from vlogmine import mine
from vlogmine_core.storage.store import FolderStore, load
from vlogmine_core.stored_pb2 import Samples

QUICK = {"requests_per_second": 1000, "audit_share": 0}


def environment(**rules):
    return {"VLOGMINE_CRAWLER": json.dumps(QUICK | rules), "VLOGMINE_WORKERS": "1"}


def test_crawl_takes_sources_to_clips_and_fetches_nothing_twice(web, shared_data, tmp_path):
    stock(web, shared_data)
    shutil.copy(web.folder / "hands.mp4", web.folder / "copy.mp4")
    (web.folder / "junk.mp4").write_text("no video")
    (tmp_path / "own").mkdir()
    shutil.copy(web.folder / "ball.mp4", tmp_path / "own")
    with serving(tmp_path / "other", "127.0.0.2") as other:
        feed = publish(
            web,
            item(web, "hands.mp4", "hands.jpg", title="../../<b>"),
            item(web, "dull.mp4", "dull.jpg", "bo"),
            *(item(web, name, uploader=name) for name in ("copy.mp4", "gone.mp4", "junk.mp4")),
            item(web, f"{other.url}/a.mp4", uploader="cy"),
            item(web, (tmp_path / "own/ball.mp4").as_uri()),
        )
        sources = {
            "broken": {"kind": "feed", "location": f"{web.url}/missing.xml"},
            "feed": {"kind": "feed", "location": feed},
            "own": {"kind": "folder", "location": str(tmp_path / "own")},
        }
        call = {"env": environment(sources=sources, target_clips=100)}
        workspace = ("--workspace", tmp_path / "work")
        done = report("crawl", *workspace, expect=1, **call)
    assert other.requests == []
    outcomes = dict.fromkeys(("duplicate", "rejected", "refused_address", "deleted", "failed"), 1)
    assert done["crawl"]["outcomes"] == {"mined": 2, **outcomes}
    assert [failure["source"] for failure in done["failures"]] == ["broken", f"{web.url}/junk.mp4"]
    [clip] = [clip for clip in clips_of(tmp_path / "work") if clip["kept"]]
    assert (clip["source"], clip["uploader"]) == (f"{web.url}/hands.mp4", "127.0.0.1/ada")
    store, video_id = FolderStore(tmp_path / "work/objects"), clip["clip_id"].partition("_")[0]
    assert len(load(store, f"thumbnails/{video_id}.samples.pb", Samples).samples) == 1
    assert "/dull.mp4" not in web.requests

    web.requests.clear()
    assert report("crawl", *workspace, expect=1, **call)["mined"] == 0
    assert sorted(web.requests) == ["/feed.xml", "/missing.xml"]
    status = run("status", *workspace, **call).stdout
    assert "more downloads" in status
    assert "the server answered 404" in status

    shutil.copy(web.folder / "ball.mp4", web.folder / "junk.mp4")
    assert report("retry", *workspace, **call)["crawl"]["outcomes"]["duplicate"] == 2


def test_mine_gates_what_a_feed_lists_but_not_what_the_user_names(web, shared_data, tmp_path):
    stock(web, shared_data)
    feed = publish(web, item(web, "hands.mp4", "hands.jpg"), item(web, "dull.mp4", "dull.jpg"))
    (web.folder / "page").mkdir()
    (web.folder / "page/index.html").write_text(
        '<video src="/ball.mp4" poster="/dull.jpg"></video>'
    )
    shutil.copy(web.folder / "ball.mp4", tmp_path / "a.mp4")
    (tmp_path / "list.csv").write_text("Path;Uploader\na.mp4;me\nmissing.mp4;me\n")
    inputs = [feed, f"{web.url}/page/", tmp_path / "list.csv"]
    done = mine(inputs, tmp_path / "work", uploader="flag", workers=1, crawler=QUICK)
    assert done.crawl.outcomes == {"mined": 1, "rejected": 1}
    [failure] = done.failures
    assert "line 3" in failure.cause
    assert (done.funnel.videos, len(done.funnel.duplicates)) == (2, 1)  # the page and the file
    assert {clip["uploader"] for clip in done.clips()} == {"flag"}

    web.requests.clear()
    again = mine(inputs, tmp_path / "work", crawler=QUICK)
    assert (again.mined, again.skipped, web.requests) == (0, 3, ["/feed.xml"])


def test_a_typed_url_that_cannot_be_listed_is_kept_for_retry(web, tmp_path):
    call = ("--workspace", tmp_path / "work")
    url, env = f"{web.url}/feed.xml", environment(licences=["unknown"])
    report("mine", url, "--licence", "CC-BY", *call, env=env, expect=1)
    assert url in run("status", *call).stdout.replace("\n", "")
    publish(web, item(web, "a.mp4"))
    done = report("retry", *call, env=env)
    assert (done["crawl"]["outcomes"], done["funnel"]["failures"]) == ({"wrong_licence": 1}, [])


def test_doctor_checks_each_source(web, tmp_path):
    sources = {
        "good": {"kind": "feed", "location": publish(web, item(web, "a.mp4"))},
        "gone": {"kind": "feed", "location": f"{web.url}/missing.xml"},
        "off": {"kind": "youtube", "key": "sesame"},
    }
    call = {"env": environment(sources=sources), "expect": 1}
    checks = report("doctor", "--workspace", tmp_path / "work", **call)["checks"]
    found = {check["name"]: check["ok"] for check in checks if check["name"].startswith("source")}
    assert found == {"source good": True, "source gone": False, "source off": False}
    assert not (tmp_path / "work").exists()
