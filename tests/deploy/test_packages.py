"""The quick guard of the dependency groups; test_containers.py runs the services on them."""

import subprocess

import pytest

pytestmark = pytest.mark.deploy

HEAVY = {"av", "faiss", "faust", "matplotlib", "onnxruntime", "pyarrow", "torch", "yt_dlp"}
# For each image: its heavy packages, and the packages and modules that it must be able to import.
NEEDS = {
    "crawler": ({"yt_dlp"}, "vlogmine_crawler"),
    "segmenter": ({"av"}, "vlogmine_segmenter.service vlogmine_segmenter.stage"),
    "classifier": ({"av", "onnxruntime"}, "vlogmine_classifier"),
    "catalog": ({"av", "faust"}, "vlogmine_catalog.service vlogmine_catalog.previews"),
    "ui": (
        {"av", "faiss", "yt_dlp"},
        """vlogmine.dataset.site vlogmine.dataset.search vlogmine.mining.submitter
        vlogmine.mining.miner vlogmine_core.client vlogmine_catalog.web vlogmine_catalog.search
        vlogmine.learning.late_labels vlogmine_classifier.stages""",
    ),
}
IMPORT_ALL = """
import importlib, pkgutil, sys
always = ["vlogmine.commands", "vlogmine.workers.machine", "vlogmine_core.storage.s3_store"]
for name in [*always, *sys.argv[1:]]:
    path = getattr(importlib.import_module(name), "__path__", [])
    for module in pkgutil.walk_packages(path, f"{name}."):
        importlib.import_module(module.name)
"""


@pytest.mark.parametrize("image", NEEDS)
def test_an_image_has_what_its_code_imports_and_nothing_heavy_besides(image, installed):
    heavy, modules = NEEDS[image]
    folder = installed(image)
    assert {path.name for path in folder.glob("lib/*/site-packages/*")} & HEAVY == heavy
    command = [folder / "bin/python", "-I", "-c", IMPORT_ALL, *modules.split()]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
