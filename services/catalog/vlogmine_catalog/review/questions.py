"""How each task is put to a person. The definitions are those of the two papers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from vlogmine_core.answers.tasks import Task

CHOICE_KEYS = "123456789"


@dataclass(frozen=True)
class Question:
    title: str
    prompt: str
    hint: str = ""
    yes_no: tuple[tuple[str, str], ...] = ()  # the key and the words for yes, and for no
    free_text: bool = False
    words: Mapping[str, str] = field(default_factory=dict)  # where a class's name is not enough

    def form(self, task: Task) -> dict[str, Any]:
        """What the page builds its choices from. More classes than digits are typed."""
        if self.yes_no:
            choices = [
                {"key": key, "text": text, "labels": labels}
                for (key, text), labels in zip(self.yes_no, (task.classes, ()), strict=True)
            ]
        else:
            keys = dict(zip(task.classes, CHOICE_KEYS, strict=False))
            choices = [
                {"key": keys.get(name, ""), "text": self.text_of(name), "labels": [name]}
                for name in task.classes
            ]
        return {
            "choices": choices,
            "several": task.answer != "one" and not self.yes_no,
            "free_text": self.free_text,
            "typed": len(choices) > len(CHOICE_KEYS),
        }

    def words_for(self, labels: Sequence[str]) -> str:
        if self.yes_no:
            return self.yes_no[not labels][1]
        return ", ".join(map(self.text_of, labels)) or "none"

    def text_of(self, name: str) -> str:
        return self.words.get(name) or name.replace("_", " ").replace("-", " ")


CONTACT = "Touching their own body or the clothes that they wear is no contact."
QUESTIONS = {
    "interaction": Question(
        "Keep or drop",
        "Does someone touch something with their hands?",
        CONTACT,
        yes_no=(("k", "keep"), ("n", "no hand contact")),
    ),
    "thumbnails": Question(
        "Thumbnails",
        "Does this video show people handling things indoors?",
        "Videos that are only about make-up or unboxing are not relevant.",
        yes_no=(("y", "relevant"), ("n", "not relevant")),
    ),
    "objects": Question(
        "Objects",
        "Which objects do hands touch?",
        f"{CONTACT} Type the name of any object that is not listed.",
        free_text=True,
    ),
    "hand_states": Question(
        "Hand state",
        "What are the hands doing in this frame?",
        CONTACT,
        words={
            "multiple_people": "several people",
            "no_person": "nobody",
            "hands_hidden": "a person, no hand in view",
            "one_hand_free": "one hand, free",
            "one_hand_touching": "one hand, touching",
            "two_hands_free": "two hands, both free",
            "two_hands_one_touching": "two hands, one touching",
            "two_hands_touching": "two hands, both touching",
        },
    ),
    "verbs": Question(
        "Verbs", "Which verbs fit what is done?", "Choose every one that is right, synonyms too."
    ),
    "scene": Question("Scene", "Where is this?"),
    "distance": Question(
        "Distance",
        "How far is the nearest object from the camera?",
        words={
            "intimate": "intimate: under 0.45 m",
            "personal": "personal: under 1.2 m",
            "social": "social: under 3.7 m",
            "public": "public: 3.7 m or more",
        },
    ),
    "body_parts": Question("Body parts", "Which parts of a person are in view?"),
    "present_objects": Question("Objects in view", "Which objects are in view, touched or not?"),
    "view": Question(
        "View",
        "Whose view is this?",
        words={"first_person": "that of who acts", "third_person": "an onlooker's"},
    ),
}
