"""The rules, the runbook and the dashboard, with no service running."""

import re
import subprocess
from importlib.resources import files
from pathlib import Path

import yaml

from deploy.grafana import build

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
RULE_TESTS = DEPLOY / "prometheus/alerts.test.yml"


def read(path):
    return yaml.safe_load(path.read_text())


def test_the_alerts_fire_and_keep_quiet_as_they_should(prometheus_installed):
    done = subprocess.run(["promtool", "test", "rules", RULE_TESTS], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_each_alert_has_tests_and_an_entry_in_the_runbook():
    [group] = read(DEPLOY / "prometheus/alerts.yml")["groups"]
    names = {rule["alert"] for rule in group["rules"]}
    checks = [check for test in read(RULE_TESTS)["tests"] for check in test["alert_rule_test"]]
    assert {check["alertname"] for check in checks if "exp_alerts" in check} == names
    assert {check["alertname"] for check in checks if "exp_alerts" not in check} == names
    assert set(re.findall(r"### (Vlogmine\w+)", (ROOT / "docs/monitoring.md").read_text())) == names
    for rule in group["rules"]:
        assert rule["annotations"]["runbook"] == f"docs/monitoring.md#{rule['alert'].lower()}"


def test_compose_scrapes_every_service_and_has_the_rules_of_up():
    services = read(DEPLOY / "compose.yaml")["services"]
    [job] = read(DEPLOY / "prometheus/prometheus.yml")["scrape_configs"]
    probed = {name for name, each in services.items() if ":9100" in str(each.get("healthcheck"))}
    assert set(job["dns_sd_configs"][0]["names"]) == probed
    # Mounted as part of its folder, the link would lead nowhere.
    sources = {v.split(":")[1]: v.split(":")[0] for v in services["prometheus"]["volumes"]}
    mounted = DEPLOY / sources["/etc/prometheus/alerts.yml"]
    assert mounted.samefile(files("vlogmine.stack") / "alerts.yml")


def test_the_dashboard_is_current():
    assert build.FILE.read_text() == build.dashboard_json(), "run `make dashboard`"


def test_the_panels_fill_the_grid_and_invent_no_data(panels):
    cells = [
        (at["x"] + across, at["y"] + down)
        for at in (panel["gridPos"] for panel in panels)
        for across in range(at["w"])
        for down in range(at["h"])
    ]
    assert len(cells) == len(set(cells)) == 24 * len({y for _, y in cells})
    queries = [target["expr"] for panel in panels for target in panel["targets"]]
    assert not [query for query in queries if re.search(r"\b(or|vector|absent)\b", query)]
