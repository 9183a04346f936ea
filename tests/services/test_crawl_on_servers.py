"""The crawler with its tables in PostgreSQL and its source in S3."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from tests.command_line import report
from tests.crawler.crawls import Crawl
from tests.crawler.site import item, publish
from tests.videos import shot, write_video
from vlogmine_core.settings import Settings
from vlogmine_core.storage.s3_store import S3Store
from vlogmine_crawler.state.tables import State


def test_copies_share_one_queue_in_postgresql(postgres, tmp_path):
    with closing(State(Settings(catalog={"database_url": postgres}), tmp_path / "unused")) as state:
        crawl = Crawl(state, audit_share=1, target_clips=100)
        for number in range(12):
            crawl.list(number, 0.1 if number < 3 else 0.8, f"nul\0{number}", "query")
        with ThreadPoolExecutor(3) as threads:
            copies = [Crawl(state, target_clips=100) for _ in range(3)]
            taken = threads.map(lambda copy: copy.mine(lambda _: 1), copies)
        assert sorted(int(name) for names in taken for name in names) == list(range(12))
        summary = crawl.summary()
        assert (summary.gate.recall, summary.estimate.downloads) == (0.75, 88)
    assert not (tmp_path / "unused").exists()


def test_crawl_takes_a_bucket_and_a_feed(site, postgres, web, tmp_path):
    video = write_video(web.folder / "a.mp4", shot(1, 20))
    S3Store(site.store.model_copy(update={"bucket": "footage"})).put_file("in/a b.mp4", video)
    workspace = tmp_path / "work"
    workspace.mkdir()
    (workspace / "settings.toml").write_text(
        f"""
        catalog.database_url = "{postgres}"
        [crawler.sources.feed]
        kind = "feed"
        location = "{publish(web, item(web, "a.mp4"))}"
        [crawler.sources.bucket]
        kind = "s3"
        location = "s3://footage/in"
        endpoint = "{site.store.endpoint}"
        access_key = "{site.store.access_key}"
        key = "sesame"
        """
    )
    sources = report("crawl", "--workspace", workspace, "--workers", 1)["crawl"]["sources"]
    outcomes = {name: source["outcomes"] for name, source in sources.items()}
    assert outcomes == {"feed": {"duplicate": 1}, "bucket": {"mined": 1}}
    written = [path for path in workspace.rglob("*") if path.is_file() and path.suffix != ".toml"]
    assert not any(b"sesame" in path.read_bytes() for path in written)
