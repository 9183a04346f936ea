"""Kept clips per download on a simulated corpus: `python -m benchmarks.budget`.

The listings, the gate's rule, the queue and the policy are the crawler's own. The videos and their
thumbnail scores are drawn at random, as `Corpus` says, so the figures hold for those assumptions.
"""

import statistics
from collections import Counter, defaultdict, deque
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist
from typing import Annotated

import numpy as np
import typer

from vlogmine_core.events_pb2 import Video, VideoScored, Yield
from vlogmine_core.settings import Settings
from vlogmine_core.settings.sources import SourceSettings
from vlogmine_core.storage.store import FolderStore
from vlogmine_crawler.budget.queue import Queue
from vlogmine_crawler.discovery.candidates import Candidates, Scope
from vlogmine_crawler.discovery.reading import Discovery
from vlogmine_crawler.sources.source import Candidate, Page, Source
from vlogmine_crawler.state.outcomes import Outcome
from vlogmine_crawler.state.tables import State
from vlogmine_crawler.web.client import GuardedWeb

PURITY = 0.23  # the paper's share of search results that are of use
QUERIES, PAGE_SIZE, VIDEOS_PER_UPLOADER = 823, 50, 10
CLIPS_PER_USEFUL_VIDEO = 4
LIKENESS = 0.33  # the correlation between two videos of one uploader being of use
QUERY_PULL = 0.3  # how far, in standard deviations, useful videos lean to the better queries
RECALL = 0.95
YIELD_DELAY = 16  # downloads until a video's yield is known: the default crawler.max_backlog
SITE = "https://simulated.invalid/"


class Corpus:
    def __init__(self, size: int, rejects: float, threshold: float, seed: int) -> None:
        """`rejects` is the share of useless videos that score below the threshold."""
        rng = np.random.default_rng(seed)
        sizes = rng.lognormal(0, 1, size // VIDEOS_PER_UPLOADER)
        self.uploader = rng.choice(len(sizes), size, p=sizes / sizes.sum())
        weight = 1 / LIKENESS - 1
        bent = rng.beta(PURITY * weight, (1 - PURITY) * weight, len(sizes))
        useful = rng.random(size) < bent[self.uploader]
        self.clips = useful * rng.geometric(1 / CLIPS_PER_USEFUL_VIDEO, size)
        ranks = np.argsort(np.argsort(QUERY_PULL * useful + rng.normal(size=size)))
        query = rng.permutation(QUERIES)[ranks * QUERIES // size]
        quantile = NormalDist().inv_cdf
        lead = np.where(useful, quantile(RECALL), -quantile(rejects)) + rng.normal(size=size)
        self.scores = 1 / (1 + (1 - threshold) / threshold * np.exp(-lead))
        self.lists: dict[str, list[int]] = defaultdict(list)
        for number in range(size):
            self.lists[f"query {query[number]}"].append(number)
            self.lists[f"uploader {self.uploader[number]}"].append(number)


class SimulatedSite(Source):
    searches = True
    corpus: Corpus
    listed = 0

    def page(self, query: str, cursor: str) -> Page:
        start, whole = int(cursor or 0), self.corpus.lists[query]
        numbers = whole[start : start + PAGE_SIZE]
        self.listed += len(numbers)
        uploaders = (f"uploader {self.corpus.uploader[number]}" for number in numbers)
        found = [
            Candidate(f"{SITE}{number}", "http", uploader, follow=uploader)
            for number, uploader in zip(numbers, uploaders, strict=True)
        ]
        return Page(found, str(start + PAGE_SIZE) if start + PAGE_SIZE < len(whole) else None)


@dataclass(frozen=True)
class Result:
    gain: float  # over taking results in order, which gives the corpus's mean
    top_share: float  # of downloads, for the most downloaded uploader


def simulate(corpus: Corpus, downloads: int, listed: int, gate: bool, learn: bool) -> Result:
    """`listed` is the number of results read for each download."""
    settings = Settings.model_validate({"catalog": {"database_url": "sqlite://"}})
    own = SourceSettings(kind="peertube", queries=tuple(f"query {n}" for n in range(QUERIES)))
    nowhere, scope = Path("/nonexistent"), Scope()
    with closing(State(settings, nowhere)) as state:
        site = SimulatedSite(own, settings, GuardedWeb(settings, state, []))
        site.corpus = corpus
        discovery = Discovery("site", site, state, FolderStore(nowhere))
        candidates, queue = Candidates(state, settings), Queue(state, settings)
        taken: list[int] = []
        in_pipeline: deque[Video] = deque()
        while len(taken) < downloads:
            if site.listed > listed * len(taken) and (video := queue.take(scope)):
                taken.append(_number(video))
                queue.downloaded(video.url)
                in_pipeline.append(video)
            elif discovery.read_next() is None:
                raise typer.BadParameter("the corpus is too small for so many downloads")
            for look in candidates.take_looks(scope, PAGE_SIZE):
                score = corpus.scores[_number(look.video)] if gate else None
                candidates.record_score(VideoScored(video=look.video, score=score))
            if len(in_pipeline) > YIELD_DELAY:
                _finish(in_pipeline.popleft(), corpus, queue, learn)
    most = Counter(corpus.uploader[taken]).most_common(1)[0][1]
    return Result(corpus.clips[taken].mean() / corpus.clips.mean(), most / downloads)


def _number(video: Video) -> int:
    return int(video.url.removeprefix(SITE))


def _finish(video: Video, corpus: Corpus, queue: Queue, learn: bool) -> None:
    clips = int(corpus.clips[_number(video)])
    names = {"uploader": video.uploader, "query": video.query} if learn else {}
    parts = [Yield(dimension=d, name=name, videos=1, kept_clips=clips) for d, name in names.items()]
    queue.end(video.url, Outcome.MINED, kept_clips=clips, yields=parts)


def main(
    size: Annotated[int, typer.Option(help="Videos in the corpus.")] = 216_000,
    downloads: Annotated[int, typer.Option(help="The budget of one run.")] = 1000,
    listed: Annotated[int, typer.Option(help="Results read for each download.")] = 5,
    rejects: Annotated[float, typer.Option(help="The share of useless videos gated out.")] = 0.7,
    seeds: int = 3,
) -> None:
    """Simulated kept clips per download, as a multiple of taking results in order."""
    threshold = Settings.model_construct().crawler.min_thumbnail_score
    corpora = [Corpus(size, rejects, threshold, seed) for seed in range(seeds)]
    purity = statistics.mean(float((corpus.clips > 0).mean()) for corpus in corpora)
    print(f"Simulated: purity {purity:.1%}; the gate keeps {RECALL:.0%} and rejects {rejects:.0%}")
    print(f"{'':<22}{'gain':>6}{'least':>7}{'most':>7}  top uploader")
    for name, gate, learn in (
        ("neither", False, False),
        ("yield policy alone", False, True),
        ("gate alone", True, False),
        ("gate and yield policy", True, True),
    ):
        results = [simulate(corpus, downloads, listed, gate, learn) for corpus in corpora]
        gains, top = [result.gain for result in results], max(r.top_share for r in results)
        figures = f"{statistics.mean(gains):>6.2f}{min(gains):>7.2f}{max(gains):>7.2f}"
        print(f"{name:<22}{figures}  {top:.1%}", flush=True)


if __name__ == "__main__":
    typer.run(main)
