"""`export` and `forget` with Kafka, S3 and PostgreSQL."""

import threading
import uuid

from tests.catalog.forgetting.traces import traces
from tests.services.topics import read_all
from tests.videos import shot, write_video
from tests.waiting import wait_for
from vlogmine.dataset.export import export
from vlogmine.forgetting.erasing import forget
from vlogmine.workspace.locating import settings_of
from vlogmine.workspace.opening import opened
from vlogmine_catalog.selection import Selection
from vlogmine_catalog.stage import record_video
from vlogmine_catalog.statistics.keeping import Statistics
from vlogmine_core.events_pb2 import ClipsLabelled, ClipsSegmented, DeadLetter, Video, VideoFetched
from vlogmine_core.kafka.clients import Cluster, Sender, letter_of
from vlogmine_core.kafka.handling import Stage, patiently
from vlogmine_core.kafka.runner import Runner
from vlogmine_core.kafka.service import unless_finished
from vlogmine_core.kafka.topics import topic_of
from vlogmine_core.storage.workspace import Workspace
from vlogmine_crawler.intake.admission import admit, first_event
from vlogmine_segmenter.stage import segment_clips


def test_a_replayed_event_brings_nothing_back(site, kafka, postgres, tmp_path):
    path, workspace = tmp_path / "private.mp4", Workspace(tmp_path / "work")
    write_video(path, shot(1, 25), 10)
    bucket = site.store.model_dump() | {"bucket": uuid.uuid4().hex}
    flags = {"store": bucket, "catalog": {"database_url": postgres}}
    with opened(workspace, settings_of(workspace, flags)) as place:
        store, settings = place.store, place.settings
        event = first_event(admit(Video(url=path.as_uri()), store).video, store, settings)
        [done] = segment_clips(event, store, settings)
        [clip] = done.footage.clips
        clip.kept, clip.interaction = True, 1  # or the bucket would not keep the video
        record_video(ClipsLabelled(video=done.video, footage=done.footage), store, settings)
        place.publish()
        statistics, every = Statistics(place.catalog, store), Selection(fate="all")
        assert statistics.of(every).figures["frames"] == 25
        assert any(name.endswith(".jpg") for _, name in traces(workspace.root, event.video.id))

        away = path.rename(tmp_path / "away.mp4")  # so that only the bucket has the video
        cut = export(tmp_path / "out", workspace.root, format="folder", **flags)
        assert (cut.clips, cut.failures) == (1, [])
        away.rename(path)

        forget(path, workspace.root, **flags)
        Sender(kafka).send([letter_of(event)])
        stage = Stage("segment", VideoFetched, lambda e: segment_clips(e, store, settings))
        stop, topic = threading.Event(), topic_of(VideoFetched)
        runner = Runner(unless_finished(stage, store, settings), kafka, stop)
        thread = threading.Thread(target=runner.run)
        thread.start()
        try:
            wait_for(lambda: patiently(lambda: Cluster(kafka).lag(topic), "test", stop) == 0)
        finally:
            stop.set()
            thread.join()

        assert read_all(kafka, ClipsSegmented) == read_all(kafka, DeadLetter) == []
        assert {key.rpartition("/")[0] for key in store.keys("")} == {"erasures/bars"}
        assert statistics.of(every).figures["clips"] == 0
    assert traces(workspace.root, event.video.id, path.name) == []
