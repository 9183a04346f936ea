"""Which of head, torso, hands and feet show. It has no measured default, so it does not ship."""

from torch import Tensor

from vlogmine_core.vocabulary import BODY_PARTS
from vlogmine_trainer.fitting.table import Frames
from vlogmine_trainer.heads.head import Head


class BodyParts(Head):
    name = "body_parts"
    reads_patches = True

    def opinions(self, frames: Frames) -> list[Tensor]:
        return [0 * frames.pooled[:, : len(BODY_PARTS)]]  # even odds, until labels say more
