"""Real servers on loopback, started once. Each test gets its own topics, bucket or database."""

import os
import shutil
import subprocess
import tempfile
import uuid
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
import sqlalchemy
import trustme

from vlogmine.stack import servers
from vlogmine.stack.addresses import S3_USER, choose_ports
from vlogmine.stack.programs import conda_program
from vlogmine.stack.supervision import supervised
from vlogmine_core.kafka.clients import Cluster
from vlogmine_core.settings import ClassifierSettings
from vlogmine_core.settings.servers import KafkaSettings, StoreSettings
from vlogmine_core.storage.workspace import Workspace

CACHE = ClassifierSettings().cache_dir


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """Kafka and S3, each with a second port that asks for TLS and a password."""
    workspace = Workspace(tmp_path_factory.mktemp("servers"))
    folder = workspace.stack
    folder.mkdir()
    names = [*servers.KAFKA_PORTS, *servers.S3_PORTS, "kafka.secure", "s3.secure", "postgres"]
    ports = choose_ports(workspace, names)
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    certificate = authority.issue_cert("127.0.0.1")
    certificate.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    as_pkcs8 = ["openssl", "pkey", "-in", folder / "server.pem"]
    (folder / "kafka.pem").write_bytes(
        subprocess.check_output(as_pkcs8) + certificate.cert_chain_pems[0].bytes()
    )

    kafka = servers.kafka(folder / "kafka", ports, CACHE)
    properties = folder / "kafka" / "server.properties"
    secure = f"SASL_SSL://127.0.0.1:{ports['kafka.secure']}"
    properties.write_text(
        properties.read_text().replace("\nlisteners=", f"\nlisteners={secure},")
        + "listener.security.protocol.map="
        + "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL\n"
        + "ssl.keystore.type=PEM\nssl.keystore.location=../kafka.pem\n"
        + "sasl.enabled.mechanisms=PLAIN\nlistener.name.sasl_ssl.plain.sasl.jaas.config="
        + 'org.apache.kafka.common.security.plain.PlainLoginModule required user_ada="sesame";\n'
    )
    store = StoreSettings(
        kind="s3",
        endpoint=f"http://127.0.0.1:{ports['s3.port']}",
        access_key=S3_USER,
        secret_key="sesame",
    )
    s3 = servers.s3(folder / "s3", ports, CACHE, store)
    tls = [f"-s3.port.https={ports['s3.secure']}", "-s3.cert.file=../server.pem"]
    s3 = replace(s3, command=[*s3.command, *tls, "-s3.key.file=../server.pem"])
    with supervised(folder, [kafka, s3], {}, stop_seconds=1) as supervisor:
        supervisor.wait_until_ready()
        yield SimpleNamespace(ports=ports, store=store, ca_file=str(folder / "ca.pem"))


@pytest.fixture
def kafka(site):
    settings = KafkaSettings(
        servers=f"127.0.0.1:{site.ports['kafka']}",
        prefix=f"{uuid.uuid4().hex[:8]}.",
        partitions=2,
        session_seconds=6,
        retry_seconds=(0.5, 0.5),
    )
    Cluster(settings).create_topics()
    return settings


@pytest.fixture
def secure_kafka(site, kafka):
    return KafkaSettings(
        **kafka.model_dump(exclude_defaults=True, exclude={"servers"}),
        servers=f"127.0.0.1:{site.ports['kafka.secure']}",
        security_protocol="SASL_SSL",
        username="ada",
        password="sesame",
        ca_file=site.ca_file,
    )


@pytest.fixture
def secure_s3(site):
    return site.store.model_copy(
        update={
            "endpoint": f"https://127.0.0.1:{site.ports['s3.secure']}",
            "bucket": uuid.uuid4().hex,
            "ca_file": site.ca_file,
        }
    )


@pytest.fixture(scope="session")
def postgres_server(site):
    # PostgreSQL refuses to run as root, and another user cannot reach root's cache.
    user = "nobody" if os.geteuid() == 0 else None
    shared_cache = Path(tempfile.gettempdir()) / "vlogmine-test-servers"
    pg_ctl = conda_program("postgresql=17", "pg_ctl", shared_cache if user else CACHE)
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def control(*arguments):
            command = [pg_ctl, "-D", "data", "-s", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        port = site.ports["postgres"]
        control("init", "-o", "-U test -A trust -E UTF8 --no-locale --no-sync")
        control("start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}")
        yield f"postgresql://test@127.0.0.1:{port}"
        control("stop", "-m", "immediate")


@pytest.fixture
def postgres(postgres_server):
    name = f"db_{uuid.uuid4().hex}"
    engine = sqlalchemy.create_engine(f"{postgres_server}/postgres", isolation_level="AUTOCOMMIT")
    with engine.connect() as db:
        db.exec_driver_sql(f"CREATE DATABASE {name}")
    engine.dispose()
    return f"{postgres_server}/{name}"
