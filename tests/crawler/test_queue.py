import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.budget import Corpus, simulate
from tests.crawler.crawls import SITE, Crawl
from vlogmine_core.errors import InputError, PassingError
from vlogmine_core.events_pb2 import Yield
from vlogmine_core.settings.crawler import CrawlerSettings
from vlogmine_crawler.budget import policy, tallies
from vlogmine_crawler.budget.queue import LEASE_SECONDS, RETRY_SECONDS
from vlogmine_crawler.discovery.screening import check_licence
from vlogmine_crawler.sources.source import UnavailableError, WaitError


@pytest.fixture
def skip(monkeypatch):
    """Moves the clock on."""
    real, ahead = time.time, []
    monkeypatch.setattr(time, "time", lambda: real() + sum(ahead))
    return ahead.append


def test_the_best_go_first_and_nothing_twice(state):
    crawl = Crawl(state)
    for name, score in (("fair", 0.4), ("best", 0.9), ("unseen", None), ("poor", 0.1)):
        crawl.list(name, score)
    assert crawl.mine() == ["best", "unseen", "fair"]
    crawl.list("best", 0.9)
    assert crawl.mine() == []
    assert crawl.summary().outcomes == {"mined": 3, "rejected": 1}
    lenient = Crawl(state, min_thumbnail_score=0)
    lenient.candidates.reconsider()
    assert lenient.mine() == ["poor"]


def test_copies_never_take_the_same_video(state):
    for number in range(20):
        Crawl(state).list(number)
    with ThreadPoolExecutor(4) as threads:
        taken = list(threads.map(lambda _: Crawl(state).take(), range(24)))
    assert sorted(map(int, filter(None, taken))) == list(range(20))


def test_a_killed_crawler_s_video_is_taken_over_but_not_for_ever(state, skip):
    Crawl(state).list("a")
    for _ in range(len(RETRY_SECONDS) + 1):
        assert (Crawl(state).take(), Crawl(state).take()) == ("a", None)
        skip(LEASE_SECONDS + 1)
    assert Crawl(state).take() is None
    assert Crawl(state).summary().outcomes == {"failed": 1}


def test_a_lease_is_renewed_and_given_back(state, monkeypatch):
    monkeypatch.setattr("vlogmine_crawler.budget.queue.LEASE_SECONDS", 1)
    crawl = Crawl(state)
    crawl.list("a")
    with crawl.queue.keeping_leases():
        assert crawl.take() == "a"
        time.sleep(1.2)
        assert Crawl(state).take() is None
    assert Crawl(state).take() == "a"


@pytest.mark.parametrize(
    ("error", "first", "last", "tries"),
    [
        (UnavailableError("private"), "private", "private", 1),
        (UnavailableError("live"), "live", "live", 5),
        (InputError("a web page"), "failed", "failed", 1),
        (PassingError("503"), "retrying", "failed", 5),
    ],
)
def test_each_fault_has_its_outcome(state, skip, error, first, last, tries):
    crawl, outcomes = Crawl(state), []
    crawl.list("a")
    while crawl.take():
        outcomes.append(crawl.queue.not_downloaded(f"{SITE}a", error)[0])
        assert crawl.take() is None
        skip(24 * 3600)
    assert (outcomes[0], outcomes[-1], len(outcomes)) == (first, last, tries)


def test_a_rate_limit_holds_its_host_alone_and_uses_up_no_try(state, skip):
    crawl = Crawl(state)
    crawl.list("a", 0.9)
    for _ in range(9):
        skip(2600)
        assert crawl.take() == "a"
        crawl.queue.not_downloaded(f"{SITE}a", WaitError("rate_limited", time.time() + 100))
    crawl.list("b", 0.8)
    crawl.list("c", 0.4, site="https://other.invalid/")
    assert crawl.mine() == ["c"]
    assert crawl.summary().outcomes == {"queued": 1, "rate_limited": 1, "mined": 1}
    assert list(crawl.summary().held_hosts) == ["videos.invalid"]


def test_a_video_that_always_draws_a_rate_limit_lets_its_host_s_others_by(state, skip):
    crawl = Crawl(state)
    crawl.list("a", 0.9)
    crawl.list("b", 0.8)
    for _ in range(2):
        assert crawl.take() == "a"
        crawl.queue.not_downloaded(f"{SITE}a", WaitError("rate_limited", time.time() + 100))
        skip(101)
    assert crawl.mine() == ["b"]


def test_an_outage_does_not_use_up_the_queue(state, skip):
    crawl = Crawl(state)
    crawl.list("a")
    crawl.list("b")
    crawl.queue.not_downloaded(SITE + crawl.take(), PassingError("Network is unreachable"))
    assert crawl.take() is None
    skip(301)
    assert len(crawl.mine()) == 2


def test_a_link_that_is_signed_anew_comes_again_only_if_it_had_expired(state):
    crawl = Crawl(state)
    for name in ("a?1", "a?2"):
        crawl.list(name, entry="a", score=...)
    assert crawl.summary().outcomes == {"found": 1}
    crawl.list("a?1")
    assert crawl.take() == "a?1"
    crawl.queue.not_downloaded(f"{SITE}a?1", UnavailableError("blocked"))
    crawl.list("a?3", entry="a")
    assert crawl.mine() == ["a?3"]


