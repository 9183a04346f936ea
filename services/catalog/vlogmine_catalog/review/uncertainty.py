"""How much an answer would teach: 0 where the models are sure, 1 where they cannot tell."""

import heapq

from vlogmine_core.answers.tasks import TASKS
from vlogmine_core.events_pb2 import Clip
from vlogmine_core.records import Record

MOST_DOUBTFUL = 3  # of a task with many true classes; the mean of all would be that of the absent


def uncertainty(clip: Clip) -> float:
    """Of whether hands touch something. It is 0 for a clip that the filter never saw."""
    return doubt(clip.interaction) if clip.HasField("interaction") else 0.0


def uncertainty_of(task: str, record: Record) -> float:
    """Of a clip's labels. It is 1 where no model gives a probability."""
    if task == "hand_states":
        return max((1 - state["confidence"] for state in record[task]), default=1.0)
    scores: dict[str, float] = {} if task == "view" else record[task]
    if not scores:
        return 1.0
    if TASKS[task].answer == "one":
        first, second = heapq.nlargest(2, [*scores.values(), 0.0])
        return 1 - (first - second)
    return sum(heapq.nlargest(MOST_DOUBTFUL, map(doubt, scores.values()))) / MOST_DOUBTFUL


def doubt(chance: float) -> float:
    return 1 - abs(2 * chance - 1)
