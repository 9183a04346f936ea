"""The review pages, and the calls that they make."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from vlogmine_catalog.review.announcing import Announcer
from vlogmine_catalog.review.answering import review_of
from vlogmine_catalog.review.flags import carried, other_copies
from vlogmine_catalog.review.forms import MAX_NAME, MAX_PEOPLE, Answer, Asking, TaskName, Undoing
from vlogmine_catalog.review.history import History
from vlogmine_catalog.review.items import caption_of, item_for
from vlogmine_catalog.review.progress import progress_of
from vlogmine_catalog.review.questions import QUESTIONS
from vlogmine_catalog.review.queue import SAMPLE_EVERY, Queue
from vlogmine_catalog.review.subjects import Subjects
from vlogmine_catalog.review.tallies import key_of
from vlogmine_catalog.web.site import Site
from vlogmine_core.answers.annotations import add_review, undo_review
from vlogmine_core.answers.tasks import tasks_of
from vlogmine_core.review_pb2 import Review
from vlogmine_core.storage import keys
from vlogmine_core.storage.ledger import manifest_of
from vlogmine_core.storage.store import Store

LISTED = 30


def router(site: Site) -> APIRouter:
    history, subjects = History(site.store, site.index), Subjects(site.catalog)
    queue, announcer = Queue(history, subjects), Announcer(site.settings.kafka)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        history.read_ahead()
        announcer.start(site.store)
        yield
        await run_in_threadpool(announcer.stop)
        await run_in_threadpool(history.close)

    routes = APIRouter(prefix="/review", lifespan=lifespan)

    def take_effect(*video_ids: str) -> dict[str, bool]:
        announcer.add()
        site.index.refresh(site.store, map(keys.manifest, video_ids))
        for video_id in video_ids:
            history.reread(video_id)
        return {"stored": True}

    @routes.get("")
    def page(request: Request, task: TaskName = "interaction") -> Response:
        return site.render(
            request,
            "review.html",
            task=task,
            questions=QUESTIONS,
            question=QUESTIONS[task],
            form=QUESTIONS[task].form(tasks_of(site.store)[task]),
            max_name=MAX_NAME,
            max_people=MAX_PEOPLE,
        )

    @routes.post("/queue")
    def next_items(asking: Asking) -> dict[str, Any]:
        if asking.clip_id:
            site.clip(asking.clip_id)
        picks = queue.next(asking)
        items = (item_for(asking.task, pick, site.catalog, site.store) for pick in picks.new)
        return {"items": [asdict(item) for item in items if item], "settled": picks.settled}

    @routes.post("/answers")
    def answer(given: Answer) -> dict[str, bool]:
        video_id = site.clip(given.clip_id)["video_id"]
        task, subject = key_of(given.task, given.clip_id)
        with history.so_far():
            tally = history.tally(task, subject)
        if manifest := manifest_of(video_id, site.store):
            review = review_of(given, tasks_of(site.store)[task], manifest, tally)
            copies = other_copies(video_id, site.index) if review.purpose == Review.FLAG else []
            if _add(site.store, review):
                for copy in filter(None, (manifest_of(each, site.store) for each in copies)):
                    _add(site.store, carried(review, manifest, copy))
                return take_effect(video_id, *copies)
        raise HTTPException(404, "The video has just been forgotten.")

    @routes.post("/undo")
    def undo(given: Undoing) -> dict[str, bool]:
        site.video(given.video_id)
        try:
            undo_review(site.store, given.video_id, given.id)
        except KeyError:
            raise HTTPException(404, "The store has no such answer.") from None
        copies = other_copies(given.video_id, site.index)
        for copy in copies:
            with suppress(KeyError):  # it was no flag, or that copy came later
                undo_review(site.store, copy, given.id)
        return take_effect(given.video_id, *copies)

    @routes.get("/progress.json")
    def figures() -> dict[str, Any]:
        found = progress_of(history, subjects, site.catalog)
        return {**vars(found), "known": len(found.known), "flags": len(found.flags)}

    @routes.get("/progress")
    def progress(request: Request, most: Annotated[int, Query(ge=1)] = LISTED) -> Response:
        found = progress_of(history, subjects, site.catalog)
        return site.render(
            request,
            "review_progress.html",
            task=None,
            questions=QUESTIONS,
            progress=found,
            known=_listed(site, found.known[:most]),
            flags=_listed(site, found.flags[:most]),
            most=most,
            sample_every=SAMPLE_EVERY,
        )

    return routes


def _add(store: Store, review: Review) -> bool:
    """False if its video has just been forgotten."""
    key = add_review(store, review)
    if not (is_there := store.exists(keys.manifest(review.video_id))):
        store.delete(key)  # which the erasure may have missed
    return is_there


def _listed(site: Site, reviews: Sequence[tuple[str, Review]]) -> list[dict[str, str]]:
    listed = []
    for video_id, review in reviews:
        said = review.annotation
        question = QUESTIONS[said.task]
        answer = f"{question.title}: {question.words_for(said.labels)}" if said.asked else ""
        if entry := site.catalog.video(video_id):
            listed.append(
                {
                    "id": review.id,
                    "video_id": video_id,
                    "page": f"/videos/{video_id}",
                    "caption": caption_of(entry, said.start_us, said.end_us),
                    "annotator": said.annotator,
                    "answer": answer,
                }
            )
    return listed
