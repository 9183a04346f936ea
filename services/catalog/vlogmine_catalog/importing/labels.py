"""Matches other people's names of questions and labels to our tasks and classes."""

import difflib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from vlogmine_catalog.importing.answers import Choice, folded
from vlogmine_catalog.importing.boxes import boxes_in
from vlogmine_core.answers.tasks import TASKS, Task
from vlogmine_core.errors import InputError, SetupError
from vlogmine_core.learning_pb2 import Box

TASK_ALIASES = {
    "interaction": ("relevance", "clip_relevance", "relevant"),
    "thumbnails": ("thumbnail_relevance",),
    "objects": ("touched_objects", "hand_object", "contact"),
    "present_objects": ("object_presence", "presence"),
    "scene": ("scene_category",),
    "distance": ("proxemics",),
}
YES = {"yes", "y", "true", "1", "1.0", "1,0", "relevant"}
NO = {"no", "n", "false", "0", "0.0", "0,0", "irrelevant", "notrelevant", "nointeraction"}
NOTHING = {"none", "nothing", "noneoftheabove"}
UNSURE = {"inconclusive", "unsure", "notsure"}
_TASK_OF = {
    folded(alias).removesuffix("s"): name
    for name in TASKS
    for alias in (name, *TASK_ALIASES.get(name, ()))
}


def task_named(name: str) -> str | None:
    """Also in the singular, and with a number, as in a form's fields verb1 and verb2."""
    return _TASK_OF.get(folded(name).rstrip("0123456789").removesuffix("s"))


@dataclass(frozen=True)
class Vote:
    task: str
    labels: frozenset[str]
    asked: frozenset[str]
    boxes: tuple[Box, ...] = ()

    def joined(self, other: "Vote") -> "Vote":
        """With another field of the same form."""
        is_single = (
            TASKS[self.task].answer in ("one", "boxes") or len(TASKS[self.task].classes) == 1
        )
        if is_single and other != self:
            raise InputError(f"two of its fields disagree on {self.task}; --map FIELD= drops one")
        return Vote(self.task, self.labels | other.labels, self.asked | other.asked, self.boxes)


@dataclass
class Matched:
    votes: list[Vote] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


