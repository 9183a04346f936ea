"""What the two anticipating heads have in common."""

from collections.abc import Sequence

from vlogmine_trainer.fitting.prompts import Prompts
from vlogmine_trainer.heads.head import Head


class Forecast(Head):
    """It reads the present with a frozen copy of another head, and learns only what changes."""

    of: type[Head]
    offsets: Sequence[int]
    reads_patches = reads_motion = True

    def __init__(self, prompts: Prompts) -> None:
        super().__init__(prompts)
        self.present = self.of(prompts).requires_grad_(False)

    def train(self, mode: bool = True) -> "Forecast":
        super().train(mode)
        self.present.eval()
        return self
