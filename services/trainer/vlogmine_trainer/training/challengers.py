"""Fits a head to a workspace's own labels."""

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy

import torch

from vlogmine_core.features import Floats, FrameFeatures
from vlogmine_trainer.fitting.descent import SEED, fit, predict
from vlogmine_trainer.fitting.table import Table
from vlogmine_trainer.heads.adapted import Adapted
from vlogmine_trainer.heads.head import Head
from vlogmine_trainer.labels.items import Item

MAX_PSEUDO_LABELS = 4000
MIN_PSEUDO_CONFIDENCE = 0.8
TUNING_STEPS, TUNING_RATE = 600, 5e-4
PSEUDO_SHARE = 0.5  # of the real labels' weight


def table_of(items: Sequence[Item], truth: Floats) -> Table:
    counts = torch.tensor([len(item.frames) for item in items])
    return Table(
        [frame for item in items for frame in item.frames],
        torch.tensor(truth, dtype=torch.float32).repeat_interleave(counts, dim=0),
        (1 / counts).repeat_interleave(counts),
    )


def adapt(base: Head, table: Table, euclidean: bool = False) -> Adapted:
    torch.manual_seed(SEED)
    head = Adapted(base, table, euclidean)
    return fit(head, table) if head.learnt.any() else head.eval()


def tuned(shipped: Head, table: Table) -> Head:
    """For boxes, which no correction on top can move. Short steps keep what it knew."""
    torch.manual_seed(SEED)
    head = deepcopy(shipped)
    head.steps, head.network_rate = min(TUNING_STEPS, 2 * len(table.frames)), TUNING_RATE
    return fit(head, table)


def candidates(
    base: Head, table: Table, unlabelled: Callable[[int], Iterable[FrameFeatures]]
) -> dict[str, tuple[Head, int]]:
    """Each way of fitting that is worth trying, by its name, with its number of pseudo-labels."""
    if base.name == "hands":
        return {"tuned": (tuned(base, table), 0)}
    plain = adapt(base, table)
    found: dict[str, tuple[Head, int]] = {"cross_entropy": (plain, 0)}
    if not plain.learnt.any():
        return found
    if base.name == "verbs":
        found["euclidean"] = adapt(base, table, euclidean=True), 0
    if base.name == "hand_states" and (frames := list(unlabelled(MAX_PSEUDO_LABELS))):
        confidence, states = torch.from_numpy(predict(plain, frames)).max(dim=1)
        if sure := (confidence >= MIN_PSEUDO_CONFIDENCE).nonzero().flatten().tolist():
            weight = min(PSEUDO_SHARE * float(table.weights.sum()) / len(sure), PSEUDO_SHARE)
            pseudo = Table(
                [frames[row] for row in sure],
                torch.eye(table.targets.shape[1])[states[sure]],
                torch.full((len(sure),), weight),
            )
            torch.manual_seed(SEED)
            # Made from the real labels alone, which decide what classes may be learnt.
            found["pseudo_labels"] = fit(Adapted(base, table), table.joined(pseudo)), len(sure)
    return found
