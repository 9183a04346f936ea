"""How much an answer would teach: 0 where the models are sure, 1 where they cannot tell."""

from vlogmine_core.events_pb2 import Clip
from vlogmine_core.stored_pb2 import Labels


def uncertainty(clip: Clip, labels: Labels | None) -> float:
    """Of whether hands touch something. It is 0 for a clip that the filter never saw."""
    return doubt(clip.interaction) if clip.HasField("interaction") else 0.0


def doubt(chance: float) -> float:
    return 1 - abs(2 * chance - 1)
