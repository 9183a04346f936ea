"""The review pages tell the trainer service of their answers, on real Kafka."""

from tests.catalog.review.desks import Person, add_video, client_of, workspace_at
from tests.services.topics import read_all
from tests.waiting import wait_for
from vlogmine_catalog.review import announcing
from vlogmine_core.learning_pb2 import AnnotationsAdded


def test_answers_are_told_in_few_events_and_again_after_a_restart(kafka, tmp_path, monkeypatch):
    monkeypatch.setattr(announcing, "LOOK_SECONDS", 0.05)
    monkeypatch.setattr(announcing, "GAP_SECONDS", 0.05)

    def told():
        return [event.count for event in read_all(kafka, AnnotationsAdded)]

    flags = {"kafka": {"servers": kafka.servers, "prefix": kafka.prefix}}
    with workspace_at(tmp_path / "work", flags) as place:
        first, second = add_video(place, "v", [0.9, 0.8])
        with client_of(place) as client:
            ann = Person(client, "ann")
            ann.answer(first)
            assert wait_for(told) == [1]
            ann.post("undo", ann.answer(second))
            assert told() == [1]  # no trainer has finished with that one
        assert told() == [1, 2]
        with client_of(place):
            pass
        wait_for(lambda: told() == [1, 2, 2])
