import threading

import psutil
import pytest

from tests.classifier.serving.probes import metric, refusal
from tests.waiting import wait_for
from vlogmine_core.client import Client
from vlogmine_core.errors import InputError, OutageError
from vlogmine_core.inference_pb2 import LabelClipRequest
from vlogmine_core.inference_pb2_grpc import InferenceStub
from vlogmine_core.workers import Workers


@pytest.fixture
def stalled_upload():
    ended = threading.Event()

    def requests():
        yield LabelClipRequest(chunk=b"the start")
        ended.wait()

    yield requests()
    ended.set()


@pytest.fixture
def frozen(start, media):
    """A server, and its one decoding process, stopped as if a file had hung it."""

    def frozen(stall_seconds):
        others = set(psutil.Process().children())
        serving = start(max_uploads=1, limits={"stall_seconds": stall_seconds})
        with Client(serving.address) as client:
            client.label_clip(media / "clip.mp4")
        [decoder] = set(psutil.Process().children()) - others
        decoder.suspend()
        return serving, decoder

    return frozen


def test_the_size_of_the_pieces_does_not_matter(serving, channel, media):
    stub, content = InferenceStub(channel(serving.address)), (media / "clip.mp4").read_bytes()
    pieces = [b"", *(content[at : at + 999] for at in range(0, len(content), 999))]
    in_pieces = stub.LabelClip(LabelClipRequest(chunk=piece) for piece in pieces)
    assert in_pieces == stub.LabelClip(iter([LabelClipRequest(chunk=content)]))


def test_bad_clips_are_refused_with_their_cause(client, media, tmp_path):
    whole = (media / "clip.mp4").read_bytes()
    for content, cause in [(b"", "empty"), (b"text" * 99, "not a video"), (whole[:5000], "trunc")]:
        (tmp_path / "clip").write_bytes(content)
        with pytest.raises(InputError, match=cause):
            client.label_clip(tmp_path / "clip")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"max_upload_megabytes": 0.001}, "grpc.max_upload_megabytes"),
        ({"max_clip_seconds": 2}, "grpc.max_clip_seconds"),
        ({"limits": {"max_megapixels": 0.01}}, "limits.max_megapixels"),
    ],
)
def test_limits(start, media, settings, cause):
    with Client(start(**settings).address) as client, pytest.raises(InputError, match=cause):
        client.label_clip(media / "clip.mp4")


def test_uploads_are_bounded_and_a_cancelled_one_frees_its_place(
    start, channel, media, stalled_upload
):
    address = start(max_uploads=1).address
    stalled = InferenceStub(channel(address)).LabelClip.future(stalled_upload)
    wait_for(lambda: metric("grpc_calls") == 1)
    with Client(address) as client:
        with pytest.raises(OutageError, match=r"RESOURCE_EXHAUSTED.*grpc\.max_uploads"):
            client.label_clip(media / "clip.mp4")
        stalled.cancel()
        wait_for(lambda: metric("grpc_calls") == 0)
        assert client.label_clip(media / "clip.mp4")


def test_an_upload_that_never_ends_is_cut_off(start, channel, stalled_upload):
    stub = InferenceStub(channel(start(max_uploads=1, max_upload_seconds=0.5).address))
    code, details = refusal(stub.LabelClip, stalled_upload)
    assert code == "DEADLINE_EXCEEDED"
    assert "grpc.max_upload_seconds" in details
    assert refusal(stub.LabelClip, iter([])) == ("INVALID_ARGUMENT", "the file is empty")


def test_a_hung_decoder_is_killed_and_replaced(frozen, media):
    serving, decoder = frozen(stall_seconds=4)
    with Client(serving.address) as client:
        with pytest.raises(InputError, match="no progress"):
            client.label_clip(media / "clip.mp4")
        assert not decoder.is_running()
        assert client.label_clip(media / "clip.mp4")


def test_a_decoder_does_not_outlive_its_call(frozen, channel, media, monkeypatch):
    serving, decoder = frozen(stall_seconds=120)
    run, decoding = Workers.run, threading.Event()
    monkeypatch.setattr(Workers, "run", lambda *arguments: decoding.set() or run(*arguments))
    request = LabelClipRequest(chunk=(media / "clip.mp4").read_bytes())
    call = InferenceStub(channel(serving.address)).LabelClip.future(iter([request]), timeout=2)
    wait_for(decoding.is_set)
    assert refusal(call.result)[0] == "DEADLINE_EXCEEDED"
    decoder.resume()
    wait_for(lambda: not decoder.is_running())
