import json
import sys
from types import SimpleNamespace

import pytest

from benchmarks.__main__ import run
from benchmarks.inputs import made
from benchmarks.rows import Bench, Row
from benchmarks.table import is_met


@pytest.mark.parametrize(
    ("ours", "peer", "target", "met"),
    [
        (1, 3, 3, True),
        (1, 2.99, 3, False),
        (0.4, None, 0.4, True),
        (0.5, None, 0.4, False),
        (1, 2, None, None),
    ],
)
def test_a_target_is_a_ratio_beside_a_peer_and_a_limit_without(ours, peer, target, met):
    assert is_met(Row("path", "input", ours, "s", peer, target)) is met


def test_a_part_that_fails_or_lacks_the_data_loses_no_other_row(tmp_path, monkeypatch, capsys):
    def failing(bench):
        yield Row("before", "a|b", 2, "s", 5, 3)
        raise OSError("no server")

    parts = {
        "failing": failing,
        "needy": lambda bench: [made(bench, 10, 360, "h264")],
        "sound": lambda bench: [Row("after", "c", 1, "s")],
    }
    for name, part in parts.items():
        monkeypatch.setitem(sys.modules, f"benchmarks.parts.{name}", SimpleNamespace(run=part))

    assert not run(list(parts), Bench(tmp_path / "absent", [], tmp_path / "inputs", tmp_path))

    results = json.loads((tmp_path / "results.json").read_text())
    assert [(row["path"], row["ratio"]) for row in results["rows"]] == [
        ("before", 2.5),
        ("after", None),
    ]
    assert results["failed"] == {"failing": "OSError: no server"}
    assert list(results["skipped"]) == ["needy"]
    assert r"| before | a\|b | 2 s | 5 s | 2.50x | 3x | **missed** |" in capsys.readouterr().out