def test_a_wider_filter_lets_in_what_a_page_or_a_listing_ruled_out(state):
    crawl = Crawl(state, licences=["CC-BY"])
    crawl.list("page", licence="CC-BY")
    with pytest.raises(InputError) as refusal:
        check_licence("CC0-1.0", crawl.settings)
    crawl.queue.not_downloaded(SITE + crawl.take(), refusal.value)
    crawl.list("listing")
    crawl.list("closed", licence="CC-BY-NC")
    Crawl(state, licences=["CC0", "unknown"]).candidates.reconsider()
    assert crawl.summary().outcomes == {"queued": 1, "found": 1, "wrong_licence": 1}
    assert crawl.mine() == ["page"]


def test_a_listing_s_word_holds_until_it_is_taken_back(state):
    crawl = Crawl(state, licences=["CC-BY"])
    crawl.list("stream", licence="CC-BY-4.0", unavailable="live")
    crawl.list("closed", licence="CC-BY-NC-4.0")
    crawl.list("long", licence="CC-BY-4.0", duration_seconds=7 * 3600)
    assert crawl.summary().outcomes == {"live": 1, "wrong_licence": 1, "too_long": 1}
    crawl.list("stream", licence="CC-BY-4.0")
    Crawl(state).list("closed", licence="CC-BY-NC-4.0")
    assert sorted(crawl.mine()) == ["closed", "stream"]


@pytest.mark.parametrize("side", ["uploader", "query"])
def test_what_pays_moves_up(state, side):
    crawl = Crawl(state)
    for name, score in (("bad1", 0.9), ("good1", 0.8), ("bad2", 0.61), ("good2", 0.6)):
        crawl.list(name, score, **{side: name[:-1]})
    order = crawl.mine(lambda name: 5 * name.startswith("good"))
    assert order == ["bad1", "good1", "good2", "bad2"]


def test_a_replayed_total_counts_once(state):
    with state.writing() as db:
        tallies.add_parts(db, [Yield(dimension="uploader", name="ada", videos=1, kept_clips=2)])
        for videos in (1, 2, 1, 2, 2):
            total = Yield(dimension="uploader", name="ada", videos=videos, kept_clips=3 * videos)
            tallies.hear_total(db, total)
        assert tallies.tally_of(db, "uploader", "ada")[1:3] == (3, 8)


def test_one_uploader_s_share_is_capped_unless_there_are_few(state):
    crawl = Crawl(state)
    for number in range(8):
        crawl.list(f"ada-{number}", 0.9, "ada")
    assert len(crawl.mine()) == 8
    for number in range(10):
        crawl.list(f"other-{number}", 0.8, f"other{number}")
        crawl.list(f"bo-{number}", 0.7, "bo")
    assert Counter(name.partition("-")[0] for name in crawl.mine()) == {"other": 10, "bo": 5}
    assert crawl.summary().over_uploader_share == 5


def test_a_share_of_the_downloads_explores(state):
    crawl = Crawl(state, explore_share=0.25)
    for number in range(40):
        crawl.list(number, 1 - number / 100)
    left, explored = list(range(40)), []
    for turn, number in enumerate(map(int, crawl.mine())):
        explored += [turn] * (number != left[0])
        left.remove(number)
    assert len(explored) > 5
    assert {turn % 4 for turn in explored} == {3}


def test_audited_rejects_measure_the_gate_s_recall(state):
    crawl = Crawl(state, audit_share=0.25)
    for number in range(80):
        crawl.list(f"reject{number}", 0.1)
    for number in range(20):
        crawl.list(f"pass{number}", 0.4)
    assert crawl.summary().gate.recall is None
    order = crawl.mine(lambda _: 1)
    assert all(name.startswith("pass") for name in order[:20])
    gate = crawl.summary().gate
    assert 10 <= gate.audited == len(order) - 20 <= 30
    assert gate.recall == 0.2  # every video was useful, and the gate passed a fifth


def test_the_crawl_rests_at_the_target_and_estimates_the_way(state, skip):
    crawl = Crawl(state, target_clips=5)
    for number in range(9):
        crawl.list(number)
    assert crawl.summary().estimate.downloads is None
    assert len(crawl.mine(lambda _: skip(100) or 2)) == 3
    assert crawl.summary().estimate.downloads == 0
    estimate = Crawl(state, target_clips=2006).summary().estimate
    assert (estimate.downloads, estimate.disk_gb, estimate.fits_disk_budget) == (1000, 100, False)
    assert estimate.seconds == pytest.approx(100_000, rel=0.05)
    crawl.list("typed", asked="a playlist")
    assert crawl.mine() == ["typed"]


@given(st.integers(0, 10**6), st.floats(0, 1))
def test_exploring_keeps_its_share_in_any_stretch(start, share):
    rules = CrawlerSettings(explore_share=share)
    turns = sum(policy.is_time_to_explore(start + n, rules) for n in range(100))
    assert abs(turns - 100 * share) <= 1


def test_the_simulated_budget_gives_twice_the_clips():
    result = simulate(Corpus(216_000, 0.7, 0.3, seed=0), 150, 5, gate=True, learn=True)
    assert result.gain >= 2
    assert result.top_share <= policy.FREE_DOWNLOADS / 150
