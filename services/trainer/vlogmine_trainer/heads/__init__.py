"""The heads, one a file. A new one is named here and in vlogmine_core.answers.tasks."""

from vlogmine_trainer.heads.body_parts import BodyParts
from vlogmine_trainer.heads.distance import Distance
from vlogmine_trainer.heads.future_hands import FutureHands
from vlogmine_trainer.heads.future_states import FutureStates
from vlogmine_trainer.heads.hand_states import HandStates
from vlogmine_trainer.heads.hands import Hands
from vlogmine_trainer.heads.head import Head
from vlogmine_trainer.heads.interaction import Interaction
from vlogmine_trainer.heads.objects import Objects
from vlogmine_trainer.heads.present_objects import PresentObjects
from vlogmine_trainer.heads.scene import Scene
from vlogmine_trainer.heads.thumbnails import Thumbnails
from vlogmine_trainer.heads.verbs import Verbs
from vlogmine_trainer.heads.view import View

_ALL: tuple[type[Head], ...] = (
    Thumbnails,
    Interaction,
    HandStates,
    Objects,
    PresentObjects,
    Verbs,
    Scene,
    View,
    Distance,
    BodyParts,
    Hands,
    FutureStates,
    FutureHands,
)
KINDS = {kind.name: kind for kind in _ALL}
