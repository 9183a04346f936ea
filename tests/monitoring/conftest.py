import json
import shutil

import pytest

from deploy.grafana.build import FILE
from tests.conftest import unavailable


@pytest.fixture(scope="session")
def prometheus_installed():
    if not (shutil.which("prometheus") and shutil.which("promtool")):
        unavailable("Prometheus is not installed")


@pytest.fixture(scope="session")
def panels():
    return [panel for panel in json.loads(FILE.read_text())["panels"] if panel["type"] != "row"]
