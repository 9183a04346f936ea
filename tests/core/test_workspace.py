import pytest

from vlogmine_core.errors import SetupError
from vlogmine_core.settings.servers import StoreSettings
from vlogmine_core.storage.workspace import Workspace


def test_a_new_workspace_overwrites_nothing(tmp_path):
    (tmp_path / "index.html").write_text("my site")
    with pytest.raises(SetupError, match="in the way"):
        Workspace(tmp_path).create(StoreSettings())
    assert [path.name for path in tmp_path.iterdir()] == ["index.html"]


def test_one_run_at_a_time(tmp_path):
    with Workspace(tmp_path).mining():  # noqa: SIM117
        with pytest.raises(SetupError, match="another run"), Workspace(tmp_path).mining():
            pass


def test_a_workspace_keeps_its_store(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.create(StoreSettings(kind="s3"))
    assert workspace.own_store(StoreSettings()).kind == "s3"
    for other in (StoreSettings(kind="folder"), StoreSettings(kind="s3", endpoint="http://a")):
        with pytest.raises(SetupError, match="keeps its objects in the S3 server that `up` starts"):
            workspace.own_store(other)
