import re
import tomllib
from pathlib import Path

import pytest
import yaml

from tests.deploy.files import (
    DEPLOY,
    ROOT,
    SECRETS,
    SERVICES,
    call,
    compose,
    compose_services,
    image_name,
    images,
)

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


@pytest.fixture(scope="module")
def services():
    return compose_services()


@pytest.mark.parametrize("secret", SECRETS)
def test_no_password_has_a_default(secret):
    done = compose(variables=SECRETS | {secret: ""}, check=False)
    assert done.returncode and secret in done.stderr


def test_images_are_pinned_and_ports_are_on_loopback(services):
    for name, service in services.items():
        assert re.search(r":v?\d+\.\d+", service["image"]), name
        assert {port["host_ip"] for port in service.get("ports", [])} <= {"127.0.0.1"}, name
        assert "healthcheck" in service or service["profiles"] == ["commands"], name
        binds = [v["source"] for v in service["volumes"] if v["type"] == "bind"]
        assert all(Path(source).exists() for source in binds), name
    assert not any("ports" in services[name] for name in ("kafka", "s3", "postgres"))


@pytest.mark.parametrize("overrides", [(), ("compose.gpu.yaml",)])
def test_each_service_runs_its_own_image_without_root(overrides):
    services = compose_services(*overrides)
    for name in SERVICES:
        service = services[name]
        on_gpu = bool(overrides) and name in ("classifier", "trainer")
        target = f"{name}-cuda" if on_gpu else name
        assert service["build"]["target"] == target
        assert service["image"] == f"vlogmine/{target}:{PROJECT['project']['version']}"
        assert ("deploy" in service) == on_gpu
        image = images()[image_name(service["image"])]
        assert (image.command, image.parts) == (("vlogmine", "serve", name), ("project", target))
        assert image.user == "10001:10001" and service["read_only"]


def test_images_take_only_packages_that_the_project_names():
    """So requirements.lock, which is made from the project's list, pins every one."""

    def names(requirements):
        return {re.match(r"[\w-]+", each)[0] for each in requirements if isinstance(each, str)}

    project, groups = PROJECT["project"], PROJECT["dependency-groups"]
    lists = [project["dependencies"], *project["optional-dependencies"].values()]
    in_images = set().union(*(names(groups[name]) for name in groups.keys() - {"dev", "gpu"}))
    # The rest is for `up`, which no container runs.
    assert set().union(*map(names, lists)) ^ in_images == {"jgo", "py-rattler", "supervisor"}


def test_promtool_accepts_the_rules_and_the_configuration():
    assert "SUCCESS" in call("promtool", "check", "rules", "deploy/prometheus/alerts.yml").stdout
    config = ("check", "config", "deploy/prometheus/prometheus.yml")
    assert "1 rule files found" in call("promtool", *config).stdout


def test_grafana_is_given_the_dashboards_where_it_looks_for_them(services):
    mounts = {v["target"]: Path(v["source"]) for v in services["grafana"]["volumes"]}
    [file] = (mounts["/etc/grafana/provisioning"] / "dashboards").glob("*.y*ml")
    [provider] = yaml.safe_load(file.read_text())["providers"]
    assert mounts[provider["options"]["path"]] == DEPLOY / "grafana" / "dashboards"


@pytest.mark.deploy
def test_buildkit_and_shellcheck_accept_the_build(tmp_path):
    def check(file):
        return call("go", "run", ".", file, cwd=DEPLOY / "dockerfile_check", check=False)

    done = check(DEPLOY / "Dockerfile")
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    faulty = (DEPLOY / "Dockerfile").read_text().replace(":$PATH", ":$PAHT")
    (tmp_path / "Dockerfile").write_text(faulty)
    assert "UndefinedVar" in check(tmp_path / "Dockerfile").stdout
    call("shellcheck", DEPLOY / "install.sh")
