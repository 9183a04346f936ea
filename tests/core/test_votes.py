import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlogmine_core.answers.annotations import add_annotations, annotated_videos, batches_of, unseen
from vlogmine_core.answers.tasks import TASKS
from vlogmine_core.answers.votes import verdicts
from vlogmine_core.learning_pb2 import Annotation, Annotations
from vlogmine_core.storage.store import FolderStore


def answer(annotator, task, *labels, asked=None, **more):
    asked = TASKS[task].classes if asked is None else asked
    return Annotation(annotator=annotator, task=task, labels=labels, asked=sorted(asked), **more)


def verdict(*answers):
    [only] = verdicts([Annotations(annotations=answers)])
    return only


YES, NO = answer("a", "interaction", "interaction"), answer("a", "interaction")


@pytest.fixture
def store(tmp_path):
    return FolderStore(tmp_path)


def standing(store):
    return verdicts(batches_of(store, "v"))[0].values["interaction"]


def test_objects_go_by_majority_and_a_tie_is_inconclusive():
    asked = ("bowl", "cup", "fork")
    found = verdict(
        answer("a", "objects", "bowl", "cup", asked=asked),
        answer("b", "objects", "cup", asked=asked),
    )
    assert found.values == {"cup": 1.0, "fork": 0.0}


def test_a_task_of_one_class_has_no_values_without_a_majority():
    three = [answer(name, "scene", name) for name in ("kitchen", "bedroom", "bathroom")]
    assert verdict(*three).values == {}
    values = verdict(*three[:2], answer("c", "scene", "kitchen")).values
    assert values == {name: float(name == "kitchen") for name in TASKS["scene"].classes}


def test_verbs_are_shares_that_are_not_normalised():
    found = verdict(
        answer("a", "verbs", "hold", "pour"), answer("b", "verbs", "pour"), answer("c", "verbs")
    )
    assert (found.values["pour"], found.values["hold"], found.values["cut"]) == (2 / 3, 1 / 3, 0)
    assert found.ballots == ({"hold", "pour"}, {"pour"}, set())


def test_one_voice_among_unsure_ones_is_no_majority():
    unsure = [answer(name, "interaction", asked=()) for name in "bc"]
    assert verdict(YES, *unsure).values == {}
    assert verdict(YES, answer("d", "interaction", "interaction"), unsure[0]).values


def test_people_shut_out_models():
    models = [answer(name, "interaction", by_model=True) for name in "xyz"]
    assert verdict(*models).by_model
    found = verdict(YES, *models)
    assert (found.values, found.annotators, found.by_model) == ({"interaction": 1.0}, 1, False)


def test_a_later_answer_replaces_only_the_classes_that_it_speaks_of():
    found = verdict(
        answer("a", "objects", "bowl", "cup", asked=("bowl", "cup")),
        answer("a", "objects", asked=("cup",)),
    )
    assert (found.values, found.annotators) == ({"bowl": 1.0, "cup": 0.0}, 1)


def test_an_old_file_does_not_undo_a_correction(store):
    files = [("old.csv", YES), ("new.csv", NO)] * 2
    assert [add_annotations(store, "v", "u", name, [a]) for name, a in files] == [1, 1, 0, 0]
    assert standing(store) == 0
    assert annotated_videos(store) == ["v"]


def test_an_annotator_can_change_their_mind_back_and_nothing_is_overwritten(store):
    for given_answer in (YES, NO, YES):
        assert add_annotations(store, "v", "u", "review", [given_answer]) == 1
    assert standing(store) == 1
    assert [batch.annotations[0] for batch in batches_of(store, "v")] == [YES, NO, YES]


CLASSES = st.frozensets(st.sampled_from(["bowl", "cup", "fork"]))
ANSWERS = st.lists(
    st.builds(
        lambda name, labels, more: answer(name, "objects", *sorted(labels), asked=labels | more),
        st.sampled_from("ab"),
        CLASSES,
        CLASSES,
    ),
    max_size=6,
)


@given(ANSWERS, ANSWERS, st.sampled_from(["first", "second"]))
def test_adding_twice_adds_nothing(before, answers, origin):
    batches = [Annotations(origin="first", annotations=before)]
    batches.append(Annotations(origin=origin, annotations=unseen(batches, origin, answers)))
    assert unseen(batches, origin, answers) == []


def test_nearly_equal_ranges_are_one_question():
    spans = [(0, 3600), (100, 3700), (200, 3500), (2000, 3600)]
    answers = [
        Annotation(
            start_us=a,
            end_us=b,
            annotator=f"w{a}",
            task="verbs",
            asked=["pour"],
            labels=["pour"] * (a > 0),
        )
        for a, b in spans
    ]
    pooled, other = verdicts([Annotations(annotations=answers)])
    assert (pooled.start_us, pooled.end_us, pooled.values) == (0, 3600, {"pour": 2 / 3})
    assert (other.start_us, other.annotators) == (2000, 1)
