"""Every video that a source has listed, from its first sight to the thumbnail gate."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sql

from vlogmine_core.events_pb2 import Video, VideoScored
from vlogmine_core.settings import Settings
from vlogmine_core.storage import keys
from vlogmine_crawler.budget import policy
from vlogmine_crawler.budget.tallies import tally_of
from vlogmine_crawler.discovery.screening import is_allowed_now, screen
from vlogmine_crawler.sources.answers import plain
from vlogmine_crawler.sources.source import Candidate, UnavailableError
from vlogmine_crawler.state.outcomes import MAY_PASS, DeclinedError, Outcome, Step
from vlogmine_crawler.state.tables import State, videos
from vlogmine_crawler.web.client import host_of

TYPED = "(typed)"  # the source of what `mine` and `submit` found in a playlist, channel or feed
LOOK_SECONDS = 120  # the lease on fetching a video's thumbnails
SCORE_SECONDS = 3600  # a score that has not come by then is asked for again
MOST_LOOKS = 3
LOOKUP_BATCH = 500
Row = dict[str, Any]


def key_of(url: str) -> str:
    return keys.digest(url)


@dataclass(frozen=True)
class Origin:
    source: str
    search: str = ""  # the query, if it was a search
    named: bool = False
    asked: str = ""  # the typed input


@dataclass(frozen=True)
class Scope:
    """Whose videos a runner works on: those of some typed inputs, of some sources, or all."""

    sources: Sequence[str] = ()
    asked: Sequence[str] = ()
    but_for: Sequence[str] = ()  # the sources that "all" leaves out

    @property
    def condition(self) -> sql.ColumnElement[bool]:
        if self.asked:
            return videos.c.asked.in_(self.asked)
        # As an expression, or SQLite takes the index on the source and sorts all its rows.
        source = videos.c.source.concat("")
        return source.in_(self.sources) if self.sources else source.not_in(self.but_for)


@dataclass(frozen=True)
class Look:
    video: Video
    thumbnails: list[str]
    is_last_try: bool


@dataclass(frozen=True)
class Standing:
    video: Video
    step: str
    outcome: str
    detail: str
    score: float | None
    kept_clips: int | None


class Candidates:
    def __init__(self, state: State, settings: Settings) -> None:
        self._state, self._settings = state, settings

    def add(self, found: Sequence[tuple[Candidate, Video]], origin: Origin) -> int:
        """Returns how many are new."""
        rows = [self._row(candidate, video, origin) for candidate, video in found]
        unique = list({row["key"]: row for row in reversed(rows)}.values())
        starts = range(0, len(unique), LOOKUP_BATCH)
        return sum(self._add(unique[start : start + LOOKUP_BATCH]) for start in starts)

    def count(self, scope: Scope, *steps: Step, leased_only: bool = False) -> int:
        counted = sql.select(sql.func.count()).where(videos.c.step.in_(steps), scope.condition)
        if leased_only:
            counted = counted.where(videos.c.due_at > time.time())
        with self._state.reading() as db:
            return db.scalar(counted) or 0

    def sources(self) -> set[str]:
        with self._state.reading() as db:
            return set(db.scalars(sql.select(videos.c.source).distinct()))

    def standing(self, scope: Scope) -> list[Standing]:
        return self._standing(scope.condition)

    def standing_of(self, url: str) -> Standing:
        return self._standing(videos.c.key == key_of(url))[0]

    def has_looks(self, scope: Scope, within_seconds: float = 0) -> bool:
        with self._state.reading() as db:
            return bool(db.execute(_unscored(scope, time.time() + within_seconds).limit(1)).all())

    def take_looks(self, scope: Scope, most: int) -> list[Look]:
        if not self.has_looks(scope):  # an idle crawler does not queue for the lock
            return []
        now = time.time()
        with self._state.writing() as db:
            at_random = videos.c.key.concat("")  # or one source's videos would always come first
            rows = db.execute(_unscored(scope, now).order_by(at_random).limit(most)).all()
            taken = videos.update().where(videos.c.key.in_([row.key for row in rows]))
            db.execute(taken.values(due_at=now + LOOK_SECONDS, attempts=videos.c.attempts + 1))
        return [
            Look(
                Video.FromString(row.video),
                # Past its last try it goes on without: they may be what kills the process.
                json.loads(row.thumbnails) if row.attempts < MOST_LOOKS else [],
                row.attempts + 1 >= MOST_LOOKS,
            )
            for row in rows
        ]

    def look_again(self, url: str, at: float) -> None:
        self._move(url, Step.LOOK, at)

    def await_score(self, url: str) -> None:
        self._move(url, Step.SCORE, time.time() + SCORE_SECONDS)

    def record_score(self, event: VideoScored) -> bool:
        """The gate. Returns whether the video is to be downloaded; a repeat changes nothing."""
        key = key_of(event.video.url)
        score = event.score if event.HasField("score") else None
        with self._state.writing() as db:
            row = db.execute(sql.select(videos).filter_by(key=key)).first()
            if row is None:  # another program put it on the topic
                fields = _identity(event.video, Origin(TYPED, asked=TYPED))
                db.execute(videos.insert().values(fields | self._gate(db, fields, score)))
            elif row.step in (Step.LOOK, Step.SCORE):
                verdict = self._gate(db, row._asdict(), score)
                db.execute(videos.update().filter_by(key=key).values(verdict))
            outcome = db.scalar(sql.select(videos.c.outcome).filter_by(key=key))
        return bool(outcome != Outcome.REJECTED)

    def reconsider(self) -> None:
        """Lets in what a lowered threshold or a wider filter of licences passes."""
        passing = videos.c.score >= self._settings.crawler.min_thumbnail_score
        with self._state.writing() as db:
            rejects = sql.select(videos).filter_by(outcome=Outcome.REJECTED).where(passing)
            for row in db.execute(rejects).all():
                verdict = self._gate(db, row._asdict(), row.score)
                db.execute(videos.update().filter_by(key=row.key).values(verdict))
            self._readmit(db)

    def _readmit(self, db: sql.Connection) -> None:
        refused = videos.c.outcome == Outcome.WRONG_LICENCE
        refusals = db.scalars(sql.select(videos.c.detail).where(refused).distinct())
        allowed = [words for words in refusals if is_allowed_now(words, self._settings)]
        is_past_gate = videos.c.named | videos.c.explored.is_not(None)
        again = videos.update().where(refused, videos.c.detail.in_(allowed))
        again = again.values(detail="", due_at=0, attempts=0)
        db.execute(again.where(is_past_gate).values(step=Step.DOWNLOAD, outcome=Outcome.QUEUED))
        db.execute(again.values(step=Step.LOOK, outcome=Outcome.FOUND))

    def _standing(self, condition: sql.ColumnElement[bool]) -> list[Standing]:
        fields = ("video", "step", "outcome", "detail", "score", "kept_clips")
        with self._state.reading() as db:
            rows = db.execute(sql.select(*videos.c[fields]).where(condition))
            return [Standing(Video.FromString(video), *rest) for video, *rest in rows]

    def _gate(self, db: sql.Connection, row: Row, score: float | None) -> Row:
        rules = self._settings.crawler
        passed = None if score is None else score >= rules.min_thumbnail_score
        verdict = {"score": score, "passed": passed, "due_at": 0, "attempts": 0}
        if passed is False and not policy.is_audited(row["key"], rules):
            return verdict | {"step": Step.ENDED, "outcome": Outcome.REJECTED}
        priority = policy.merit(score) + (policy.AUDITED_LAST if passed is False else 0)
        priority += policy.NAMED_FIRST if row["asked"] else 0
        priority += sum(tally_of(db, side, row[side]).bonus for side in ("uploader", "query"))
        return verdict | {"step": Step.DOWNLOAD, "outcome": Outcome.QUEUED, "priority": priority}

    def _move(self, url: str, step: Step, due_at: float) -> None:
        unscored = videos.c.step.in_([Step.LOOK, Step.SCORE])
        moved = videos.update().filter_by(key=key_of(url)).where(unscored)
        with self._state.writing() as db:
            db.execute(moved.values(step=step, due_at=due_at))

    def _row(self, candidate: Candidate, video: Video, origin: Origin) -> Row:
        row = _identity(video, origin) | {
            "follow": "" if origin.asked else plain(candidate.follow),
            "entry": candidate.entry or None,
            "thumbnails": json.dumps(list(candidate.thumbnails[:4])),
            "step": Step.DOWNLOAD if origin.named else Step.LOOK,
            "outcome": Outcome.QUEUED if origin.named else Outcome.FOUND,
            "priority": policy.NAMED_FIRST if origin.named else 0,
            "detail": "",
        }
        try:
            screen(candidate, video, self._settings)
        except (DeclinedError, UnavailableError) as error:
            row |= {"step": Step.ENDED, "outcome": error.outcome, "detail": error.detail}
        return row

    def _add(self, rows: list[Row]) -> int:
        with self._state.writing() as db:
            seen = sql.select(videos).where(videos.c.key.in_([row["key"] for row in rows]))
            known = {old.key: old._asdict() for old in db.execute(seen)}
            # Seen under another URL. If that one had expired, this one gets its chance.
            twins = videos.c.entry.in_([row["entry"] for row in rows if row["entry"]])
            had = sql.select(videos.c.entry).where(twins, videos.c.outcome.not_in(MAY_PASS))
            taken = set(db.scalars(had))
            if new := [r for r in rows if r["key"] not in known and r["entry"] not in taken]:
                db.execute(videos.insert(), new)
            for row in rows:
                if row["key"] in known and (changes := _changes(known[row["key"]], row)):
                    db.execute(videos.update().filter_by(key=row["key"]).values(changes))
        return len(new)


def _unscored(scope: Scope, due_by: float) -> sql.Select[Any]:
    steps = videos.c.step.in_([Step.LOOK, Step.SCORE])
    return sql.select(*videos.c).where(steps, videos.c.due_at <= due_by, scope.condition)


def _identity(video: Video, origin: Origin) -> Row:
    return {
        "key": key_of(video.url),
        "video": video.SerializeToString(),
        "source": origin.source,
        "query": plain(origin.search),
        "uploader": plain(video.uploader),
        "host": plain(host_of(video.url)),
        "named": origin.named,
        "asked": origin.asked,
    }


def _changes(old: Row, new: Row) -> Row:
    """What a second sight of a video changes."""
    is_open = new["step"] != Step.ENDED
    was_picked = old["explored"] is not None
    # A listing's word can be taken back: a stream ends, or the filter of licences is widened.
    if old["step"] == Step.ENDED and old["outcome"] != Outcome.REJECTED and not was_picked:
        return new if is_open else {"asked": new["asked"]} if new["asked"] else {}
    if new["named"] and is_open and not was_picked and not old["named"]:
        return new | {"due_at": 0, "attempts": 0, "passed": None}
    if not new["asked"]:
        return {}
    if old["step"] in (Step.MINE, Step.ENDED) or old["outcome"] == Outcome.DOWNLOADING:
        return {"asked": new["asked"]}
    first = 0 if old["asked"] else policy.NAMED_FIRST
    taken_over = {name: new[name] for name in ("video", "source", "asked", "follow")}
    return taken_over | {"due_at": 0, "priority": old["priority"] + first}
