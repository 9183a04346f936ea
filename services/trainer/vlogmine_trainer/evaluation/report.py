"""evaluation.json and evaluation.html."""

import json
from collections.abc import Sequence
from pathlib import Path

from vlogmine_core.storage.store import atomic_write
from vlogmine_trainer.evaluation import boxes, breakdowns, verbs
from vlogmine_trainer.evaluation.measures import NAMES, answered, plain
from vlogmine_trainer.evaluation.outcomes import Outcomes, Record

FORMAT_VERSION = 1


def describe(outcomes: Outcomes) -> Record:
    """Every figure of one head, as JSON holds it: None where nothing can be measured."""
    rows = answered(outcomes)
    conclusive = outcomes.take(rows)
    described = {
        "head": outcomes.head,
        "version": outcomes.version,
        "answer": outcomes.answer,
        "measure": NAMES[outcomes.answer],
        **breakdowns.summary(conclusive),
        "inconclusive": len(outcomes.truth) - len(rows),
        "by_model": int(outcomes.by_model),
    }
    if outcomes.answer == "boxes":
        figures = boxes.by_frame(outcomes.truth, outcomes.predicted)
        return described | {name: plain(value) for name, value in figures.items()}
    described |= {
        "classes": breakdowns.by_class(conclusive),
        "confusion": breakdowns.confusion(conclusive),
        "calibration": breakdowns.calibration(conclusive),
        "slices": breakdowns.by_slice(outcomes),
    }
    if outcomes.answer == "shares":
        described["verbs"] = {
            "by_alpha": verbs.across_alpha(outcomes.truth, {"accuracy": outcomes.predicted}),
            "errors": verbs.verb_errors(outcomes),
            "co_occurrence": verbs.co_occurrence(outcomes),
        }
    return described


def write_report(
    folder: Path, split: str, heads: Sequence[Record], five_fold: Record | None
) -> None:
    from vlogmine_trainer.evaluation.page import render  # matplotlib is slow to import

    report = {
        "format_version": FORMAT_VERSION,
        "split": split,
        "heads": list(heads),
        "five_fold": five_fold,
    }
    files = {
        "evaluation.json": json.dumps(report, indent=1, allow_nan=False) + "\n",
        "evaluation.html": render(report),
    }
    for name, text in files.items():
        with atomic_write(folder / name, folder) as file:
            file.write(text.encode())
