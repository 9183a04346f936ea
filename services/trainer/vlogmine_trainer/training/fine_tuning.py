"""Fine-tunes the encoder's last blocks under the heads, which stay as they are.

A second loss holds the features near the ones that they replace, so that heads without labels,
and text embeddings, still fit them.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional

from vlogmine_core import shipped
from vlogmine_core.answers.tasks import FORECASTS, custom_classes, tasks_of
from vlogmine_core.cores import cores
from vlogmine_core.errors import SetupError
from vlogmine_core.features import PATCH_SHAPE, PATCH_SOURCE
from vlogmine_core.learning_pb2 import ModelVersion
from vlogmine_core.models import Models
from vlogmine_core.storage.registry import ENCODER, Registry
from vlogmine_core.storage.store import Store
from vlogmine_core.stored_pb2 import Sample
from vlogmine_trainer.fitting.descent import SEED
from vlogmine_trainer.fitting.export import starting_point
from vlogmine_trainer.fitting.published import pixel_values, published_encoder
from vlogmine_trainer.fitting.table import Frames
from vlogmine_trainer.heads.head import Head
from vlogmine_trainer.labels.items import Item, items_of
from vlogmine_trainer.training.challengers import adapt, table_of
from vlogmine_trainer.training.judging import Examination, Ruling, rule, truth_of
from vlogmine_trainer.training.rounds import SPLITS, Round, describe

BATCH = 16
EPOCHS = 3
LEARNING_RATE = 3e-5
ANCHOR = 5.0
MIN_COSINE = 0.98  # between PyTorch and the built encoder, which may be int8


class Tunable(nn.Module):
    """Gives the features that the built encoder does, in a form that gradients pass through."""

    def __init__(self, blocks: int, device: str) -> None:
        super().__init__()
        self.device = device
        self.encoder = published_encoder().requires_grad_(False).to(device)
        layers = list(self.encoder.get_submodule("encoder.layers").children())
        for block in layers[-blocks:]:
            block.requires_grad_(True)
        self._projection = load_file(shipped.CALIBRATION, device=device)
        self._tokens: list[Tensor] = []
        source = self.encoder.get_submodule(PATCH_SOURCE)
        source.register_forward_hook(lambda _, __, output: self._tokens.append(output))

    def forward(self, samples: Sequence[Sample]) -> tuple[Tensor, Tensor]:
        pixels = torch.cat([pixel_values(sample) for sample in samples]).to(self.device)
        with torch.autocast(self.device, torch.bfloat16, enabled=self.device == "cuda"):
            pooled = self.encoder(pixels).pooler_output
        weight, bias = (self._projection[f"patches.{part}"] for part in ("weight", "bias"))
        patches = self._tokens.pop().float() @ weight + bias
        return functional.normalize(pooled.float()), patches.view(-1, *PATCH_SHAPE)

    def tuned(self) -> bytes:
        weights = self.encoder.named_parameters()
        return save({name: each.detach().cpu() for name, each in weights if each.requires_grad})


def fine_tune(
    store: Store,
    models: Models,
    with_encoder: Callable[[bytes], Models],
    blocks: int,
    device: str,
    report: Callable[[float], None],
) -> Round:
    """`with_encoder` gives the champion heads on an encoder that is built with these weights."""
    registry = Registry(store)
    rivals = registry.champions()
    names = [name for name in models.classes if name not in ("thumbnails", "hands", *FORECASTS)]
    items = items_of(store, models, names, SPLITS)
    train = {name: [i for i in found if i.split == "train"] for name, found in items.items()}
    if not (train := {name: found for name, found in train.items() if found}):
        return Round(skipped={ENCODER: "no labels in the train split"})
    encoder = Tunable(blocks, _device(device))
    _tune(encoder, *_lessons(store, train, rivals), train, report)
    content = encoder.tuned()
    tuned = with_encoder(content)
    tried = next(iter(train.values()))[0].samples()
    with torch.no_grad():
        theirs = encoder(tried)[0].cpu() * Frames.of(tuned.encode(tried)).pooled
    if not (cosine := float(theirs.sum(dim=1).min())) >= MIN_COSINE:
        return Round(
            skipped={ENCODER: f"its ONNX output has a cosine of {cosine:.3f} to PyTorch's"}
        )
    ruling = _rule(store, models, tuned, items)
    version = ModelVersion(
        model=ENCODER,
        encoder_variant=tuned.encoder_variant,
        data=describe([item for found in items.values() for item in found], ENCODER, blocks),
        metrics=ruling.metrics,
        verdict=ruling.reason,
    )
    published = [registry.publish(version, content)]
    return Round(published, registry.promote(published * ruling.won, rivals))


def _device(asked: str) -> str:
    if asked == "cuda" and not torch.cuda.is_available():
        raise SetupError("the device is set to cuda, but PyTorch finds no GPU")
    return "cuda" if asked != "cpu" and torch.cuda.is_available() else "cpu"


def _lessons(
    store: Store, train: Mapping[str, Sequence[Item]], champions: Mapping[str, int]
) -> tuple[dict[str, Head], dict[str, Tensor]]:
    """Each labelled task's head, refitted where a trained one serves, and its items' answers."""
    tasks, added = tasks_of(store), custom_classes(store)
    heads, truths = {}, {}
    for name, items in train.items():
        truth, head = truth_of(items, tasks[name].classes), starting_point(name, added)
        heads[name] = adapt(head, table_of(items, truth)) if name in champions else head
        truths[name] = torch.from_numpy(truth)
    return heads, truths


def _tune(
    encoder: Tunable,
    heads: Mapping[str, Head],
    truths: Mapping[str, Tensor],
    train: Mapping[str, Sequence[Item]],
    report: Callable[[float], None],
) -> None:
    torch.manual_seed(SEED)
    torch.set_num_threads(cores())
    chance = np.random.default_rng(SEED)
    batches = [
        (name, rows)
        for name, items in train.items()
        for _ in range(EPOCHS)
        for rows in torch.split(torch.randperm(len(items)), BATCH)
    ]
    optimiser = torch.optim.AdamW([p for p in encoder.parameters() if p.requires_grad])
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, len(batches) + 1)
    for head in heads.values():
        head.requires_grad_(False).to(encoder.device)
    for step, at in enumerate(chance.permutation(len(batches)), 1):
        name, rows = batches[at]
        pairs = [
            [*zip(train[name][row].samples(), train[name][row].frames, strict=False)]
            for row in rows
        ]
        samples, frames = zip(*(each[chance.integers(len(each))] for each in pairs), strict=True)
        old = Frames(*(part.to(encoder.device) for part in Frames.of(frames)))
        pooled, patches = encoder(samples)
        logits = heads[name].logits(Frames(pooled, patches, old.motion))
        drift = (pooled - old.pooled).square().sum(dim=1).mean() + (
            patches - old.patches
        ).square().mean()
        optimiser.zero_grad()
        error = heads[name].error(logits, truths[name][rows].to(encoder.device))
        torch.autograd.backward(error + ANCHOR * drift)
        optimiser.step()
        schedule.step()
        report(step / len(batches))


def _rule(store: Store, old: Models, new: Models, items: Mapping[str, Sequence[Item]]) -> Ruling:
    """Some head must win with the new encoder, and the heads must gain on the whole."""
    again = items_of(store, new, list(items), ["validation"])
    rulings = {}
    for name, found in again.items():
        held = [item for item in items[name] if item.split == "validation"]
        rulings[name] = rule(
            *(
                Examination(name, models.classes[name], each, models).outcomes(
                    models.encoder_variant, partial(models.predict, name)
                )
                for models, each in ((new, found), (old, held))
            )
        )
    measured = [each.metrics for each in rulings.values() if "score" in each.metrics]
    if not measured:
        return Ruling(False, "no head has enough items in the validation split", {})
    metrics = {
        key: float(np.mean([each[key] for each in measured])) for key in ("score", "champion")
    }
    metrics["items"] = sum(each["items"] for each in measured)
    if any(each.won for each in rulings.values()) and metrics["score"] > metrics["champion"]:
        return Ruling(True, "the heads are better on it", metrics)
    return Ruling(False, "the heads are not surely better on it", metrics)
