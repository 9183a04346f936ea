"""The crawler's tables, driven as its runners drive them."""

from contextlib import closing, contextmanager

from vlogmine_core.events_pb2 import Video, VideoScored, Yield
from vlogmine_core.settings import Settings
from vlogmine_crawler.budget.queue import Queue
from vlogmine_crawler.discovery.candidates import Candidates, Origin, Scope
from vlogmine_crawler.sources.source import Candidate
from vlogmine_crawler.state.outcomes import Outcome
from vlogmine_crawler.state.summary import summarise
from vlogmine_crawler.state.tables import State
from vlogmine_crawler.web.client import GuardedWeb

SITE = "https://videos.invalid/"


@contextmanager
def open_web(settings, database_file, named_hosts):
    with (
        closing(State(settings, database_file)) as state,
        closing(GuardedWeb(settings, state, named_hosts)) as web,
    ):
        yield web


class Crawl:
    def __init__(self, state, **rules):
        self.state = state
        self.settings = Settings(crawler={"explore_share": 0, "audit_share": 0, **rules})
        self.candidates = Candidates(state, self.settings)
        self.queue = Queue(state, self.settings)

    def list(self, name, score=0.5, uploader="", query="", site=SITE, asked="", **fields):
        candidate = Candidate(f"{site}{name}", "http", uploader, **fields)
        video = Video(url=candidate.url, uploader=uploader, licence=candidate.licence, query=query)
        self.candidates.add([(candidate, video)], Origin("site", query, asked=asked))
        if score is not ...:  # which leaves it at the gate
            self.candidates.record_score(VideoScored(video=video, score=score))

    def take(self):
        video = self.queue.take(Scope())
        return video and video.url.rpartition("/")[2]

    def mine(self, clips_of=lambda _: 0):
        """Takes all that is due, in turn; returns their names."""
        names = []
        while video := self.queue.take(Scope()):
            names.append(video.url.rpartition("/")[2])
            clips = clips_of(names[-1])
            sides = {"uploader": video.uploader, "query": video.query}
            parts = [
                Yield(dimension=d, name=n, videos=1, kept_clips=clips) for d, n in sides.items()
            ]
            self.queue.downloaded(video.url)
            self.queue.end(video.url, Outcome.MINED, "", clips, 10**8, parts)
        return names

    def summary(self):
        return summarise(self.state, self.settings)
