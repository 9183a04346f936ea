from itertools import islice
from unittest.mock import Mock

import cv2
import numpy as np
import pytest

from tests.videos import backdrop, write_video
from vlogmine_catalog import duplicates
from vlogmine_catalog.stage import record_video
from vlogmine_core.answers.annotations import add_annotations
from vlogmine_core.events_pb2 import Clip, ClipsLabelled, Video, VideoFetched
from vlogmine_core.identity import clip_id, split_of
from vlogmine_core.learning_pb2 import Annotation
from vlogmine_core.records import clip_record
from vlogmine_core.settings import Limits, Settings
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import FolderStore, save
from vlogmine_core.stored_pb2 import Manifest, Samples
from vlogmine_core.video.reader import VideoReader
from vlogmine_segmenter.stage import segment_clips


def recorded(path, uploader, store):
    video = Video(id=uploader, url=path.as_uri(), uploader=uploader)
    [cut] = segment_clips(VideoFetched(video=video), store, Settings())
    return record_video(ClipsLabelled(video=video, footage=cut.footage), store, Settings())


def test_a_reupload_is_marked_and_takes_the_first_split(shared_data, tmp_path):
    store, original = FolderStore(tmp_path / "store"), shared_data / "vlogs/v74.mp4"
    with VideoReader(original, Limits()) as video:
        pictures = (video.picture(frame, 480) for _, frame in islice(video.frames(), 3, None))
        coarse = {"crf": "30", "preset": "ultrafast"}
        copy = write_video(
            tmp_path / "copy.mp4", pictures, video.stream.guessed_rate, options=coarse
        )
    assert split_of("first") != split_of("copier")
    assert not recorded(original, "first", store).duplicate_of
    again = recorded(copy, "copier", store)
    record = clip_record("copy.mp4", again, again.footage.clips[0], None)
    assert (record["duplicate_of"], record["split"]) == ("first", split_of("first"))
    assert record["uploader"] == "copier"


def test_a_video_keeps_the_split_that_its_annotations_gave_it(shared_data, tmp_path):
    store = FolderStore(tmp_path)
    add_annotations(store, "copier", "first", "a.csv", [Annotation(task="scene")])
    manifest = recorded(shared_data / "clips/intel__book.mkv", "copier", store)
    assert clip_record("a", manifest, manifest.footage.clips[0], None)["split"] == split_of("first")


def test_other_takes_in_one_set_up_are_no_duplicates(shared_data, tmp_path):
    names = ("intel__again.mkv", "intel__school.mkv", "intel__book.mkv")
    store = FolderStore(tmp_path)
    manifests = [recorded(shared_data / "clips" / n, f"v{i}", store) for i, n in enumerate(names)]
    assert all(each.footage.clips and not each.duplicate_of for each in manifests)


@pytest.mark.parametrize("has_signatures", [True, False], ids=["now", "as 0.2.0 stored them"])
def test_a_copy_is_found_among_many_takes_of_one_camera(tmp_path, monkeypatch, has_signatures):
    store, room = FolderStore(tmp_path), backdrop(1)

    def original_of(name, take, quality):
        samples = Samples()
        for place in np.random.default_rng(take).integers(20, 160, (3, 2)).tolist():
            picture = cv2.circle(room.copy(), place, 8, (255, 255, 255), -1)
            jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
            samples.samples.add(jpeg=jpeg.tobytes())
        clip = Clip(id=clip_id(name, 0, 3_000_000), segment={"end_us": 3_000_000})
        save(store, keys.samples(clip.id), samples)
        save(store, keys.manifest(name), Manifest(video={"id": name}))
        return duplicates.find_original(name, [clip], store)

    monkeypatch.setattr(duplicates, "MOST_COMPARED", 2)
    assert not any(original_of(f"take{take}", take, 90) for take in range(20))
    for path in () if has_signatures else list(tmp_path.glob("fingerprints/*/*")):
        path.rename(path.with_suffix(""))
    monkeypatch.setattr(duplicates, "_match", compare := Mock(wraps=duplicates._match))
    assert original_of("copy", 13, 40).video.id == "take13"
    assert compare.call_count == 2 if has_signatures else compare.call_count > 10
