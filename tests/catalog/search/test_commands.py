import shutil

import pytest

import vlogmine
from tests.catalog.catalogs import ids
from tests.command_line import parse_lines, run
from vlogmine.commands.filters import FILTERS
from vlogmine_catalog.selection import Selection
from vlogmine_classifier.serving import server
from vlogmine_core.settings import Settings


def test_every_filter_has_a_flag():
    assert {"fate", *FILTERS} == set(Selection.model_fields)


def test_the_command_and_python_agree(shelf):
    root = shelf.workspace.root
    asked = next(vlogmine.clips(root))["clip_id"]
    flags = ["--all", "--licence", "CC0-1.0", "--min-seconds", 5, "--limit", 100, "--json"]
    printed = parse_lines(run("search", "--like", asked, *flags, "--workspace", root).stdout)
    filters = {"fate": "all", "licence": "CC0-1.0", "min_seconds": 5}
    assert printed and printed == vlogmine.search(None, root, like=asked, limit=100, **filters)
    assert sorted(ids(printed)) == sorted(ids(vlogmine.clips(root, **filters)))


def test_a_wrong_call_is_named(shelf, tmp_path):
    root = shelf.workspace.root
    wrong = run("search", "cup", "--min-hand-size", 7, "--workspace", root, expect=2)
    assert "--min-hand-size: Input should be less than or equal to 1" in wrong.stderr
    with pytest.raises(vlogmine.InputError, match="either a text or a clip"):
        vlogmine.search(workspace=root)
    with pytest.raises(vlogmine.InputError, match="there is no filter object; there are"):
        vlogmine.clips(root, object="cup")
    with pytest.raises(vlogmine.SetupError, match="not a workspace"):
        vlogmine.search("cup", tmp_path / "none")


def test_a_text_finds_real_clips_here_and_through_a_server(mined, tmp_path):
    root = shutil.copytree(mined, tmp_path / "work")
    texts = {
        "putting a mug down": "place_mug",
        "sign language": "intel__book",
    }
    found = {text: vlogmine.search(text, root, fate="all") for text in texts}
    assert all(name in found[text][0]["source"] for text, name in texts.items())
    with server.serve(Settings(grpc={"port": 0})) as running:
        remote = {"remote": running.address}
        served = vlogmine.search("putting a mug down", root, fate="all", grpc=remote)
    assert ids(served) == ids(found["putting a mug down"])
