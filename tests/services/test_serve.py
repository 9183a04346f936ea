"""Separate services on a user's own Kafka (SASL over TLS), S3 (TLS) and PostgreSQL."""

import json
import shutil
import socket
import subprocess
from contextlib import ExitStack

import sqlalchemy

from tests.command_line import clips_of, exported, report, run, start
from tests.services.topics import read_all
from tests.waiting import wait_for
from vlogmine_core.client import Client
from vlogmine_core.events_pb2 import DeadLetter, Yield
from vlogmine_core.storage.s3_store import S3Store


def environment(**sections):
    return {
        f"VLOGMINE_{section}__{name}".upper(): (
            value.get_secret_value() if name in ("password", "secret_key") else as_text(value)
        )
        for section, settings in sections.items()
        for name, value in settings
    }


def as_text(value):
    return value if isinstance(value, str) else json.dumps(value)


def test_services_share_only_the_servers(
    secure_kafka, secure_s3, postgres, vlogs, mined, web, tmp_path, monkeypatch
):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    chosen = environment(kafka=secure_kafka, store=secure_s3)
    chosen |= {"VLOGMINE_CATALOG__DATABASE_URL": postgres, "VLOGMINE_CRAWLER__MAX_BACKLOG": "1"}
    for name, value in chosen.items():
        monkeypatch.setenv(name, value)
    workspace = ("--workspace", tmp_path / "client")
    local, remote = (path for path in vlogs if path.suffix in (".avi", ".mkv"))
    shutil.copy(remote, web.folder / "a.mkv")

    def log(name):
        return (tmp_path / f"{name}.log").read_text()

    with ExitStack() as services:

        def serve(service, name=None, **env):
            output = services.enter_context((tmp_path / f"{name or service}.log").open("w"))
            place = ("--workspace", tmp_path / (name or service))
            process = services.enter_context(
                start("serve", service, *place, env=env, stderr=output)
            )
            services.callback(process.terminate)

        for service in ("crawler", "segmenter", "catalog"):
            serve(service)
        serve("classifier", VLOGMINE_GRPC__REMOTE=f"127.0.0.1:{port}")
        run("submit", local, f"{web.url}/a.mkv", *workspace)

        # With the models away, their stage waits, and so does the download behind it.
        wait_for(lambda: "paused" in log("classifier"))
        assert "max_backlog" in wait_for(lambda: "paused" in log("crawler") and log("crawler"))
        assert web.requests == []
        serve("classifier", "models", VLOGMINE_GRPC__PORT=str(port))
        wait_for(lambda: report("status", *workspace)["videos"] == 2, seconds=300)
        wait_for(lambda: any(y.videos == 2 for y in read_all(secure_kafka, Yield)))
        assert report("doctor", *workspace)["ok"]

    assert read_all(secure_kafka, DeadLetter) == []
    assert not any("sesame" in log(name) for name in ("crawler", "classifier", "catalog"))
    names = {str(local): str(local), str(remote): f"{web.url}/a.mkv"}
    expected = [
        {**c, "source": names[c["source"]]} for c in clips_of(mined) if c["source"] in names
    ]
    expected.sort(key=lambda clip: clip["source"])
    assert exported(workspace[1]) == expected
    with_kept_clips = {clip["video_id"] for clip in expected if clip["kept"]}
    stored = S3Store(secure_s3).keys("videos/")
    assert {key.removeprefix("videos/").partition(".")[0] for key in stored} == with_kept_clips

    engine = sqlalchemy.create_engine(postgres)
    with engine.begin() as db:
        assert db.exec_driver_sql("SELECT count(*) FROM vlogmine_clips").scalar() == len(expected)
        db.exec_driver_sql("DROP TABLE vlogmine_format, vlogmine_clips")
    engine.dispose()
    assert exported(workspace[1]) == expected


def test_the_classifier_serves_grpc_without_kafka(tmp_path):
    options = {"env": {"VLOGMINE_GRPC__PORT": "0"}, "stderr": subprocess.PIPE, "text": True}
    with start("serve", "classifier", "--workspace", tmp_path, **options) as process:
        try:
            serving = next(line for line in process.stderr if "Serving" in line)
            with Client(json.loads(serving)["message"].rpartition(" ")[2]) as client:
                assert client.list_models().encoder_variant in serving
        finally:
            process.terminate()
    assert process.returncode == 0
