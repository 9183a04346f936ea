import subprocess
from importlib.metadata import version
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.command_line import VLOGMINE
from vlogmine.commands import app
from vlogmine_core.settings.servers import StoreSettings
from vlogmine_core.storage import keys
from vlogmine_core.storage.workspace import MARKER, Workspace


@pytest.fixture
def workspace(tmp_path):
    folder = Workspace(tmp_path)
    folder.create(StoreSettings())
    return folder


def status(workspace):
    return CliRunner().invoke(app, ["status", "--workspace", str(workspace.root)])


def test_a_full_disk_is_no_failed_input(workspace):
    with Path("/dev/full").open("w") as full:
        command = [*VLOGMINE, "status", "--workspace", workspace.root]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr.startswith("Error: cannot write") and "Traceback" not in done.stderr


def test_a_damaged_marker_is_named(workspace):
    workspace.folder.put(MARKER, b"")
    done = status(workspace)
    assert done.exit_code == 2 and MARKER in done.stderr


def test_a_damaged_manifest_comes_with_a_remedy_that_works(workspace):
    workspace.folder.put(keys.manifest("a"), b"junk")
    assert "manifests/a.pb is damaged; restore it, or delete it" in status(workspace).stderr
    workspace.folder.delete(keys.manifest("a"))
    assert status(workspace).exit_code == 0


def test_version_and_short_help():
    assert CliRunner().invoke(app, ["--version"]).stdout == f"vlogmine {version('vlogmine')}\n"
    assert "--label-all" in CliRunner().invoke(app, ["mine", "-h"]).stdout
