"""Fits one head to labelled features."""

from collections.abc import Sequence

import torch

from vlogmine_core.features import Floats, FrameFeatures
from vlogmine_trainer.fitting.table import Frames, Table, in_chunks
from vlogmine_trainer.heads.head import Head, Kind

SEED = 0


def fit(head: Kind, table: Table) -> Kind:
    """Changes the parameters that are not frozen. Seed torch before the head is made."""
    # On batches this small more threads only spin, and the weights would vary with their number.
    torch.set_num_threads(1)
    deep = [parameter for module in head.networks() for parameter in module.parameters()]
    # Linear parts need long steps and are held by their penalties; networks need short ones.
    groups = [
        {"params": list(dict.fromkeys(deep)), "weight_decay": 0.05},
        {
            "params": [p for p in head.parameters() if all(p is not d for d in deep)],
            "weight_decay": 0,
        },
    ]
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [head.network_rate, head.learning_rate], head.steps, pct_start=0.15
    )
    head.train()
    draws = torch.multinomial(table.weights, head.steps * head.batch_size, replacement=True)
    hints = head.hints(table, draws)
    for rows in draws.view(head.steps, head.batch_size):
        frames = Frames.of([table.frames[row] for row in rows.tolist()], head.loss_reads_patches())
        given = None if hints is None else hints[rows]
        optimiser.zero_grad()
        torch.autograd.backward(head.loss(frames, table.targets[rows], given))
        optimiser.step()
        schedule.step()
    return head.eval()


@torch.no_grad()
def predict(head: Head, frames: Sequence[FrameFeatures]) -> Floats:
    chunks = (Frames.of(part, head.reads_patches) for part in in_chunks(frames))
    parts = [head.probabilities(head.logits(chunk)) for chunk in chunks]
    probabilities: Floats = torch.cat(parts).numpy()
    return probabilities
