"""The data card: what an export holds, whose videos those are, and who labelled them."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from vlogmine_catalog.exporting.census import LABELS, Census
from vlogmine_catalog.exporting.request import Request
from vlogmine_catalog.inventory import Failure
from vlogmine_core.times import clock

SEAL = "<!-- vlogmine data card, format 1, sha256 {} -->\n"
SEAL_BYTES = len(SEAL.format(hashlib.sha256().hexdigest()))
WITH_VIDEO = """\
Each MP4 file holds exactly the frames of its source from `start_seconds` up to, but not at,
`end_seconds`, upright and without sound. Times in the records count from the source's start."""
WITHOUT_VIDEO = """\
It holds no video. To rebuild a clip, fetch its `source` and take the frames from `start_seconds` up
to, but not at, `end_seconds`, counted from the first frame that is shown."""
LABELLING = """\
A record's `by_people` names the tasks that people answered for it. All else is model-labelled, and
can be wrong. Where people were asked about some classes or moments only, the others stay
model-labelled."""
RIGHTS = """\
The videos belong to their uploaders. A licence is what the source or the miner stated, and was not
checked; an unknown one permits nothing. Clips are excerpts, and may show real people."""


def write_card(
    file: BinaryIO,
    request: Request,
    census: Census,
    header: Mapping[str, object],
    contents: str,
    failures: Sequence[Failure] = (),
) -> None:
    """`header` is for Hugging Face, and `contents` tells of the format's files."""
    digest = hashlib.sha256()
    # JSON is YAML too.
    front = ["---", *(f"{key}: {json.dumps(value)}" for key, value in header.items()), "---", ""]
    for line in chain(front if header else (), _lines(request, census, contents, failures)):
        data = f"{line}\n".encode()
        digest.update(data)
        file.write(data)
    file.write(SEAL.format(digest.hexdigest()).encode())


def is_untouched_card(path: Path) -> bool:
    left, digest = path.stat().st_size - SEAL_BYTES, hashlib.sha256()
    with path.open("rb") as file:
        while left > 0 and (block := file.read(min(left, 2**20))):
            digest.update(block)
            left -= len(block)
        return file.read() == SEAL.format(digest.hexdigest()).encode()


def checksum_line(path: Path) -> str:
    with path.open("rb") as file:
        return f"The file's SHA-256 is `{hashlib.file_digest(file, 'sha256').hexdigest()}`."


def vouches_for(card: Path, path: Path) -> bool:
    """Whether the file is just as it was exported with this card."""
    if not card.exists():
        return False
    with card.open("rb") as lines:
        return f"{checksum_line(path)}\n".encode() in lines


def as_text(text: str) -> str:
    """Others' words, as Markdown that shows them and does nothing else."""
    shown = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    if re.fullmatch(r"[\w ./:?=%+,@'~&#-]+", shown):
        return f"`{shown}`"  # easier to read and to copy than escapes
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", shown)


def _lines(
    request: Request, census: Census, contents: str, failures: Sequence[Failure]
) -> Iterator[str]:
    yield "# Clips of hands handling everyday objects\n"
    dropped = f" The miner had dropped {census.dropped} of them." if census.dropped else ""
    yield (
        f"{census.clips} clips ({clock(census.seconds)}) of {census.videos} videos, exported by "
        f"vlogmine as `{request.format}`.{dropped} No clip was flagged as adult at that time.\n"
    )
    yield f"{WITH_VIDEO if request.has_video else WITHOUT_VIDEO}\n\n{contents}\n"
    yield "## Selection\n"
    yield from _table(("Setting", "Value"), _settings(request))
    yield "Splits go by uploader, and a re-upload has the split of its original.\n"
    yield from _table(("Split", "Clips"), sorted(census.splits.items()))
    if failures:
        yield "These videos could not be cut, so some or all of their clips are missing.\n"
        yield from _table(
            ("Source", "Cause"), ((as_text(f.source), as_text(f.cause)) for f in failures)
        )
    yield f"## Labels\n\n{LABELLING}\n"
    tasks = dict.fromkeys([*LABELS, *sorted(census.by_people)])
    counts = ((f"`{task}`", census.by_people[task], census.by_models[task]) for task in tasks)
    yield from _table(("Task", "Clips answered by people", "Model-labelled clips"), counts)
    yield "## Model versions\n"
    versions = ((*map(as_text, model), count) for model, count in sorted(census.models.items()))
    yield from _table(("Model", "Version", "Clips"), versions)
    yield f"## Licences\n\n{RIGHTS}\n"
    licences = ((_known(name), count) for name, count in census.licences.most_common())
    yield from _table(("Licence", "Clips"), licences)
    yield "## Sources and attribution\n"
    credits = (
        (
            _known(credit.title),
            _known(None if credit.uploader == credit.video_id else credit.uploader),
            _known(credit.licence),
            as_text(credit.source),
            credit.clips,
        )
        for credit in census.credits()
    )
    yield from _table(("Title", "Uploader", "Licence", "Source", "Clips"), credits)


def _settings(request: Request) -> Iterator[tuple[str, object]]:
    yield "Clips", request.selection.fate
    for name, value in request.selection.model_dump(exclude_defaults=True).items():
        if name != "fate":
            values = value if isinstance(value, tuple) else [value]
            yield f"`{name}`", ", ".join(as_text(str(each)) for each in values)
    yield "Most clips of one uploader", request.max_per_uploader or "no cap"
    yield "Near-duplicates", "left out" if request.no_duplicates else "included"


def _known(text: str | None) -> str:
    return as_text(text or "") or "unknown"


def _table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    for row in chain([heads, ["---"] * len(heads)], rows):
        yield f"| {' | '.join(map(str, row))} |"
    yield ""
