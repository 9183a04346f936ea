"""Real servers on loopback. This Kafka has a second port that asks for SCRAM over TLS."""

import subprocess
import uuid
from types import SimpleNamespace

import pytest
import trustme
from confluent_kafka.admin import (
    AdminClient,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)

from tests.releases.archives import VERSIONS, unpack
from tests.services.conftest import CACHE, postgres, postgres_server  # noqa: F401
from vlogmine.stack import servers
from vlogmine.stack.addresses import S3_USER, choose_ports
from vlogmine.stack.supervision import supervised
from vlogmine_core.settings.servers import KafkaSettings, StoreSettings
from vlogmine_core.storage.workspace import Workspace


@pytest.fixture
def stored(tmp_path):
    """The last release's workspace, which holds something of every kind."""
    return unpack(VERSIONS[-1], tmp_path / "stored")


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("servers"))
    workspace.stack.mkdir()
    names = [*servers.KAFKA_PORTS, *servers.S3_PORTS, "kafka.secure", "postgres"]
    return SimpleNamespace(folder=workspace.stack, ports=choose_ports(workspace, names))


@pytest.fixture(scope="module")
def scram_broker(site):
    folder, ports = site.folder, site.ports
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    certificate = authority.issue_cert("127.0.0.1")
    key = subprocess.check_output(["openssl", "pkey"], input=certificate.private_key_pem.bytes())
    (folder / "kafka.pem").write_bytes(key + certificate.cert_chain_pems[0].bytes())

    kafka = servers.kafka(folder / "kafka", ports, CACHE)
    properties, secure = folder / "kafka/server.properties", f"127.0.0.1:{ports['kafka.secure']}"
    login = "sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;"
    lines = [
        properties.read_text().replace("\nlisteners=", f"\nlisteners=SASL_SSL://{secure},"),
        "listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL",
        "ssl.keystore.type=PEM",
        "ssl.keystore.location=../kafka.pem",
        "sasl.enabled.mechanisms=SCRAM-SHA-256,SCRAM-SHA-512",
        *(f"listener.name.sasl_ssl.scram-sha-{bits}.{login}" for bits in (256, 512)),
    ]
    properties.write_text("\n".join(lines))
    with supervised(folder, [kafka], {}, stop_seconds=1) as supervisor:
        supervisor.wait_until_ready()
        admin = AdminClient({"bootstrap.servers": f"127.0.0.1:{ports['kafka']}"})
        admin.list_topics(timeout=120)
        for mechanism in (ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512):
            user = UserScramCredentialUpsertion(
                "ada", ScramCredentialInfo(mechanism, 4096), b"sesame"
            )
            admin.alter_user_scram_credentials([user])["ada"].result()
        del admin  # or it would complain of the broker's end
        yield secure


@pytest.fixture
def scram_kafka(site, scram_broker):
    return KafkaSettings(
        servers=scram_broker,
        prefix=f"{uuid.uuid4().hex[:8]}.",
        partitions=1,
        security_protocol="SASL_SSL",
        sasl_mechanism="SCRAM-SHA-512",
        username="ada",
        password="sesame",
        ca_file=str(site.folder / "ca.pem"),
    )


@pytest.fixture
def s3(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("s3")
    store = StoreSettings(
        kind="s3",
        endpoint=f"http://127.0.0.1:{site.ports['s3.port']}",
        access_key=S3_USER,
        secret_key="sesame",
    )
    server = servers.s3(folder / "s3", site.ports, CACHE, store)
    with supervised(folder, [server], {}, stop_seconds=1) as supervisor:
        supervisor.wait_until_ready()
        yield store
