import pytest

from vlogmine_core import cores


@pytest.mark.parametrize(
    ("quota", "expected"),
    [(None, 8), ("max 100000\n", 8), ("150000 100000\n", 2), ("1600000 100000\n", 8)],
)
def test_a_containers_quota_limits_the_lanes(tmp_path, monkeypatch, quota, expected):
    monkeypatch.setattr(cores.os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    monkeypatch.setattr(cores, "CPU_QUOTA", tmp_path / "cpu.max")
    if quota:
        cores.CPU_QUOTA.write_text(quota)
    assert cores.cores() == expected
