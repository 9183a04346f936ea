"""Refits the shipped heads and cross-validates them: `python -m vlogmine.rebuild`.

It lives here because it joins the trainer to the classifier, and no service imports another.
"""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import track
from safetensors.numpy import save_file

from vlogmine_classifier.clip_frames import ClipFrames
from vlogmine_classifier.loading import LazyEncoder
from vlogmine_classifier.stages import filter_clips, label_clips
from vlogmine_classifier.text_encoder import TextEncoder
from vlogmine_core import shipped
from vlogmine_core.cores import cores
from vlogmine_core.events_pb2 import ClipsLabelled, ClipsSegmented
from vlogmine_core.models import Models
from vlogmine_core.records import Record
from vlogmine_core.settings import ClassifierSettings, Settings
from vlogmine_core.storage.store import FolderStore, Store
from vlogmine_core.stored_pb2 import Features
from vlogmine_core.times import to_us
from vlogmine_core.video.dense import dense_samples
from vlogmine_core.video.reader import VideoReader
from vlogmine_segmenter.stage import clip_of
from vlogmine_trainer.defaults import boxed, examples, hand_figures, thumbnails
from vlogmine_trainer.defaults.augmentation import altered
from vlogmine_trainer.defaults.cache import CachedEncoder, cached_samples, cached_vectors
from vlogmine_trainer.defaults.calibration import calibrate
from vlogmine_trainer.defaults.cross_validation import CrossValidation
from vlogmine_trainer.defaults.folds import (
    FOLDS,
    Encoded,
    FittedModels,
    assign_folds,
    fit_head,
    fit_without,
)
from vlogmine_trainer.fitting.export import export
from vlogmine_trainer.fitting.prompts import Prompts
from vlogmine_trainer.labels.stretches import Stretch
from vlogmine_trainer.training.forecasting import Futures, forecaster

DEFAULTS = Settings.model_construct()  # whatever the environment says


def rebuild(
    data: Annotated[Path, typer.Option(exists=True, help="The folder with vlogs, clips, hands.")],
    out: Annotated[Path, typer.Option(help="For caches and results; frames/ in it is read.")],
    recalibrate: Annotated[
        bool, typer.Option(help="Measure the encoder anew, which outdates all stored features.")
    ] = False,
) -> None:
    """Refits the shipped heads and cross-validates them."""
    results = out / "cross-validation"
    if not (results / "segments.jsonl").exists():
        raise typer.BadParameter(f"{results} lacks the segmenter's results; run `make heads`")
    cache = FolderStore(out / "cache")
    sampler = partial(cached_samples, cache)
    listed = _listed(out / "frames", sampler)
    shared = [
        *examples.vlog_examples(data / "vlogs", sampler),
        *examples.clip_examples(data / "clips", sampler),
    ]
    originals = [*shared, *examples.hand_examples(data / "hands", sampler), *listed]
    if recalibrate:
        save_file(calibrate([example.sample for example in originals]), shipped.CALIBRATION)

    session = LazyEncoder(ClassifierSettings(device="cpu"), threads=1).loaded
    encoder = CachedEncoder(cache, session.encode, session.variant)
    every = [*originals, *map(altered, [*shared, *listed[::3]])]
    hand_frames = boxed.hand_frames(data, out / "frames", sampler, originals)
    encoded, with_hands = _encode(every, encoder), _encode(boxed.with_copies(hand_frames), encoder)
    prompts = Prompts(partial(cached_vectors, cache, TextEncoder(cores()).embed))
    folds = assign_folds(hand_frames) | assign_folds(encoded)
    *held_out, whole = (
        FittedModels(
            encoder,
            fit_without(fold, folds, encoded, prompts)
            | {
                "hands": boxed.fit_hands(
                    {e: f for e, f in with_hands.items() if folds[e.group] != fold}
                )
            },
        )
        for fold in track([*range(FOLDS), None], "Fitting")
    )
    unseen, heads = {group: held_out[fold] for group, fold in folds.items()}, dict(whole.heads)
    summaries = thumbnails.thumbnail_examples(data, sampler, unseen)
    heads["thumbnails"] = fit_head("thumbnails", summaries, prompts)
    for name, head in heads.items():
        tried = summaries if name == "thumbnails" else encoded
        shipped.head_file(name).write_bytes(export(head, list(tried.values())))

    validation = CrossValidation(unseen, sampler, clip_of, classify)
    segmentations = examples.read_records(results / "segments.jsonl")
    records = list(validation.vlog_records(data / "vlogs", segmentations))
    (results / "clips.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in records))
    shares = validation.other_footage(data / "clips", listed)
    threshold = DEFAULTS.crawler.min_thumbnail_score
    shares |= thumbnails.cross_validate(summaries, folds, prompts, threshold)
    (results / "other-footage.json").write_text(json.dumps(shares, indent=1))

    stretches = list(_stretches(data / "vlogs", records, whole))
    forecasts = hand_figures.forecast_figures(stretches, folds, held_out)
    for name, measured in forecasts.items():
        shipped.head_file(name).unlink(missing_ok=True)
        if measured["wins"] and (futures := Futures.of(name, stretches, whole)):
            head = futures.fit(forecaster(name, heads[futures.kind.of.name]))
            shipped.head_file(name).write_bytes(export(head, futures.frames))
    public = {example: with_hands[example] for example in hand_frames if example.source == "hands"}
    figures = {
        "boxes": hand_figures.box_figures(hand_frames, validation.still),
        "counts": hand_figures.count_figures(data / "vlogs", records),
        "probe": hand_figures.probe(public, folds),
    }
    (results / "hands.json").write_text(json.dumps(figures | forecasts, indent=1))
    typer.echo(f"Wrote clips.jsonl, other-footage.json and hands.json to {results}")


def classify(event: ClipsSegmented, store: Store, models: Models) -> ClipsLabelled:
    [filtered] = filter_clips(event, store, models, DEFAULTS)
    return label_clips(filtered, store, models, DEFAULTS)[0]


def _encode(every: Sequence[examples.Example], encoder: CachedEncoder) -> Encoded:
    with ThreadPoolExecutor(cores()) as lanes:
        features = lanes.map(encoder.encode_one, (example.sample for example in every))
        return dict(zip(every, track(features, "Encoding", len(every)), strict=True))


def _stretches(folder: Path, records: Sequence[Record], models: Models) -> Iterator[Stretch]:
    """The dense pass over the kept clips."""
    for video in track(examples.read_records(folder / "labels.jsonl"), "Following hands"):
        kept = [clip for clip in records if clip["kept"] and clip["source"] == video["file"]]
        spans = [(to_us(clip["start_seconds"]), to_us(clip["end_seconds"])) for clip in kept]
        states = {to_us(label["seconds"]): label["state"] for label in video["hand_states"]}
        with VideoReader(folder / video["file"], DEFAULTS.limits) as reader:
            for samples in dense_samples(reader, spans, lambda _: None):
                frames = ClipFrames(samples.copy, models, Features())
                frames.scores("hand_states")  # which has them encoded
                yield Stretch.of(video["group"], frames.features, states)


def _listed(folder: Path, sampler: examples.Sampler) -> list[examples.Example]:
    found = list(examples.listed_examples(folder, sampler))
    if missing := len(examples.listed_files()) - len(found):
        typer.echo(
            f"{folder} lacks {missing} listed frames, so these heads will be weaker than the "
            "released ones. docs/models.md says where to get them.",
            err=True,
        )
    return found


if __name__ == "__main__":
    typer.run(rebuild)
