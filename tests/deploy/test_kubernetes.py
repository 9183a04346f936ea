import json
import re
import secrets
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
import trustme
import yaml

from deploy.tools import tool
from tests.deploy.files import (
    COMPONENTS,
    DEPLOY,
    ROOT,
    SERVICES,
    call,
    compose_services,
    image_name,
    images,
    manifests,
)
from tests.waiting import wait_for
from vlogmine.stack.addresses import choose_ports
from vlogmine_core.kafka.clients import group_of
from vlogmine_core.kafka.topics import topic_named
from vlogmine_core.settings import load_settings
from vlogmine_core.settings.servers import KafkaSettings
from vlogmine_core.storage.workspace import Workspace

KEDA = "github.com/kedacore/keda/v2@v2.20.2"


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    return manifests(tmp_path_factory.mktemp("all") / "kubernetes", COMPONENTS)


def of_kind(objects, *kinds):
    return {each["metadata"]["name"]: each for each in objects if each["kind"] in kinds}


def pods(objects):
    workloads = of_kind(objects, "Deployment", "StatefulSet")
    return {name: each["spec"]["template"] for name, each in workloads.items()}


def environment(container, objects):
    maps = {name: each["data"] for name, each in of_kind(objects, "ConfigMap").items()}
    env = maps[container["envFrom"][0]["configMapRef"]["name"]].copy()
    for entry in container["env"]:
        source = entry.get("valueFrom", {}).get("configMapKeyRef")
        value = maps[source["name"]][source["key"]] if source else entry.get("value", "secret")
        env[entry["name"]] = value
    return env


def test_pods_get_valid_settings_and_what_compose_gives(everything, monkeypatch):
    """The Compose file's containers are the ones that are run."""
    services = compose_services("compose.gpu.yaml")
    assert pods(everything).keys() == {*SERVICES, "cli", "learning"}
    for name, pod in pods(everything).items():
        [container] = pod["spec"]["containers"]
        image = images()[image_name(container["image"])]
        assert container["image"].endswith(services[name]["image"].rpartition(":")[2])
        env = environment(container, everything)
        missing = services[name]["environment"].keys() - env.keys()
        assert missing <= {"VLOGMINE_STORE__REGION", "VLOGMINE_KAFKA__DRAIN_SECONDS"}, name
        with monkeypatch.context() as patch:
            for variable, value in (image.env | env).items():
                patch.setenv(variable, value)
            settings = load_settings(DEPLOY / "kubernetes" / "site")
        assert settings.kafka.security_protocol == "SASL_SSL"
        has_gpu = "nvidia.com/gpu" in container["resources"]["limits"]
        assert has_gpu == (settings.classifier.device == "cuda")
        assert has_gpu == (name in ("classifier", "learning"))
        if name in SERVICES:
            ports = {port["name"]: port["containerPort"] for port in container["ports"]}
            scraped = int(pod["metadata"]["annotations"]["prometheus.io/port"])
            assert ports["metrics"] == scraped == settings.metrics.port
            grace = pod["spec"]["terminationGracePeriodSeconds"]
            assert 60 < settings.kafka.drain_seconds < grace - 20


def test_keda_watches_the_groups_that_the_stages_use(everything):
    scaled = of_kind(everything, "ScaledObject")
    assert scaled.keys() == {"segmenter", "classifier", "catalog"}
    for name, each in scaled.items():
        target = each["spec"]["scaleTargetRef"]
        assert "replicas" not in of_kind(everything, target["kind"])[target["name"]]["spec"]
        assert each["spec"]["maxReplicaCount"] <= KafkaSettings().partitions
        service = (ROOT / f"services/{name}/vlogmine_{name}/service.py").read_text()
        for trigger in each["spec"]["triggers"]:
            topic = topic_named(trigger["metadata"]["topic"])
            assert trigger["metadata"]["consumerGroup"] == group_of(topic, KafkaSettings())
            assert re.search(rf'Stage\(\s*"\w+",\s+{topic.carries.__name__}\b', service)


@pytest.fixture(scope="module")
def keda(tmp_path_factory):
    done = call("go", "mod", "download", "-json", KEDA, cwd=tmp_path_factory.mktemp("keda"))
    return Path(json.loads(done.stdout)["Dir"])


