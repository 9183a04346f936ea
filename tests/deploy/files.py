"""Reads deploy/ as each file's own tool does."""

import json
import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path

import yaml

from deploy.tools import tool

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
SERVICES = ("crawler", "segmenter", "classifier", "catalog", "trainer", "ui")
COMPONENTS = ("autoscaling", "gpu", "kafka-sasl")
SECRETS = {
    name: f"sesame-{number}"
    for number, name in enumerate(
        ("S3_SECRET_KEY", "POSTGRES_PASSWORD", "GRPC_TOKEN", "UI_TOKEN", "GRAFANA_PASSWORD")
    )
}


def call(name, *arguments, check=True, cwd=ROOT, **options):
    command = [tool(name), *arguments]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


def compose(*overrides, variables=SECRETS, check=True):
    """It is given no engine, and nothing of a developer's own deploy/.env."""
    files = [f"--file={DEPLOY / name}" for name in ("compose.yaml", *overrides)]
    arguments = [*files, f"--env-file={os.devnull}", "--profile=*", "config", "--format=json"]
    env = {**variables, "DOCKER_HOST": f"unix://{os.devnull}"}
    return call("docker-compose", *arguments, "--no-env-resolution", env=env, check=check)


def compose_services(*overrides, **more):
    return json.loads(compose(*overrides, variables=SECRETS | more).stdout)["services"]


def manifests(folder, components):
    """What the site gives with these components switched on."""
    site = shutil.copytree(DEPLOY / "kubernetes", folder) / "site"
    kustomization = yaml.safe_load((site / "kustomization.yaml").read_text())
    kustomization["components"] = [f"../components/{name}" for name in components]
    (site / "kustomization.yaml").write_text(yaml.safe_dump(kustomization))
    return list(yaml.safe_load_all(call("kustomize", "build", site).stdout))


@dataclass
class Image:
    env: dict = field(default_factory=dict)
    parts: tuple = ()  # the arguments of install.sh
    entrypoint: tuple = ()
    command: tuple = ()
    user: str = "root"
    workdir: str = "/"


def images():
    """Each stage of the Dockerfile, as far as it decides how a container runs."""
    stages = {}
    for line in (DEPLOY / "Dockerfile").read_text().replace("\\\n", " ").splitlines():
        word, _, rest = line.partition(" ")
        if word == "FROM":
            parent, _, name = rest.split()
            stage = stages[name] = replace(stages.get(parent, Image({"PATH": "/usr/bin:/bin"})))
        elif word == "ENV":
            pairs = shlex.split(rest.replace("$PATH", stage.env["PATH"]))
            stage.env = stage.env | dict(pair.split("=", 1) for pair in pairs)
        elif word == "RUN":
            stage.parts += tuple(re.findall(r"install\.sh (\S+) /opt/vlogmine", rest))
        elif word == "COPY" and (source := re.search(r"--from=(\S+)", rest)):
            stage.parts += stages[source[1]].parts
        elif word in ("ENTRYPOINT", "CMD"):
            setattr(stage, "command" if word == "CMD" else "entrypoint", tuple(json.loads(rest)))
        elif word in ("USER", "WORKDIR"):
            setattr(stage, word.lower(), rest)
    return {name: stage for name, stage in stages.items() if stage.command}


def image_name(reference):
    return reference.rpartition("/")[2].partition(":")[0]
