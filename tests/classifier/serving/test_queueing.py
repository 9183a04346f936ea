from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.classifier.serving.probes import metric, refusal, waiting_frames
from tests.waiting import wait_for
from vlogmine_classifier.serving.server import serve
from vlogmine_core import inference_pb2 as api
from vlogmine_core.client import Client
from vlogmine_core.errors import OutageError
from vlogmine_core.inference_pb2_grpc import InferenceStub
from vlogmine_core.settings import Settings
from vlogmine_core.stored_pb2 import Sample


def encode(stub, *samples, **options):
    return stub.Encode.future(api.EncodeRequest(samples=samples), **options)


def occupy(held, stub, sample):
    """Gives a call that keeps the only lane until `held.open` is set."""
    held.open.clear()
    call = encode(stub, sample)
    wait_for(lambda: held.batches)
    return call


def test_callers_share_a_batch_which_changes_no_result(start, held, channel, samples, local_models):
    stub = InferenceStub(channel(start(lanes=1, max_batch=8).address))
    calls = [occupy(held, stub, samples[0]), *(encode(stub, sample) for sample in samples[1:4])]
    wait_for(lambda: waiting_frames() == 3)
    held.open.set()
    for call, sample in zip(calls, samples, strict=False):
        alone = local_models.encode([sample])[0].pack()
        [frame] = call.result().frames
        assert (frame.pooled, frame.patches) == (alone.pooled, alone.patches)
    assert [sorted(batch) for batch in held.batches] == [[0], [1, 2, 3]]


def test_a_bad_frame_fails_only_its_own_caller(start, held, channel, samples):
    stub = InferenceStub(channel(start(lanes=1, max_batch=8).address))
    first = occupy(held, stub, samples[0])
    header_only = samples[2].jpeg[: samples[2].jpeg.index(b"\xff\xda") + 14]
    broken = header_only.replace(b"\xff\xdb", b"\xff\xfe")  # no quantisation tables
    good, bad = encode(stub, samples[1]), encode(stub, Sample(jpeg=broken))
    wait_for(lambda: waiting_frames() == 2)
    held.open.set()
    assert refusal(bad.result)[0] == "INVALID_ARGUMENT"
    assert first.result().frames
    assert good.result().frames


def test_one_callers_frames_spread_over_the_lanes(start, held, channel, samples):
    held.open.clear()
    call = encode(InferenceStub(channel(start(lanes=3).address)), *samples[:4])
    wait_for(lambda: len(held.batches) == 3)
    held.open.set()
    assert [frame.time_us for frame in call.result().frames] == [0, 1, 2, 3]


def test_a_stage_does_not_starve_an_outside_caller(start, held, channel, samples):
    serving = start(lanes=1, max_batch=1)
    held.open.clear()
    with ThreadPoolExecutor() as threads:
        stage = threads.submit(serving.models().encode, samples[:4])
        wait_for(lambda: held.batches)
        outside = encode(InferenceStub(channel(serving.address)), samples[5])
        wait_for(lambda: waiting_frames() == 4)
        held.open.set()
        assert len(stage.result()) == 4
    assert outside.result().frames
    assert held.batches == [[0], [1], [5], [2], [3]]


def test_a_full_queue_refuses_outside_callers_but_not_stages(start, held, channel, samples):
    serving = start(lanes=1, max_calls=2)
    stub = InferenceStub(channel(serving.address))
    admitted = [occupy(held, stub, samples[0]), encode(stub, samples[1])]
    wait_for(lambda: waiting_frames() == 1)
    code, details = refusal(encode(stub, samples[2]).result)
    assert code == "RESOURCE_EXHAUSTED"
    assert "grpc.max_calls" in details
    with Client(serving.address) as client, ThreadPoolExecutor() as threads:
        with pytest.raises(OutageError):
            client.label_image(samples[2].jpeg)
        assert client.list_models().heads
        stage = threads.submit(serving.models().encode, [samples[3]])
        wait_for(lambda: waiting_frames() == 2)
        held.open.set()
        assert stage.result()
        assert all(call.result().frames for call in admitted)
        assert client.label_image(samples[2].jpeg)


def test_expired_and_cancelled_work_is_not_computed(start, held, channel, samples):
    stub = InferenceStub(channel(start(lanes=1).address))
    first = occupy(held, stub, samples[0])
    cancellations = metric("grpc_requests_total", method="Encode", code="CANCELLED")
    cancelled = encode(stub, *samples[1:3])
    wait_for(lambda: waiting_frames() == 2)
    cancelled.cancel()
    assert refusal(encode(stub, samples[3], timeout=0.3).result)[0] == "DEADLINE_EXCEEDED"
    wait_for(lambda: metric("grpc_calls") == 1)  # both have given up their places
    assert waiting_frames() == 0
    wait_for(
        lambda: metric("grpc_requests_total", method="Encode", code="CANCELLED") > cancellations
    )
    held.open.set()
    first.result()
    encode(stub, samples[4]).result()
    assert held.batches == [[0], [4]]


def test_stopping_finishes_running_calls_and_refuses_new_ones(held, channel, samples):
    server = serve(Settings(grpc={"port": 0}))
    serving = server.__enter__()
    running = occupy(held, InferenceStub(channel(serving.address)), samples[0])

    def is_refused():
        with Client(serving.address) as client:
            try:
                client.list_models()
            except OutageError:
                return True

    with ThreadPoolExecutor() as threads:
        stopping = threads.submit(server.__exit__, None, None, None)
        wait_for(is_refused)
        held.open.set()
        assert running.result().frames
        stopping.result()
    with pytest.raises(OutageError):
        serving.models().encode(samples)


def test_stages_in_many_threads_get_their_own_results(serving, samples, local_models):
    with ThreadPoolExecutor(3) as threads:
        parts = list(threads.map(serving.models().encode, [samples[:2], [], samples[2:4]]))
    expected = local_models.encode(samples[:4])
    for frame, alone in zip([frame for part in parts for frame in part], expected, strict=True):
        assert np.array_equal(frame.patches, alone.patches)
