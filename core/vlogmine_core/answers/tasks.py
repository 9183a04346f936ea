"""The questions that people answer. Each has a head of the same name that learns from them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from vlogmine_core import vocabulary
from vlogmine_core.learning_pb2 import CustomClass
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import Store, load


@dataclass(frozen=True)
class Task:
    classes: tuple[str, ...]
    # one: exactly one class is true. any: each is true or false. shares: each has a probability.
    # boxes: the classes are the columns of vlogmine_core.boxes.
    answer: Literal["one", "any", "shares", "boxes"]
    extensible: bool = False  # users may add classes


# A question of yes or no has one class, which is chosen for yes.
TASKS: Mapping[str, Task] = {
    "thumbnails": Task(("relevant",), "any"),
    "interaction": Task(("interaction",), "any"),
    "hand_states": Task(vocabulary.HAND_STATES, "one"),
    "objects": Task(vocabulary.OBJECTS, "any", extensible=True),
    "present_objects": Task(vocabulary.OBJECTS, "any", extensible=True),
    "verbs": Task(vocabulary.VERBS, "shares", extensible=True),
    "scene": Task(vocabulary.SCENES, "one", extensible=True),
    "view": Task(vocabulary.VIEWS, "one"),
    "distance": Task(vocabulary.DISTANCES, "one"),
    "body_parts": Task(vocabulary.BODY_PARTS, "any"),
    "hands": Task(vocabulary.HAND_BOXES, "boxes"),
}
# Nobody is asked about these. They learn from what came next in mined clips.
FORECASTS: Mapping[str, tuple[str, ...]] = {
    "future_states": vocabulary.FUTURE_STATES,
    "future_hands": vocabulary.FUTURE_HANDS,
}
HEADS = {name: task.classes for name, task in TASKS.items()} | dict(FORECASTS)


def custom_classes(store: Store) -> list[CustomClass]:
    return [load(store, key, CustomClass) for key in store.keys(keys.CLASSES)]


def tasks_of(store: Store) -> dict[str, Task]:
    """With the classes that this store's users have added."""
    tasks = dict(TASKS)
    for added in custom_classes(store):
        task = tasks[added.head]
        tasks[added.head] = replace(task, classes=(*task.classes, added.name))
    return tasks
