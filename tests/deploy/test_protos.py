import re
import shutil

import pytest

from tests.deploy.files import DEPLOY, ROOT, call

BREAKING = ("buf", "breaking", "--against", DEPLOY / "released-protos.binpb")


def test_the_protos_break_nothing_released():
    assert call(*BREAKING).stdout == ""


@pytest.mark.parametrize("changed", ["string url = 999;", "string link = \\1;"])
def test_a_renumbered_or_renamed_field_is_caught(changed, tmp_path):
    shutil.copy(ROOT / "buf.yaml", tmp_path)
    events = shutil.copytree(ROOT / "protos", tmp_path / "protos") / "vlogmine_core/events.proto"
    events.write_text(re.sub(r"string url = (\d+);", changed, events.read_text(), count=1))
    done = call(*BREAKING, cwd=tmp_path, check=False)
    assert done.returncode and "events.proto" in done.stdout and '"url"' in done.stdout
