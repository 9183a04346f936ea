"""The soak's own checks must be able to fail."""

import subprocess
import sys

from benchmarks.soak.audit import compare
from benchmarks.soak.leaks import levels


def clip(source):
    return {"source": source, "start_seconds": 0, "end_seconds": 2.2, "kept": False}


def test_a_lost_clip_is_not_made_up_for_by_a_doubled_one():
    expected = [("a", 0, 2.2), ("b", 0, 2.2)]
    assert list(compare(expected, [clip("b"), clip("a")])) == []
    [complaint] = compare(expected, [clip("a"), clip("a")])
    assert complaint == "clips lost: [('b', 0, 2.2)]; doubled or unexpected: [('a', 0, 2.2)]"


def test_steady_growth_shows_but_warming_up_and_spikes_do_not():
    assert levels(range(100)) == (37, 87)
    assert levels([*range(20), *[50] * 75, 500, 500, 50, 50, 50]) == (50, 50)


def test_the_run_refuses_to_start_outside_its_namespaces(tmp_path):
    call = [sys.executable, "-m", "benchmarks.soak.run", tmp_path, "4", "0"]
    done = subprocess.run(call, capture_output=True, text=True, env={"PATH": ""})
    assert done.returncode == 1 and "not in the soak's own namespaces" in done.stdout
