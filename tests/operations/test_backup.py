"""The page's backup, taken while work goes on, and restored elsewhere."""

import shutil
from contextlib import closing, contextmanager
from itertools import count

import pytest
import sqlalchemy

from tests.catalog.review.desks import add_video, workspace_at
from tests.command_line import clips_of, exported, report, run
from tests.crawler.crawls import Crawl
from tests.crawler.site import item, publish
from tests.operations.scripts import back_up, restore
from tests.releases.make import write_film
from tests.services.stack import running_up
from tests.services.test_serve import environment
from tests.waiting import wait_for
from vlogmine_catalog.funnel import Funnel
from vlogmine_catalog.selection import Selection
from vlogmine_core.events_pb2 import Video, VideoScored, Yield
from vlogmine_core.storage import keys
from vlogmine_core.storage.ledger import manifest_of
from vlogmine_core.storage.registry import Registry
from vlogmine_core.storage.s3_store import S3Store
from vlogmine_core.storage.store import FolderStore, load
from vlogmine_core.stored_pb2 import Manifest, Source
from vlogmine_crawler.budget import tallies
from vlogmine_crawler.discovery.candidates import Scope
from vlogmine_crawler.downloads.stage import fetch_video
from vlogmine_crawler.intake.admission import admit
from vlogmine_crawler.state.tables import State

BROKEN = "/videos/broken.mp4"  # the stored workspace's failure, which `retry` meets again


def on_disk(workspace, backup):
    return {"WORKSPACE": workspace, "STORE": workspace / "objects", "BACKUP": backup}


@contextmanager
def crawl_of(place):
    with closing(State(place.settings, place.workspace.crawler_database)) as state:
        yield Crawl(state)


def hear_yield(crawl, videos):
    """Returns what the crawler then believes."""
    with crawl.state.writing() as db:
        tallies.hear_total(db, Yield(dimension="uploader", name="bo", videos=videos))
        return tallies.tally_of(db, "uploader", "bo").videos


def put_in_flight(place, web, folder):
    """As the crawler and `submit` leave videos whose events are in Kafka. Returns their names."""
    file = write_film(folder / "submitted.mp4", 5, ["kitchen"])
    admit(Video(url=file.as_uri()), place.store)
    fetched = []
    with crawl_of(place) as crawl:
        for seed, name in enumerate(("held.mp4", "cleared.mp4"), 6):
            write_film(web.folder / name, seed, ["bathroom"])
            crawl.list(name, site=f"{web.url}/")
            event = VideoScored(video=crawl.queue.take(Scope()))
            fetched += fetch_video(event, place.store, place.settings, crawl.state.sqlite_file)
            crawl.queue.downloaded(event.video.url)
        hear_yield(crawl, 5)
    place.store.delete(fetched[1].video.object_key)  # as when it ends with no kept clip
    return {str(file), *(event.video.url for event in fetched)}


def busy(place):
    """Each call finishes a video, and promotes a model with a file of its own."""
    registry, numbers = Registry(place.store), count()
    content = registry.content(registry.version(1))

    def work():
        number = next(numbers)
        add_video(place, f"late{number}", [0.9])
        # ONNX's doc_string, which may follow any model.
        version = registry.publish(registry.version(1), content + bytes([0x32, 1, 65 + number]))
        registry.promote([version])

    return work


def lasting(store):
    """All but the records of where videos were found, which `retry` changes."""
    return {key: store.get(key) for key in store.keys("") if not key.startswith(keys.SOURCES)}


def check_no_reference_dangles(store):
    for key in store.keys(keys.SOURCES):
        source = load(store, key, Source)
        assert source.pending or source.failure or manifest_of(source.video.id, store)
    for key in store.keys(keys.MANIFESTS):
        for clip in load(store, key, Manifest).footage.clips:
            assert store.exists(keys.samples(clip.id)) and store.exists(keys.labels(clip.id))
    registry = Registry(store)
    assert all(map(registry.content, registry.versions()))
    assert registry.version(registry.champions()["scene"]).number > 1


def check_restored(workspace, stored, objects, in_flight, web):
    for part in ("review", "undo", "annotations/", "erasures/bars/", "models/files/", "videos/"):
        assert any(part in key for key in objects)
    with workspace_at(workspace) as place, crawl_of(place) as crawl:
        assert objects.items() <= lasting(place.store).items()
        check_no_reference_dangles(place.store)
        clips = list(place.catalog.records(Selection(fate="all")))
        before = {clip["clip_id"] for clip in stored.clips}
        for now, then in zip(
            (clip for clip in clips if clip["clip_id"] in before), stored.clips, strict=True
        ):
            assert all(now[field] == then[field] for field in ("kept", "scene", "by_people"))
        assert in_flight <= {clip["source"] for clip in clips if clip["kept"]}
        funnel = Funnel.of(place.inventory())
        assert funnel.unfinished == []
        assert [failure.source for failure in funnel.failures] == [BROKEN]
        for name in ("held.mp4", "cleared.mp4"):
            assert crawl.candidates.standing_of(f"{web.url}/{name}").outcome == "mined"
        assert hear_yield(crawl, 1) == 6  # the new topic counts from zero
    assert sorted(web.requests) == ["/cleared.mp4", "/cleared.mp4", "/held.mp4"]


