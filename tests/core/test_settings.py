import re

import pytest

from vlogmine_core.errors import SetupError
from vlogmine_core.settings import Settings, load_settings, template


def test_flags_beat_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    (tmp_path / "settings.toml").write_text(
        "workers = 3\n[limits]\nmax_hours = 1\nmax_megapixels = 1\nstall_seconds = 1\n"
    )
    monkeypatch.setenv("VLOGMINE_LIMITS__MAX_HOURS", "2")
    monkeypatch.setenv("VLOGMINE_LIMITS__MAX_MEGAPIXELS", "2")
    settings = load_settings(tmp_path, {"workers": None, "limits": {"max_hours": 3}})
    assert settings.workers == 3
    assert settings.limits.model_dump() == {"max_hours": 3, "max_megapixels": 2, "stall_seconds": 1}


def test_the_template_states_the_defaults(tmp_path):
    uncommented = re.sub(r"^# (\w+ = )", r"\1", template(), flags=re.MULTILINE)
    assert "\nmax_clip_seconds = 60.0\n" in uncommented
    (tmp_path / "settings.toml").write_text(uncommented)
    assert load_settings(tmp_path) == Settings()
    assert load_settings(tmp_path).recipe == Settings().recipe


def test_a_file_saved_by_notepad(tmp_path):
    (tmp_path / "settings.toml").write_bytes(b"\xef\xbb\xbfworkers = 3\r\n\r\n")
    assert load_settings(tmp_path).workers == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[segmenter]\nmax_clip_second = 9", "segmenter.max_clip_second: no such setting"),
        ("[segmenter]\nmax_clip_seconds = 3", "at least twice"),
        ("[segmenter]\nmax_clip_seconds = nan", "segmenter.max_clip_seconds"),
        ("[classifier]\ndevice = 'tpu'", "classifier.device"),
        ("segmenter = 3", "segmenter"),
        ("workers = ", "as UTF-8 TOML"),
        ("format_version = 2", "format_version"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(SetupError, match=message):
        load_settings(tmp_path, {"segmenter": {"min_clip_seconds": None}})


def test_only_settings_that_shape_clips_change_the_recipe():
    assert Settings(workers=7, classifier={"device": "cpu"}).recipe == Settings().recipe
    assert Settings(segmenter={"max_clip_seconds": 9}).recipe != Settings().recipe
    assert Settings(classifier={"min_interaction": 0.99}).recipe != Settings().recipe


def test_a_misspelt_section_in_the_environment_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("VLOGMINE_SEGMENTR__MAX_CLIP_SECONDS", "5")
    with pytest.raises(SetupError, match="SEGMENTR"):
        load_settings(tmp_path)


def test_the_recipe_stays_as_stored_manifests_have_it():
    changed = Settings(segmenter={"max_clip_seconds": 20}, classifier={"min_interaction": 0.7})
    assert (Settings().recipe, changed.recipe) == ("44136fa355b3", "a54449896ef0")


def test_lists_and_tables_in_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("vlogmine_kafka__retry_seconds", "[1, 2]")
    monkeypatch.setenv("VLOGMINE_CRAWLER__SOURCES__MINE__KIND", "folder")
    settings = load_settings(tmp_path)
    assert settings.kafka.retry_seconds == (1, 2)
    assert settings.crawler.sources["mine"].kind == "folder"
