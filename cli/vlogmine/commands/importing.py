"""`import`."""

import os
from collections import defaultdict
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vlogmine import DEFAULT_WORKSPACE
from vlogmine.commands.options import SOME_INPUT_FAILED, AsJson, WorkerCount, WorkspaceDir, flags
from vlogmine.terminal import note, print_json, say
from vlogmine_core.errors import InputError, SetupError

if TYPE_CHECKING:
    from vlogmine_catalog.importing.importer import Imported
    from vlogmine_core.events_pb2 import Video
    from vlogmine_core.storage.store import Store

MOST_CAUSES, MOST_ROWS = 200, 30


def import_(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Annotation files, or a release's folder."),
    ],
    workspace: WorkspaceDir = DEFAULT_WORKSPACE,
    media: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR", exists=True, file_okay=False, help="Holds the videos or frames."
        ),
    ] = None,
    format_name: Annotated[
        str | None, typer.Option("--format", help="Only if it is not recognised.")
    ] = None,
    annotator: Annotated[str | None, typer.Option(help="For answers that name none.")] = None,
    task: Annotated[str | None, typer.Option(help="For answers that name none.")] = None,
    uploader: Annotated[
        str | None, typer.Option(help="Who made the videos; decides their split.")
    ] = None,
    renames: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="THEIRS=OURS", help="Rename a label or a question."),
    ] = None,
    frame_rate: Annotated[
        float | None,
        typer.Option(
            min=0.001, max=1000, help="Of folders of frames, or Label Studio's frameRate."
        ),
    ] = None,
    by_model: Annotated[
        bool, typer.Option("--by-model", help="A model gave the answers, not people.")
    ] = False,
    workers: WorkerCount = None,
    as_json: AsJson = False,
) -> None:
    """Add annotations from files of other tools and data sets."""
    from vlogmine.learning.announcing import tell_services
    from vlogmine.learning.relabelling import label_wanted
    from vlogmine.workers.machine import share_cores
    from vlogmine.workspace.locating import settings_of
    from vlogmine.workspace.opening import opened
    from vlogmine_catalog.importing.finding import MEDIA_SUFFIXES, Finder
    from vlogmine_catalog.importing.formats import FORMATS
    from vlogmine_catalog.importing.importer import Importer
    from vlogmine_catalog.importing.labels import LabelMatcher
    from vlogmine_catalog.importing.placing import Placer
    from vlogmine_core.answers.tasks import tasks_of
    from vlogmine_core.cores import cores
    from vlogmine_core.learning_pb2 import AnnotationsAdded
    from vlogmine_core.storage.workspace import Workspace
    from vlogmine_core.workers import Workers
    from vlogmine_crawler.intake.folders import list_files

    if format_name and format_name not in FORMATS:
        raise SetupError(f"--format is one of {', '.join(FORMATS)}")
    names = dict(map(_rename, renames or ()))
    # A release's folder may hold its videos too.
    roots = [root.resolve() for root in (*(media or ()), *filter(os.path.isdir, files))]
    listed = {root: list_files([root], MEDIA_SUFFIXES).files for root in roots}
    home = Workspace(workspace)
    with (
        opened(home, settings_of(home, flags(workers))) as place,
        Workers(share_cores(place.settings, cores())[0]) as pool,
    ):
        identify = cache(partial(_identify, place.store))
        importer = Importer(
            place.store,
            LabelMatcher(tasks_of(place.store), task, names),
            Placer(place.store, pool, place.settings.limits, frame_rate),
            partial(Finder, place.inventory(), media=listed, identify=identify),
            format_name,
            annotator,
            uploader,
            by_model,
        )
        reports = [importer.run(path) for path in files]
        added = sum(report.added for report in reports)
        if added:
            told = "The answers are stored, but the trainer was not told, so run `train`."
            tell_services(place, [AnnotationsAdded(count=added)], told)
            for failure in label_wanted(place, cache(note)).failures:
                note(f"{failure.source}: its dropped clips were not labelled: {failure.cause}")
        place.publish()
    if as_json:
        print_json({"added": added, "files": [asdict(report) for report in reports]})
    else:
        for report in reports:
            _show(report)
    raise typer.Exit(SOME_INPUT_FAILED if any(report.not_placed for report in reports) else 0)


def _rename(pair: str) -> tuple[str, str]:
    theirs, sign, ours = pair.rpartition("=")
    if not (sign and theirs.strip()):
        raise SetupError(f"--map takes THEIRS=OURS, not {pair!r}")
    return theirs.strip(), ours.strip()


def _identify(store: "Store", path: Path) -> "Video":
    """As `mine` would, but the file does not become one of the workspace's sources."""
    from vlogmine_core.events_pb2 import Video
    from vlogmine_core.identity import printable
    from vlogmine_crawler.intake.admission import known_source
    from vlogmine_crawler.intake.local_files import identify

    known = known_source(path.as_uri(), store)
    source = identify(Video(url=path.as_uri()), known.video.id if known else "")
    if source.failure:
        raise InputError(f"{printable(path)}: {source.failure}")
    return source.video


def _show(report: "Imported") -> None:

    say(f"{report.file} ({report.format})" if report.format else report.file, "bold")
    say(f"{'Added':<18}{report.added:>7}", "bold green")
    for task, count in report.added_by_task.items():
        say(f"  {task:<16}{count:>7}")
    if report.already_there:
        say(f"{'Already there':<18}{report.already_there:>7}")
    for reason, count in report.left_out.items():
        say(f"{'Left out':<18}{count:>7}  {reason}")
    rows: dict[str, list[str]] = defaultdict(list)
    for unplaced in report.not_placed:
        rows[unplaced.cause].append(unplaced.where)
    if rows:
        say(f"{'Not placed':<18}{len(report.not_placed):>7}", "red")
    for cause, wheres in list(rows.items())[:MOST_CAUSES]:
        more = f" and {len(wheres) - MOST_ROWS} more" if wheres[MOST_ROWS:] else ""
        say(f"  {', '.join(wheres[:MOST_ROWS])}{more}: {cause}")
    if len(rows) > MOST_CAUSES or any(wheres[MOST_ROWS:] for wheres in rows.values()):
        say("  `--json` lists them all")
