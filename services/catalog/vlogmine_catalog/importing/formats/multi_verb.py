"""The multi-verb release: for each class of three data sets, how many workers chose each verb."""

import random
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

from vlogmine_catalog.importing.answers import (
    Answer,
    Choice,
    Finding,
    Format,
    Place,
    Surroundings,
    Unplaced,
    guarded,
    whole_number,
)
from vlogmine_catalog.importing.formats.reading import has_columns
from vlogmine_core.errors import InputError
from vlogmine_core.tables import read_table
from vlogmine_core.video.suffixes import IMAGE_SUFFIXES
from vlogmine_core.vocabulary import VERBS

COUNTS, RESPONSES = "vote_counts.csv", "raw_votes.csv"
COUNT_COLUMNS = ({"dataset"}, {"class"}, {"n_annotators"})
RESPONSE_COLUMNS = ({"dataset"}, {"class"}, {"response"})
MOST_WORKERS = 1000
Row = Mapping[str, str]
Class = tuple[str, str]  # with its data set, as words


def _recognises(path: Path) -> bool:
    if path.is_dir():
        return (path / COUNTS).exists()
    return has_columns(path, COUNT_COLUMNS) or has_columns(path, RESPONSE_COLUMNS)


def _read(path: Path, surroundings: Surroundings) -> Iterator[Finding]:
    path = path / COUNTS if path.is_dir() else path
    if has_columns(path, RESPONSE_COLUMNS):
        raise InputError(f"its two-word verbs are wrong at the source; import {COUNTS}")
    rows = list(read_table(path, COUNT_COLUMNS))
    responses: dict[Class, list[Row]] = defaultdict(list)
    if path.with_name(RESPONSES).exists():
        for _, row in read_table(path.with_name(RESPONSES), RESPONSE_COLUMNS):
            responses[_class(row)].append(row)
    classes = {_class(row) for _, row in rows}
    sources: dict[Class, dict[str, str]] = defaultdict(dict)
    for name in surroundings.media():
        fitting, source, original = _classes_of(name, classes)
        if len(fitting) == 1:
            sources[fitting[0]][source] = original
        elif fitting:
            sets = " and ".join(sorted(dataset.upper() for dataset, _ in fitting))
            yield Unplaced(source, f"its class is in {sets}; put it in a folder named for one")
    for number, row in rows:
        where = f"line {number}"
        yield from guarded(
            where, _answers(where, row, responses[_class(row)], sources[_class(row)])
        )


def _answers(
    where: str, row: Row, responses: Sequence[Row], sources: Mapping[str, str]
) -> Iterator[Answer]:
    if not sources:
        raise InputError(
            f"nothing mined or under --media is named for {row['dataset']} {row['class']}"
        )
    if not (verbs := tuple(verb for verb in VERBS if verb in row)):
        raise InputError("no column is one of the 90 verbs")
    for worker, ballot in enumerate(_ballots(row, verbs, responses)):
        choice = Choice(("verbs",), tuple(ballot) or ("none",), offered=verbs)
        for source, original in sources.items():
            yield Answer(where, (Place(source),), choice, f"multi-verb-{worker}", original=original)


def _ballots(row: Row, verbs: Sequence[str], responses: Sequence[Row]) -> list[list[str]]:
    """Single workers' verbs that add up to the counts exactly.

    Real responses are used for each verb where they agree with the count. Other votes are dealt
    out at random, which invents no bond between verbs.
    """
    workers = whole_number(row["n_annotators"])
    if not 0 < workers <= MOST_WORKERS:
        raise InputError(f"n_annotators is not between 1 and {MOST_WORKERS}")
    ballots: list[list[str]] = [[] for _ in range(workers)]
    for verb in verbs:
        votes = whole_number(row[verb])
        if not 0 <= votes <= workers:
            raise InputError(f"{verb} has {votes} votes from {workers} workers")
        voters = [at for at, response in enumerate(responses) if response.get(verb) == "1"]
        if len(responses) != workers or len(voters) != votes:
            voters = random.Random(f"{_class(row)} {verb}").sample(range(workers), votes)
        for voter in voters:
            ballots[voter].append(verb)
    return ballots


def _classes_of(name: str, classes: Collection[Class]) -> tuple[list[Class], str, str]:
    """The classes that a file may show, the source that it is part of, and its original."""
    path = PurePosixPath(name)
    parts = [_words(part) for part in (*path.parent.parts, path.stem)]
    for depth in range(len(parts) - 1, max(-1, len(parts) - 4), -1):
        # Only a number may follow, so that take_bowl_lid is not take_bowl.
        fitting = [c for c in classes if _ends_in(parts[depth], c[1])]
        if fitting:
            break
    else:
        return [], name, ""
    longest = max(len(words) for _, words in fitting)
    datasets = {dataset for dataset, _ in classes}
    named = next(filter(None, (datasets & set(part.split()) for part in parts[::-1])), datasets)
    fitting = [c for c in fitting if len(c[1]) == longest and c[0] in named]
    if path.suffix.lower() not in IMAGE_SUFFIXES:
        return fitting, name, ""
    # Images in a folder of their own below the class's are the frames of one clip.
    if depth < len(parts) - 2:
        return fitting, str(path.parent), ""
    return fitting, name, " ".join(fitting[0]) if fitting else ""


def _ends_in(part: str, words: str) -> bool:
    _, found, after = f" {part} ".rpartition(f" {words} ")
    return bool(found) and (not after or any(letter.isdigit() for letter in after.split()[0]))


def _class(row: Row) -> Class:
    return _words(row["dataset"]), _words(row["class"])


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+|\d+", text.casefold()))


FORMAT = Format(_recognises, _read)
