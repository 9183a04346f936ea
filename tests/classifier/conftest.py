import pytest

from vlogmine_classifier.loading import load_models
from vlogmine_core.settings import ClassifierSettings, Limits
from vlogmine_core.video.samples import sample_file

CLIPS = {
    "chopping": "videocaption__j2Dhf-xFUxU_13_20.avi",
    "folding": "lift__folding_paper.mp4",
    "talking": "scikitvideo__carphone_pristine.mp4",
    "yoga": "askanything__yoga.mp4",
}


@pytest.fixture(scope="session")
def cpu_models():
    return load_models(ClassifierSettings(device="cpu"), threads=1)


@pytest.fixture(scope="session")
def footage(shared_data):
    return {
        name: list(sample_file(shared_data / "clips" / file, Limits()))[:6]
        for name, file in CLIPS.items()
    }


@pytest.fixture(scope="session")
def frames(footage):
    return [samples[0] for samples in footage.values()]
