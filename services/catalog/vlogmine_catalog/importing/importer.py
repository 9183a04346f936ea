"""Imports one file: reads it, matches its labels, finds its videos, and stores the answers."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import NamedTuple

from vlogmine_catalog.importing.answers import Answer, LeftOut, Span, Surroundings, Unplaced
from vlogmine_catalog.importing.finding import Finder, Subject
from vlogmine_catalog.importing.formats import FORMATS, format_of
from vlogmine_catalog.importing.labels import LabelMatcher, Vote
from vlogmine_catalog.importing.placing import Placer, Ranges
from vlogmine_core.answers.annotations import add_annotations, batches_of, unseen
from vlogmine_core.errors import InputError
from vlogmine_core.events_pb2 import Video
from vlogmine_core.identity import printable, uploader_of
from vlogmine_core.learning_pb2 import Annotation, Annotations
from vlogmine_core.storage.erasures import ErasedError, sieve, unless_erased
from vlogmine_core.storage.store import Store

NOBODY = "unnamed"
FORGOTTEN = "about a video or an uploader that was forgotten"
ONE_ROW = "this frame has other boxes elsewhere in the file; put all in one row, with | between"
OTHER_UPLOADER = "uploaders of videos that have another already, and keep its split"


@dataclass
class Imported:
    file: str
    format: str | None = None
    added: int = 0
    added_by_task: dict[str, int] = field(default_factory=dict)
    already_there: int = 0
    videos: int = 0
    left_out: dict[str, int] = field(default_factory=dict)
    not_placed: list[Unplaced] = field(default_factory=list)

    def leave_out(self, reason: str, count: int = 1) -> None:
        if count:
            self.left_out[reason] = self.left_out.get(reason, 0) + count


class _Found(NamedTuple):
    answer: Answer
    span: Span
    votes: Sequence[Vote]


class _Form(NamedTuple):
    """One row's answer to one question, which may be spread over several fields."""

    where: str
    range_us: tuple[int, int]
    annotator: str
    by_model: bool
    task: str


