import logging
import socket

import pytest
import trustme
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest
from grpc_reflection.v1alpha.reflection_pb2_grpc import ServerReflectionStub

from tests.classifier.serving.probes import refusal
from vlogmine_classifier.serving.listener import Listener
from vlogmine_core import open_inference_pb2 as open_api
from vlogmine_core.client import Client, RemoteModels
from vlogmine_core.errors import OutageError, SetupError
from vlogmine_core.open_inference_pb2_grpc import GRPCInferenceServiceStub
from vlogmine_core.settings import GrpcSettings, load_settings

TOKEN = "correct-horse"


@pytest.fixture
def pems(tmp_path):
    authority = trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    blobs = {
        "ca": authority.cert_pem,
        "other_ca": trustme.CA().cert_pem,
        "certificate": issued.cert_chain_pems[0],
        "key": issued.private_key_pem,
        "other_key": authority.private_key_pem,
    }
    for name, blob in blobs.items():
        blob.write_to_path(tmp_path / name)
    return {name: str(tmp_path / name) for name in blobs}


def test_the_token_is_demanded_and_never_logged(start, media, caplog):
    caplog.set_level(logging.DEBUG)
    address = start(token=f"{TOKEN}\n").address
    for token in ("", "wrong", TOKEN[:-1], f"{TOKEN}s"):
        with Client(address, token=token) as client:
            for call in (client.list_models, lambda: client.label_clip(media / "clip.mp4")):
                with pytest.raises(SetupError, match="UNAUTHENTICATED") as caught:
                    call()
                assert not isinstance(caught.value, OutageError)
    with Client(address, token=TOKEN) as client:
        assert client.list_models().heads
    assert "Serving" in caplog.text
    assert TOKEN[:-1] not in caplog.text + repr(GrpcSettings(token=TOKEN))


def test_only_probes_need_no_token(start, channel):
    connected = channel(start(token=TOKEN).address)
    for service in ("", "vlogmine.v1.Inference", "inference.GRPCInferenceService"):
        health = HealthStub(connected).Check(HealthCheckRequest(service=service))
        assert health.status == HealthCheckResponse.SERVING
    assert refusal(HealthStub(connected).Check, HealthCheckRequest(service="x"))[0] == "NOT_FOUND"
    stub = GRPCInferenceServiceStub(connected)
    assert stub.ServerLive(open_api.ServerLiveRequest()).live
    assert stub.ServerReady(open_api.ServerReadyRequest()).ready
    assert refusal(stub.ModelInfer, open_api.ModelInferRequest())[0] == "UNAUTHENTICATED"
    listing = iter([ServerReflectionRequest(list_services="")])
    replies = ServerReflectionStub(connected).ServerReflectionInfo(listing)
    assert refusal(list, replies)[0] == "UNAUTHENTICATED"


def test_a_token_that_cannot_be_sent_is_not_quoted():
    with pytest.raises(SetupError, match="printable ASCII") as caught:
        Client("127.0.0.1:0", token="sésame")
    assert "same" not in str(caught.value)


def test_a_token_of_digits_from_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("VLOGMINE_GRPC__TOKEN", "0123e4")
    assert load_settings(tmp_path).grpc.token.get_secret_value() == "0123e4"


def test_tls(start, pems):
    address = start(token=TOKEN, tls_certificate=pems["certificate"], tls_key=pems["key"]).address
    with Client(address, token=TOKEN, ca=pems["ca"]) as client:
        assert client.list_models().heads
    models = RemoteModels(GrpcSettings(remote=address, token=TOKEN, remote_ca=pems["ca"]))
    assert models.versions
    models.close()
    for distrust in ({}, {"tls": True}, {"ca": pems["other_ca"]}):
        with Client(address, token=TOKEN, **distrust) as client, pytest.raises(OutageError):
            client.list_models()


def test_faults_in_the_tls_settings_are_named(pems):
    for key, cause in [
        ("", "needs both"),
        (pems["key"] + ".missing", "cannot read"),
        (pems["other_key"], "is not the unencrypted key of"),
    ]:
        with pytest.raises(SetupError, match=cause):
            Listener(GrpcSettings(tls_certificate=pems["certificate"], tls_key=key))


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "[::]", "192.0.2.1", "localhost.example"])
def test_beyond_loopback_a_token_is_required(host, caplog):
    """On the check alone: nothing is bound."""
    for token in ("", " "):
        with pytest.raises(SetupError, match=r"set grpc\.token"):
            Listener(GrpcSettings(host=host, token=token))
    Listener(GrpcSettings(host=host, token=TOKEN))
    assert "unencrypted" in caplog.text


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "::1", "[::1]"])
def test_loopback_needs_no_token(host):
    Listener(GrpcSettings(host=host))


def test_a_taken_port(start):
    with pytest.raises(SetupError, match="the port is taken"):
        start(port=start().address.rpartition(":")[2])
    with (
        socket.create_server(("127.0.0.1", 0), reuse_port=True) as sharing,
        pytest.raises(SetupError, match="the port is taken"),
    ):
        start(port=sharing.getsockname()[1])
