"""kill -9 in mid-run, on real servers. The clips must equal those of an undisturbed `mine`."""

import shutil
import subprocess
from contextlib import suppress

import psutil
import pytest

from tests.command_line import clips_of, exported, is_gone, run, start
from tests.services.stack import running_up
from tests.services.topics import read_all
from tests.waiting import wait_for
from vlogmine_core.events_pb2 import DeadLetter, Yield
from vlogmine_core.settings.servers import KafkaSettings

pytestmark = pytest.mark.chaos
VIDEOS = 12
# Each victim, by a word of its command line, and the log that shows work to be under way.
VICTIMS = {
    "crawler": "crawler",
    "segmenter": "segmenter",
    "classifier": "classifier",
    "catalog": "catalog",
    "kafka.Kafka": "classifier",
    "server": "classifier",  # S3
}


@pytest.fixture(scope="module")
def undisturbed(shared_data, tmp_path_factory):
    """The smallest real vlogs, and their clips."""
    videos = sorted((shared_data / "vlogs").glob("*.mp4"), key=lambda path: path.stat().st_size)
    workspace = tmp_path_factory.mktemp("undisturbed")
    run("mine", *videos[:VIDEOS], "--workspace", workspace)
    return videos[:VIDEOS], clips_of(workspace)


def submit(up, videos, web):
    """Half of them as URLs, so that the crawler has work too."""
    for video in videos[::2]:
        shutil.copy(video, web.folder)
    urls = [f"{web.url}/{video.name}" for video in videos[::2]]
    return start("submit", *videos[1::2], *urls, "--workspace", up.workspace)


def wait_for_a_job(up, service):
    def jobs():
        return (up.workspace / "stack" / "logs" / f"{service}.log").read_text().count('"started"')

    wait_for(jobs, seconds=300)


def check(up, undisturbed):
    videos, expected = undisturbed

    def ended():
        status = up.status()
        assert status["failures"] == []
        return status["videos"] == len(videos) and not status["unfinished"]

    def by_name(clips):
        named = ({**clip, "source": clip["source"].rpartition("/")[2]} for clip in clips)
        return sorted(named, key=lambda clip: clip["clip_id"])

    wait_for(ended, seconds=600, every=3)
    assert by_name(exported(up.workspace)) == by_name(expected)
    kafka = KafkaSettings(servers=up.addresses["kafka"])
    totals = (len(videos), len(expected), sum(clip["kept"] for clip in expected))

    def yielded():
        found = [y for y in read_all(kafka, Yield) if y.dimension == "source"]
        return found and (found[-1].videos, found[-1].clips, found[-1].kept_clips)

    wait_for(lambda: yielded() == totals, every=1)
    assert read_all(kafka, DeadLetter) == []


@pytest.mark.parametrize("store", ["folder", "s3"])
def test_each_service_and_server_is_killed_in_turn(undisturbed, web, tmp_path, store):
    with running_up(tmp_path / "work", env={"VLOGMINE_STORE__KIND": store}) as up:
        with submit(up, undisturbed[0], web) as submitting:
            for victim, busy in VICTIMS.items():
                if victim == "server" and store == "folder":
                    continue
                wait_for_a_job(up, busy)
                if victim not in ("crawler", "segmenter"):
                    assert submitting.wait() == 0
                    assert up.status()["unfinished"], "the run ended before the kill"
                up.find(victim).kill()
        check(up, undisturbed)


@pytest.mark.parametrize("store", ["folder", "s3"])
def test_everything_is_killed_at_once(undisturbed, web, tmp_path, store):
    with running_up(tmp_path / "work", env={"VLOGMINE_STORE__KIND": store}) as up:
        assert submit(up, undisturbed[0], web).wait() == 0
        wait_for_a_job(up, "catalog")
        everything = [up.process, *up.processes()]
        for process in everything:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        wait_for(lambda: all(map(is_gone, everything)))
    assert up.status()["unfinished"]
    with running_up(tmp_path / "work") as up:
        check(up, undisturbed)


def test_second_workers_join_and_leave(undisturbed, web, tmp_path):
    with running_up(tmp_path / "work") as up:
        assert submit(up, undisturbed[0], web).wait() == 0
        guest = {"env": {"VLOGMINE_GRPC__PORT": "0"}, "stderr": subprocess.PIPE}
        services = ("segmenter", "classifier", "catalog")
        guests = [start("serve", name, "--workspace", up.workspace, **guest) for name in services]
        for process in guests:
            with process:
                assert any(b'"assigned' in line for line in process.stderr)
                if process is guests[1]:
                    assert any(b'"done"' in line for line in process.stderr)
                process.terminate()
            assert process.returncode == 0
        check(up, undisturbed)


def test_a_killed_up_leaves_nothing_running(tmp_path):
    with running_up(tmp_path / "work") as up:
        processes = up.processes()
        up.process.kill()
        wait_for(lambda: all(map(is_gone, processes)))
        assert up.status()["addresses"] is None
