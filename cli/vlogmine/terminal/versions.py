"""What a person sees of versions, rounds of training and evaluations."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from vlogmine.terminal import print_json, say
from vlogmine_core import shipped
from vlogmine_core.answers.tasks import HEADS
from vlogmine_core.learning_pb2 import ModelVersion
from vlogmine_core.records import Record
from vlogmine_core.storage.registry import ENCODER, Registry
from vlogmine_core.times import to_seconds

if TYPE_CHECKING:
    from vlogmine_trainer.training.rounds import Round


def show_models(registry: Registry, as_json: bool) -> None:
    champions, versions = registry.champions(), registry.versions()
    ships = [ENCODER, *(name for name in HEADS if shipped.head_file(name).exists())]
    serving = {name: "shipped" if name in ships else None for name in (*HEADS, ENCODER)}
    serving |= {name: str(number) for name, number in champions.items()}
    records = [_record(each, champions.get(each.model) == each.number) for each in versions]
    if as_json:
        print_json({"champions": serving, "versions": records})
        return
    for name, version in serving.items():
        say(f"{name:<17}{version or 'none until it is trained'}")
    if records:
        say("")
        _show_versions(records)


def show_round(done: "Round", as_json: bool) -> None:
    records = [_record(each, each in done.promoted) for each in done.published]
    if as_json:
        promoted = {each.model: each.number for each in done.promoted}
        print_json({"promoted": promoted, "versions": records, "skipped": done.skipped})
        return
    if records:
        _show_versions(records)
        say("")
    by_reason: dict[str, list[str]] = {}
    for name, reason in done.skipped.items():
        by_reason.setdefault(reason, []).append(name)
    for reason, names in by_reason.items():
        say(f"Not trained, {reason}: {', '.join(names)}.")
    if done.promoted:
        say("New videos get the champions; `relabel` applies them to those already mined.")
    else:
        say("Nothing was promoted.")


def show_evaluation(heads: Sequence[Record], folds: Record | None, folder: Path) -> None:
    say(f"{'head':<17}{'version':<18}{'items':>6}{'score':>7}  95% interval", "bold")
    for head in heads:
        score, low, high = (_figure(head[key]) for key in ("headline", "low", "high"))
        line = f"{head['head']:<17}{head['version']:<18}{head['items']:>6}{score:>7}"
        say(f"{line}  {low} to {high}, {head['measure']}")
        for row in head.get("by_offset", ()):
            own, still = _figure(row["forecast"]), _figure(row["nothing_changes"])
            line = f"{'':<17}+{row['frames']:<2} {'frames':<14}{row['items']:>6}{own:>7}"
            say(f"{line}  nothing changes: {still}")
    if folds:
        scores = (f"{way} {_figure(score)}" for way, score in folds["equation_7"].items())
        say(f"Verbs in five folds, equation 7: {', '.join(scores)}")
    say(f"Report: {(folder / 'evaluation.html').as_uri()}")


def _show_versions(records: Sequence[Record]) -> None:
    say(f"{'version':>8}  {'model':<17}{'labels':>6}{'score':>7}{'rival':>7}", "bold")
    for each in records:
        score, rival = (_figure(each["metrics"].get(key)) for key in ("score", "champion"))
        say(
            f"{'*' * each['champion'] + str(each['number']):>8}  {each['model']:<17}"
            f"{each['training_data']['items']:>6}{score:>7}{rival:>7}  {each['verdict']}",
            "green" if each["champion"] else None,
        )
    say("* is a champion. Scores are on the validation split of the day that it was trained.")


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _record(version: ModelVersion, is_champion: bool) -> Record:
    data = version.data
    published = datetime.fromtimestamp(to_seconds(version.published_us), UTC)
    return {
        "number": version.number,
        "model": version.model,
        "champion": is_champion,
        "verdict": version.verdict,
        "published": published.isoformat(timespec="seconds"),
        "sha256": version.sha256,
        "encoder": version.encoder_variant,
        "classes": list(version.classes),
        "metrics": {name: round(value, 4) for name, value in sorted(version.metrics.items())},
        "training_data": {
            **{name: getattr(data, name) for name in data.DESCRIPTOR.fields_by_name},
            "unlearnt": list(data.unlearnt),
        },
    }
