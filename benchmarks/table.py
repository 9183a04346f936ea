"""The benchmark's rows, judged against their targets."""

from collections.abc import Iterable
from dataclasses import asdict

from benchmarks.rows import Row

HEADINGS = ("Path", "Input", "vlogmine", "Peer", "Ratio", "Target", "Result", "Note")


def ratio(row: Row) -> float | None:
    return row.peer / row.ours if row.peer is not None and row.ours else None


def is_met(row: Row) -> bool | None:
    if row.target is None:
        return None
    return row.ours <= row.target if row.peer is None else row.peer >= row.target * row.ours


def record(row: Row) -> dict[str, object]:
    return {**asdict(row), "ratio": ratio(row), "met": is_met(row)}


def line(row: Row) -> str:
    times = ratio(row)
    if row.target is None:
        target = ""
    else:
        target = f"{row.target:g} {row.unit}" if row.peer is None else f"{row.target:g}x"
    return _line(
        row.path,
        row.input,
        _amount(row.ours, row.unit),
        "" if row.peer is None else _amount(row.peer, row.unit),
        "" if times is None else f"{times:.2f}x",
        target,
        {True: "met", False: "**missed**", None: ""}[is_met(row)],
        row.note,
    )


def markdown(rows: Iterable[Row]) -> str:
    return "\n".join([_line(*HEADINGS), "|---" * len(HEADINGS) + "|", *map(line, rows)])


def _amount(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def _line(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
