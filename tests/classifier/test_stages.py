import pytest

from vlogmine_classifier.labelling import label_samples
from vlogmine_classifier.stages import filter_clips, label_clips
from vlogmine_core import vocabulary
from vlogmine_core.events_pb2 import ClipsSegmented, Segment, Video
from vlogmine_core.features import load_features
from vlogmine_core.identity import clip_id
from vlogmine_core.settings import ClassifierSettings, Settings
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import FolderStore, load, save
from vlogmine_core.stored_pb2 import Labels, Samples
from vlogmine_core.times import SECOND
from vlogmine_core.video.sampling import Sampled


class Counting:
    def __init__(self, models):
        self._models = models
        self.encoded = []

    def __getattr__(self, name):
        return getattr(self._models, name)

    def encode(self, samples):
        self.encoded += [sample.jpeg for sample in samples]
        return self._models.encode(samples)


class Run:
    """One video of three clips: hands at work, yoga, and one that the segmenter dropped."""

    def __init__(self, folder, footage, models, label_all=False, settings=None):
        self.store, self.models = FolderStore(folder), Counting(models)
        self.settings = settings or Settings()
        self.event = ClipsSegmented(video=Video(id="v", label_all=label_all))
        for index, name in enumerate(("chopping", "yoga", "folding")):
            span = Segment(start_us=index * 10 * SECOND, end_us=(index + 1) * 10 * SECOND)
            clip = self.event.footage.clips.add(
                id=clip_id("v", span.start_us, span.end_us), segment=span
            )
            save(self.store, keys.samples(clip.id), Samples(samples=footage[name]))
        self.event.footage.clips[2].drop_reason = "moving_camera"
        self.progress = []
        self.clips = self.go()

    def go(self):
        rest = self.store, self.models, self.settings, self.progress.append
        [filtered] = filter_clips(self.event, *rest)
        [labelled] = label_clips(filtered, *rest)
        return list(labelled.footage.clips)

    def objects(self):
        return {key: self.store.get(key) for key in self.store.keys("clips/")}


@pytest.fixture(scope="module")
def plain(tmp_path_factory, footage, cpu_models):
    return Run(tmp_path_factory.mktemp("plain"), footage, cpu_models)


@pytest.fixture(scope="module")
def everything(tmp_path_factory, footage, cpu_models):
    return Run(tmp_path_factory.mktemp("all"), footage, cpu_models, label_all=True)


def test_each_clip_is_kept_or_has_its_reason(plain):
    kept, idle, moving = plain.clips
    assert kept.kept and kept.labelled and not kept.drop_reason
    assert idle.drop_reason == "no_interaction" and idle.drop_score == idle.interaction < 0.5
    assert moving.drop_reason == "moving_camera" and not moving.HasField("interaction")
    assert not any(clip.kept or clip.labelled for clip in (idle, moving))
    assert plain.progress[:6] == [10 * SECOND, 20 * SECOND, 30 * SECOND] * 2
    assert not plain.event.footage.clips[0].kept


def test_labels_are_whole_and_sensible(plain, footage):
    labels = load(plain.store, keys.labels(plain.clips[0].id), Labels)
    assert set(labels.objects) == set(vocabulary.OBJECTS)
    assert set(labels.verbs) == set(vocabulary.VERBS)
    assert set(labels.models) == {*plain.models.classes, "encoder"} - {
        "future_hands"
    }  # not asked for
    assert all(0 <= value <= 1 for value in [*labels.objects.values(), *labels.verbs.values()])
    assert sum(labels.scene.values()) == pytest.approx(1, abs=1e-4)
    assert max(labels.objects, key=labels.objects.get) in ("food", "knife")
    assert max(labels.scene, key=labels.scene.get) == "kitchen"
    assert [s.time_us for s in labels.hand_states] == [s.time_us for s in footage["chopping"]]
    assert labels.interaction == pytest.approx(plain.clips[0].interaction)


def test_a_hopeless_clip_is_dropped_on_two_frames(plain):
    key = keys.features(plain.clips[1].id)
    assert len(load_features(plain.store, key, plain.models.encoder_variant).frames) <= 2


def test_running_again_changes_nothing_and_encodes_nothing(everything):
    before = everything.objects()
    assert everything.go() == everything.clips
    assert everything.objects() == before
    assert len(everything.models.encoded) == len(set(everything.models.encoded))


def test_label_all_changes_nothing_else(plain, everything):
    def fate(clip):
        return clip.kept, clip.drop_reason, clip.drop_score, clip.interaction

    assert all(clip.labelled for clip in everything.clips)
    assert list(map(fate, everything.clips)) == list(map(fate, plain.clips))
    key = keys.labels(plain.clips[0].id)
    assert everything.store.get(key) == plain.store.get(key)


def test_the_threshold_is_a_setting(tmp_path, footage, cpu_models):
    lax = Settings(classifier=ClassifierSettings(min_interaction=0))
    clips = Run(tmp_path, footage, cpu_models, settings=lax).clips
    assert [clip.kept for clip in clips] == [True, True, False]


def test_features_are_small_and_belong_to_their_variant(plain):
    key = keys.features(plain.clips[0].id)
    frames = load_features(plain.store, key, plain.models.encoder_variant).frames
    assert len(plain.store.get(key)) / len(frames) < 21_500
    assert not load_features(plain.store, key, "another").frames


def test_one_image_is_a_clip(footage, cpu_models):
    labels = label_samples(Sampled(footage["talking"][:1]), cpu_models)
    assert labels.interaction < 0.5
    assert labels.view == "third_person"
    assert len(labels.hand_states) == 1
