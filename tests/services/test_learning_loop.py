"""Annotate, train, publish, swap and relabel, on real Kafka."""

import shutil
from concurrent.futures import ThreadPoolExecutor

from tests.command_line import clips_of, report, run
from tests.rooms import SCENES, scenes_of, write_answers
from tests.services.stack import running_up
from tests.services.topics import read_all
from tests.waiting import wait_for
from vlogmine_core.client import Client
from vlogmine_core.learning_pb2 import ModelPublished
from vlogmine_core.settings.servers import KafkaSettings


def test_true_labels_raise_the_metric_and_shuffled_ones_promote_nothing(rooms, tmp_path):
    videos, workspace = rooms[0], shutil.copytree(rooms[1], tmp_path / "work")
    at = ("--workspace", workspace)
    with running_up(workspace) as up, Client(up.addresses["grpc"]) as client:

        def rounds():
            return up.metric("vlogmine_items_total", stage="train", outcome="done")

        run("import", write_answers(tmp_path / "noise.csv", videos, shuffled=True), *at)
        wait_for(lambda: rounds() == 1, every=1)
        listed = report("models", *at)
        assert listed["champions"]["scene"] == "shipped" and len(listed["versions"]) == 1

        def call_until_swapped():
            """Any failed call would raise."""
            return wait_for(lambda: client.list_models().models["scene"] == "2", every=0.2)

        with ThreadPoolExecutor(1) as caller:
            swapped = caller.submit(call_until_swapped)
            run("import", write_answers(tmp_path / "truth.csv", videos), *at)
            assert swapped.result()
        assert client.label_clip(videos[-1])["models"]["scene"] == "2"
        wait_for(lambda: rounds() == 2)
        [event] = read_all(KafkaSettings(servers=up.addresses["kafka"]), ModelPublished)
        assert (event.version.model, event.version.number) == ("scene", 2)

        assert scenes_of(clips_of(workspace), videos[-1]) != SCENES
        run("relabel", *at)
        assert scenes_of(clips_of(workspace), videos[-1]) == SCENES
    [before], [after] = (
        report("evaluate", *version, *at)["heads"] for version in (("--version", "shipped"), ())
    )
    assert before["headline"] < after["headline"] == 1
    assert "<svg" in (workspace / "evaluation/evaluation.html").read_text()