@pytest.fixture(scope="module")
def kubectl(keda, tmp_path_factory):
    """Talks to a real API server on loopback, which has KEDA's definitions and no nodes."""
    folder = tmp_path_factory.mktemp("cluster")
    workspace = Workspace(folder)
    ports = choose_ports(workspace, ["api", "etcd", "peers"])
    authority, token = trustme.CA(), secrets.token_hex()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "key")
    (folder / "users.csv").write_text(f"{token},test,test,system:masters\n")
    (folder / "config").touch()
    etcd = f"http://127.0.0.1:{ports['etcd']}"
    commands = {
        "etcd": f"""--listen-client-urls={etcd} --advertise-client-urls={etcd}
            --listen-peer-urls=http://127.0.0.1:{ports["peers"]}""",
        "kube-apiserver": f"""--etcd-servers={etcd} --secure-port={ports["api"]}
            --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none
            --tls-cert-file=key --tls-private-key-file=key --token-auth-file=users.csv
            --service-account-issuer=test --service-account-key-file=key
            --service-account-signing-key-file=key --service-cluster-ip-range=10.0.0.0/24""",
    }
    access = f"""--kubeconfig=config --cache-dir=cache --certificate-authority=ca.pem
        --server=https://127.0.0.1:{ports["api"]} --token={token}"""

    def kubectl(*arguments, **options):
        return call("kubectl", *access.split(), *arguments, cwd=folder, **options)

    with ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("w"))
        for name, flags in commands.items():
            server = subprocess.Popen([tool(name), *flags.split()], cwd=folder, stderr=log)
            stack.enter_context(server)
            stack.callback(server.kill)
        wait_for(lambda: kubectl("get", "--raw=/readyz", check=False).stdout == "ok", every=1)
        kubectl("create", "-f", keda / "config/crd/bases")
        kubectl("wait", "--for=condition=established", "crd", "--all")
        kubectl("create", "namespace", "vlogmine")
        kubectl("label", "namespace", "vlogmine", "pod-security.kubernetes.io/warn=restricted")
        yield kubectl


def apply(kubectl, objects):
    flags = ("--server-side", "--dry-run=server", "--validate=strict", "--warnings-as-errors")
    return kubectl("apply", *flags, "-f", "-", input=yaml.safe_dump_all(objects), check=False)


@pytest.mark.deploy
@pytest.mark.parametrize("components", [(), *zip(COMPONENTS), COMPONENTS], ids="+".join)
def test_the_api_server_admits_them_as_restricted_pods(components, kubectl, tmp_path):
    objects = manifests(tmp_path / "kubernetes", components)
    done = apply(kubectl, objects)
    assert (done.returncode, done.stderr) == (0, "")
    assert len(done.stdout.splitlines()) == len(objects)


@pytest.mark.deploy
@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("minReplicaCount", "minReplicas", "minReplicas"),
        ("runAsNonRoot: true", "runAsNonRoot: false", "PodSecurity"),
    ],
)
def test_the_api_server_refuses_faulty_ones(right, wrong, cause, kubectl, everything):
    done = apply(kubectl, yaml.safe_load(yaml.safe_dump(everything).replace(right, wrong)))
    assert done.returncode and cause in done.stderr


@pytest.mark.deploy
def test_kedas_kafka_scaler_knows_each_parameter(keda, everything):
    """To the API server they are free text."""
    scalers = json.loads((keda / "schema/generated/scalers-schema.json").read_text())["scalers"]
    [kafka] = (scaler["parameters"] for scaler in scalers if scaler["type"] == "kafka")
    known = {parameter["name"]: parameter for parameter in kafka}
    for scaled in of_kind(everything, "ScaledObject").values():
        for trigger in scaled["spec"]["triggers"]:
            for name, value in trigger["metadata"].items():
                parameter = known[name.removesuffix("FromEnv")]
                how = "env" if name.endswith("FromEnv") else "metadata"
                assert parameter[f"{how}VariableReadable"]
                assert value in parameter.get("allowedValue", [value])
    login = of_kind(everything, "TriggerAuthentication")["kafka"]["spec"]
    for entry in login["secretTargetRef"] + login["configMapTargetRef"]:
        assert known[entry["parameter"]]["triggerAuthenticationVariableReadable"]
    for entry in login["configMapTargetRef"]:
        value = of_kind(everything, "ConfigMap")[entry["name"]]["data"][entry["key"]]
        assert value in known[entry["parameter"]]["allowedValue"]