class LabelMatcher:
    def __init__(
        self, tasks: Mapping[str, Task], default_task: str | None, renames: Mapping[str, str]
    ) -> None:
        """`renames` gives our name for a question or a label of theirs, or "" to leave it out."""
        self._tasks = tasks
        self._renames = {folded(theirs): ours for theirs, ours in renames.items()}
        self._classes = {
            name: {folded(label): label for label in task.classes} for name, task in tasks.items()
        }
        # A tag or a tick box that bears the name of a yes-or-no task is its class.
        for name in filter(self._is_yes_or_no, tasks):
            aliases = map(folded, (name, *TASK_ALIASES[name]))
            self._classes[name] |= dict.fromkeys(aliases, tasks[name].classes[0])
        self._default = default_task and task_named(default_task)
        if default_task and not self._default:
            raise SetupError(self._no_task(default_task))
        known = YES.union(NO, NOTHING, UNSURE, *self._classes.values())
        for ours in filter(None, renames.values()):
            if not task_named(ours) and self._qualified(ours)[1] not in known:
                raise SetupError(f"--map: {ours!r} is neither a task nor a class")

    def match(self, choices: Sequence[Choice]) -> dict[Choice, Matched]:
        """All choices of a file at once, since what else was chosen tells what was on offer."""
        distinct = list(dict.fromkeys(choices))
        plain_tasks: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for choice in distinct:
            for label in choice.chosen + choice.denied + choice.offered:
                if len(fitting := self._tasks_with(label)) == 1:
                    plain_tasks[choice.question].update(fitting)
        sorted_out = {
            choice: self._sort(choice, plain_tasks[choice.question]) for choice in distinct
        }
        seen: dict[str, set[str]] = defaultdict(set)
        for by_task, _ in sorted_out.values():
            for task, part in by_task.items():
                seen[task].update(self._known(task, part.chosen))
        matched = {}
        for choice, (by_task, faults) in sorted_out.items():
            votes = [self._vote(task, part, seen[task], faults) for task, part in by_task.items()]
            matched[choice] = Matched([vote for vote in votes if vote], faults)
        return matched

    def _sort(self, choice: Choice, likely: set[str]) -> tuple[dict[str, Choice], list[str]]:
        """Splits a choice by task. One set of tags may speak of several."""
        names = [self._renamed(name) for name in choice.question]
        task = next(filter(None, map(task_named, names)), None)
        if task == "hands" and not choice.complete:  # a form's field of that name holds no boxes
            task = None
        if "" in names or (choice.incidental and not task):
            return {}, []
        if names and choice.complete and not task:
            return {}, [self._no_task(choice.question[0])]
        if task := task or self._default:
            return {task: choice}, []
        homes = {}
        for label in choice.chosen + choice.denied + choice.offered:
            fitting = self._tasks_with(label)
            if len(fitting := fitting & likely or fitting) == 1:
                [homes[label]] = fitting
        # Of a yes-or-no task, a tag that is not set is a no.
        unset = [n for n in choice.offered if n in homes and self._is_yes_or_no(homes[n])]
        by_task = {
            task: Choice(
                choice.question,
                tuple(label for label in choice.chosen if homes.get(label) == task),
                tuple(label for label in (*choice.denied, *unset) if homes.get(label) == task),
                choice.offered,
                choice.complete,
            )
            for task in dict.fromkeys(map(homes.get, (*choice.chosen, *choice.denied, *unset)))
            if task
        }
        said = choice.chosen or (() if by_task else choice.denied)
        lost = [label for label in said if label not in homes and self._renamed(label)]
        asker = f" of {choice.question[0]!r}" if choice.question else ""
        return by_task, [
            f"no single task has the label {label!r}{asker}; use --task or --map" for label in lost
        ]

    def _vote(self, name: str, choice: Choice, seen: set[str], faults: list[str]) -> Vote | None:
        task = self._tasks[name]
        if task.answer == "boxes":
            try:
                return Vote(name, frozenset(), frozenset(), boxes_in(choice.chosen))
            except InputError as error:
                faults.append(str(error))
                return None
        every = frozenset(task.classes)
        labels = self._known(name, choice.chosen)
        words = set()
        for label in choice.chosen:
            if self._renamed(label) and not self._known(name, [label]):
                word = self._qualified(self._renamed(label))[1]
                if word in NOTHING | UNSURE or (self._is_yes_or_no(name) and word in YES | NO):
                    words.add(word)
                else:
                    close = difflib.get_close_matches(label.lower(), task.classes, 1)
                    hint = f"is it {close[0]}? " if close else ""
                    faults.append(f"{label!r} is not a class of {name}; {hint}--map renames it")
        if words & YES:
            labels = every
        elif words & NOTHING and "none-of-the-above" in every:
            labels, words = labels | {"none-of-the-above"}, words - NOTHING
        if words & UNSURE and not labels:
            return Vote(name, frozenset(), frozenset())
        if (labels and words - YES) or (task.answer == "one" and len(labels) > 1):
            faults.append(f"{' and '.join(map(repr, choice.chosen))} rule each other out in {name}")
            return None
        if task.answer == "one":
            if not labels and (words or not choice.chosen):
                faults.append(f"{name} needs one of its classes, or inconclusive")
            return Vote(name, labels, every) if labels else None
        denied = self._known(name, choice.denied)
        # Labels that we do not know are not an answer of "none".
        if not (labels or words or denied):
            return None
        asked = denied | self._known(name, choice.offered)
        if choice.complete or (not asked and task.answer == "shares"):
            asked = every
        return Vote(name, labels, labels | (asked or seen or every))

    def _known(self, task: str, labels: Iterable[str]) -> frozenset[str]:
        classes = self._classes[task]
        named = (self._qualified(self._renamed(label)) for label in labels)
        return frozenset(classes[n] for home, n in named if n in classes and home in (None, task))

    def _tasks_with(self, label: str) -> set[str]:
        home, name = self._qualified(self._renamed(label))
        if home:
            return {home}
        fitting = {task for task, classes in self._classes.items() if name in classes}
        # An object is a touched one, unless the question says otherwise.
        return fitting - {"present_objects"} if "objects" in fitting else fitting

    def _qualified(self, label: str) -> tuple[str | None, str]:
        """`verbs:spoon` names its task."""
        start, _, rest = label.partition(":")
        task = task_named(start) if rest else None
        return task, folded(rest if task else label)

    def _renamed(self, name: str) -> str:
        return self._renames.get(folded(name), name)

    def _is_yes_or_no(self, task: str) -> bool:
        return len(self._tasks[task].classes) == 1

    def _no_task(self, name: str) -> str:
        return f"{name!r} is not a task; the tasks are {', '.join(self._tasks)}"
