"""Joins the trainer to the classifier's models in this process, for work by hand."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vlogmine.learning.announcing import tell_services
from vlogmine.terminal import note
from vlogmine.workspace.locating import settings_of
from vlogmine.workspace.opening import Opened, opened
from vlogmine_core.answers.tasks import TASKS, tasks_of
from vlogmine_core.cores import cores
from vlogmine_core.errors import SetupError
from vlogmine_core.learning_pb2 import CustomClass, ModelPublished, ModelVersion
from vlogmine_core.storage import keys
from vlogmine_core.storage.registry import Registry
from vlogmine_core.storage.store import save
from vlogmine_core.storage.workspace import Workspace

if TYPE_CHECKING:
    from vlogmine_classifier.champions import Champions
    from vlogmine_trainer.training.rounds import Round

MAX_NAME, MAX_PROMPTS = 60, 20
RESERVED = ("none", "inconclusive")  # answers in an annotation file


@dataclass(frozen=True)
class School:
    place: Opened
    registry: Registry

    def champions(self) -> "Champions":
        from vlogmine_classifier.champions import Champions

        champions = Champions(self.place.settings.classifier, cores())
        champions.refresh(self.registry, note)
        return champions

    def train(self, heads: Sequence[str], report: Callable[[float], None]) -> "Round":
        from vlogmine_trainer.training.rounds import Trainer

        rivals = self.registry.champions()
        done = Trainer(self.place.store, self.champions().current, rivals, report).run(heads)
        self.announce(done.promoted)
        return done

    def fine_tune(self, blocks: int, report: Callable[[float], None]) -> "Round":
        from vlogmine_trainer.training.fine_tuning import fine_tune

        champions, device = self.champions(), self.place.settings.classifier.device
        done = fine_tune(
            self.place.store, champions.current, champions.with_encoder, blocks, device, report
        )
        self.announce(done.promoted)
        return done

    def add_class(self, head: str, name: str, prompts: Sequence[str]) -> None:
        from vlogmine_classifier.text_encoder import TextEncoder

        extensible = [each for each, task in TASKS.items() if task.extensible]
        if head not in extensible:
            raise SetupError(f"classes can be added to {', '.join(extensible)}, not to {head!r}")
        if not (0 < len(name) <= MAX_NAME and name.replace("-", "").replace("_", "").isalnum()):
            raise SetupError(f"a class's name is up to {MAX_NAME} letters, digits, - and _")
        if _plain(name) in map(_plain, (*tasks_of(self.place.store)[head].classes, *RESERVED)):
            raise SetupError(f"{head} has a class {name!r} already, or the word is reserved")
        if not (0 < len(prompts) <= MAX_PROMPTS and all(map(str.strip, prompts))):
            raise SetupError(f"give 1 to {MAX_PROMPTS} prompts, none of them empty")
        vectors = TextEncoder(cores()).embed(prompts).ravel().tolist()
        added = CustomClass(head=head, name=name, prompts=prompts, vectors=vectors)
        save(self.place.store, keys.custom_class(head, name), added)

    def announce(self, promoted: Iterable[ModelVersion]) -> None:
        events = [ModelPublished(version=version) for version in promoted]
        tell_services(self.place, events, "The change is stored, but models.published lacks it.")


def _plain(name: str) -> str:
    return name.casefold().replace("-", "_")


@contextmanager
def school_at(root: Path, flags: dict[str, Any] | None = None) -> Iterator[School]:
    workspace = Workspace(root)
    workspace.require()
    with opened(workspace, settings_of(workspace, flags)) as place:
        yield School(place, Registry(place.store))