def test_a_folder_with_sqlite(stored, web, tmp_path):
    backup, elsewhere = tmp_path / "my backup", tmp_path / "else where"
    with workspace_at(stored.workspace) as place:
        in_flight = put_in_flight(place, web, tmp_path)
        objects = lasting(place.store)
        back_up(on_disk(stored.workspace, backup), busy(place))
    shutil.rmtree(stored.workspace)
    restore(on_disk(elsewhere, backup), expect=1)
    check_restored(elsewhere, stored, objects, in_flight, web)
    with workspace_at(elsewhere) as place, crawl_of(place) as crawl:
        assert crawl.summary().outcomes == {"mined": 3, "deleted": 1}


@pytest.mark.chaos
def test_a_later_backup_drops_what_was_forgotten(stored, tmp_path):
    variables, video_id = on_disk(stored.workspace, tmp_path), stored.clips[0]["video_id"]
    back_up(variables)
    assert manifest_of(video_id, FolderStore(tmp_path / "store"))
    run("forget", video_id, "--workspace", stored.workspace)
    back_up(variables)
    assert lasting(FolderStore(tmp_path / "store")) == lasting(
        FolderStore(stored.workspace / "objects")
    )


@pytest.mark.chaos
def test_s3_with_postgresql(stored, s3, postgres, scram_kafka, web, tmp_path, monkeypatch):
    settings = environment(kafka=scram_kafka, store=s3)
    for name, value in (settings | {"VLOGMINE_CATALOG__DATABASE_URL": postgres}).items():
        monkeypatch.setenv(name, value)
    remote = {"TYPE": "s3", "PROVIDER": "Other", "ENDPOINT": s3.endpoint}
    remote |= {"ACCESS_KEY_ID": s3.access_key, "SECRET_ACCESS_KEY": "sesame"}
    variables = {f"RCLONE_CONFIG_S3_{name}": value for name, value in remote.items()}
    variables |= {"STORE": f"s3:{s3.bucket}", "DATABASE": postgres, "BACKUP": tmp_path / "backup"}

    store, folder = S3Store(s3), FolderStore(stored.workspace / "objects")
    for key in folder.keys(""):
        store.put(key, folder.get(key))
    (tmp_path / "client").mkdir()
    shutil.copy(stored.workspace / "settings.toml", tmp_path / "client")
    with workspace_at(tmp_path / "client") as place:
        in_flight = put_in_flight(place, web, tmp_path)
        objects = lasting(store)
        back_up(variables | {"WORKSPACE": tmp_path / "client"}, busy(place))

    for key in store.keys(""):
        store.delete(key)
    engine = sqlalchemy.create_engine(postgres)
    with engine.begin() as db:
        db.exec_driver_sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    engine.dispose()
    restore(variables | {"WORKSPACE": tmp_path / "elsewhere"}, expect=1)
    check_restored(tmp_path / "elsewhere", stored, objects, in_flight, web)


@pytest.mark.chaos
def test_from_a_running_up_to_a_new_one(stored, web, tmp_path):
    films = [write_film(web.folder / f"{seed}.mp4", seed, ["kitchen"]) for seed in range(5, 9)]
    feed = publish(web, *(item(web, film.name) for film in films[:2]))
    with (stored.workspace / "settings.toml").open("a") as file:
        file.write(f'[crawler.sources.new]\nkind = "feed"\nlocation = "{feed}"\n')
    backup, elsewhere = tmp_path / "backup", tmp_path / "elsewhere"
    with running_up(stored.workspace, "--segmenters", "1") as up:
        segmenter = up.find("segmenter")
        segmenter.suspend()
        run("submit", films[2], "--workspace", stored.workspace)
        store = FolderStore(stored.workspace / "objects")
        sources = len(stored.status["failures"]) + stored.status["videos"] + 3
        wait_for(lambda: len(store.keys(keys.SOURCES)) == sources, 600)
        steps = count()
        back_up(on_disk(stored.workspace, backup), lambda: next(steps) == 1 and segmenter.resume())
        wait_for(lambda: up.status()["videos"] == stored.status["videos"] + 3, 600, 1)
    wanted = {clip["clip_id"] for clip in exported(stored.workspace)}

    restore(on_disk(elsewhere, backup), expect=1)
    assert str(films[2]) in {clip["source"] for clip in clips_of(elsewhere)}
    with running_up(elsewhere, "--segmenters", "1") as up:
        wait_for(lambda: {clip["clip_id"] for clip in exported(elsewhere)} == wanted, 600, 1)
        assert report("submit", films[3], "--wait", "--workspace", elsewhere)["mined"] == 1
        wait_for(lambda: up.status()["crawl"]["outcomes"] == {"mined": 3, "deleted": 1}, 600, 1)
