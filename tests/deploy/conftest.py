import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from tests.deploy.files import ROOT, images


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """Gives an image's /opt/vlogmine, made by the Dockerfile's own script."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    # With no TORCH_BACKEND: the usual PyTorch is in uv's cache, and is linked rather than copied.
    env = os.environ | {"PATH": path, "UV_PYTHON": os.path.realpath(sys.executable)}

    @cache
    def install(image):
        folder = tmp_path_factory.mktemp(image)
        for part in images()[image].parts:
            subprocess.run(["sh", "deploy/install.sh", part, folder], cwd=ROOT, env=env, check=True)
        return folder

    return install