@dataclass(frozen=True)
class Importer:
    store: Store
    matcher: LabelMatcher
    placer: Placer
    finder_for: Callable[[Path], Finder]  # is given the folder of the annotations
    format: str | None = None
    annotator: str | None = None
    uploader: str | None = None
    by_model: bool = False

    def run(self, path: Path) -> Imported:
        report = Imported(printable(path))
        path = path.resolve()
        finder = self.finder_for(path if path.is_dir() else path.parent)
        try:
            report.format = self.format or format_of(path)
            surroundings = Surroundings(finder.names, self.placer.frame_rate)
            findings = list(FORMATS[report.format].read(path, surroundings))
            if not findings:
                raise InputError("it holds no answers")
        except InputError as error:
            report.not_placed.append(Unplaced("the file", str(error)))
            return report
        for finding in findings:
            if isinstance(finding, Unplaced):
                report.not_placed.append(finding)
            elif isinstance(finding, LeftOut):
                report.leave_out(finding.reason)
        found = self._find([f for f in findings if isinstance(f, Answer)], finder, report)
        self.placer.place(
            {subject: dict.fromkeys(row.span for row in rows) for subject, rows in found.items()},
            lambda subject, ranges: self._store(subject, found[subject], ranges, path, report),
        )
        # In the file's order, whichever video was decoded first.
        rank = {f.where: at for at, f in enumerate(findings) if not isinstance(f, LeftOut)}
        report.not_placed = sorted(dict.fromkeys(report.not_placed), key=lambda u: rank[u.where])
        report.added_by_task = dict(sorted(report.added_by_task.items()))
        return report

    def _find(
        self, answers: Sequence[Answer], finder: Finder, report: Imported
    ) -> dict[Subject, list[_Found]]:
        matches = self.matcher.match([answer.choice for answer in answers])
        finder.expect(place for answer in answers for place in answer.places)
        found, is_forgotten = defaultdict(list), sieve(self.store)
        for answer in answers:
            match = matches[answer.choice]
            report.not_placed += [Unplaced(answer.where, fault) for fault in match.faults]
            if not match.votes:
                is_ignored = not (match.faults or answer.choice.incidental)
                report.leave_out("with no label that is wanted", is_ignored)
                continue
            try:
                if is_forgotten(Video(uploader=answer.uploader or self.uploader)):
                    raise ErasedError
                subject, span = finder.find(answer.places, is_forgotten)
                found[subject].append(_Found(answer, span, match.votes))
            except ErasedError:
                report.leave_out(FORGOTTEN)
            except InputError as error:
                report.not_placed.append(Unplaced(answer.where, str(error)))
        return found

    def _store(
        self, subject: Subject, rows: Sequence[_Found], ranges: Ranges, path: Path, report: Imported
    ) -> None:
        last = self._annotations(rows, ranges, report)
        origin = printable(path.name)
        earlier = batches_of(self.store, subject.id)
        fresh = unseen(earlier, origin, last)
        named = [row.answer.uploader for row in rows if row.answer.uploader]
        named = named or ([self.uploader] if self.uploader else [])
        uploader = _uploader(subject, earlier, named, rows)
        report.leave_out(OTHER_UPLOADER, bool(last and set(named) - {uploader}))
        try:
            with unless_erased(subject.video, self.store):
                added = add_annotations(self.store, subject.id, uploader, origin, last)
        except ErasedError:
            report.leave_out(FORGOTTEN, len(rows))
            return
        report.added += added
        report.already_there += len(last) - len(fresh)
        report.videos += bool(last)
        for annotation in fresh:
            report.added_by_task[annotation.task] = report.added_by_task.get(annotation.task, 0) + 1

    def _annotations(
        self, rows: Sequence[_Found], ranges: Ranges, report: Imported
    ) -> list[Annotation]:
        forms: dict[_Form, list[Vote]] = defaultdict(list)
        for answer, span, votes in rows:
            range_us = ranges[span]
            if isinstance(range_us, InputError):
                report.not_placed.append(Unplaced(answer.where, str(range_us)))
                continue
            annotator = answer.annotator or self.annotator or NOBODY
            by_model = answer.by_model or self.by_model
            for vote in votes:
                forms[_Form(answer.where, range_us, annotator, by_model, vote.task)].append(vote)
        last: dict[object, Annotation] = {}
        scattered = _scattered(forms)
        for form, fields in forms.items():
            try:
                vote = reduce(Vote.joined, fields)
                if form.task == "hands" and form.range_us[0] != form.range_us[1]:
                    raise InputError("boxes belong to one frame; give its time as the start alone")
                if form._replace(where="") in scattered:
                    raise InputError(ONE_ROW)
            except InputError as error:
                report.not_placed.append(Unplaced(form.where, str(error)))
                continue
            question = form._replace(where=""), vote.asked
            replaced = last.pop(question, None) is not None
            report.leave_out("answered again by the same annotator further on", replaced)
            last[question] = Annotation(
                start_us=form.range_us[0],
                end_us=form.range_us[1],
                annotator=form.annotator,
                task=form.task,
                labels=sorted(vote.labels),
                asked=sorted(vote.asked),
                by_model=form.by_model,
                boxes=vote.boxes,
            )
        return list(last.values())


def _scattered(forms: Mapping[_Form, Sequence[Vote]]) -> set[_Form]:
    """Frames with several answers of one box: a row for each hand, or else a correction."""
    lone = defaultdict(set)
    for form, (vote, *_) in forms.items():
        if len(vote.boxes) == 1:
            lone[form._replace(where="")].add(vote.boxes[0].SerializeToString())
    return {form for form, boxes in lone.items() if len(boxes) > 1}


def _uploader(
    subject: Subject, earlier: Sequence[Annotations], named: Sequence[str], rows: Sequence[_Found]
) -> str:
    """The first that a video was given, since its split must never move."""
    if subject.manifest:
        return uploader_of(subject.manifest)
    known = (
        *(batch.uploader for batch in earlier),
        *named,
        subject.video.uploader if subject.video.uploader != subject.id else None,
        *(row.answer.original for row in rows),
    )
    return next(filter(None, known), subject.id)
