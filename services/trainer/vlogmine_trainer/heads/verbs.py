"""Which verbs fit, given that something is being handled."""

import torch
from torch import Tensor, nn

from vlogmine_core.vocabulary import VERBS
from vlogmine_trainer.fitting.prompts import Prompts
from vlogmine_trainer.fitting.table import Frames
from vlogmine_trainer.heads.head import Head
from vlogmine_trainer.heads.layers import Correction, HandReader, MotionStream, PromptVote, widened

FALL_BY_RANK = 0.8
MIN_DRAWS = 60  # about ten frames; a rarer verb keeps its prompts


class Verbs(Head):
    """Appearance and motion, added as logits.

    The encoder knows activities far better than verbs, so each activity lists its verbs. The
    hand reader, which sees the grip, gives a second opinion.
    """

    name = "verbs"
    reads_motion = True
    reads_patches = True
    steps = 800
    batch_size = 48
    drawn: Tensor  # how often each verb was true in fitting

    def __init__(self, prompts: Prompts) -> None:
        super().__init__(prompts)
        support = torch.zeros(len(prompts.activities), len(VERBS))
        for row, activity in zip(support, prompts.activities, strict=True):
            for rank, verb in enumerate(activity.verbs):
                row[VERBS.index(verb)] = FALL_BY_RANK**rank
        self.vote = PromptVote(prompts.embed_activities(), support, floor=0.003)
        self.gain = nn.Parameter(torch.ones(()))
        self.bias = nn.Parameter(torch.zeros(()))
        self.correction = Correction(len(VERBS), stiffness=1e-3)
        self.motion = MotionStream(len(VERBS))
        self.reader = HandReader(len(VERBS))
        self.register_buffer("drawn", torch.zeros(len(VERBS)))

    def add_class(self, prompts: Tensor) -> None:
        self.vote.add_class(prompts)
        self.correction.add_class()
        self.motion.decide = widened(self.motion.decide)
        self.drawn = widened(self.drawn).data

    def opinions(self, frames: Frames) -> list[Tensor]:
        prompted = self._prompted(frames)
        read = self.reader(frames.patches)[0]
        read = torch.cat([read, prompted[:, len(VERBS) :]], dim=1)  # for added classes
        return [prompted, torch.where(self.drawn >= MIN_DRAWS, read, prompted)]

    def loss(self, frames: Frames, targets: Tensor, hints: Tensor | None = None) -> Tensor:
        self.drawn += targets.nan_to_num().sum(dim=0)
        read, found = self.reader(frames.patches)
        errors = self.error(self._prompted(frames), targets, euclidean=True) + self.error(
            read, targets
        )
        return errors + self.reader.miss(found, hints) + self.penalty()

    def _prompted(self, frames: Frames) -> Tensor:
        appearance = self.gain * self.vote(frames.pooled) + self.correction(frames.pooled)
        logits: Tensor = appearance + self.motion(frames.motion) + self.bias
        return logits

    def penalty(self) -> Tensor:
        motion = sum(each.square().sum() for each in self.motion.parameters())
        return self.correction.penalty() + 3e-3 * motion
