"""How the download budget is spent. `queue` and `listings` apply these rules."""

import math

from vlogmine_core.settings.crawler import CrawlerSettings

UNSCORED = 0.5  # what a video without thumbnails counts as
NAMED_FIRST, AUDITED_LAST = 100.0, -100.0  # far beyond what scores and bonuses add up to
# How many videos of average yield each record starts with. A query mixes many uploaders.
PRIOR_VIDEOS = {"uploader": 1, "query": 5}
FREE_DOWNLOADS = 5  # what any uploader may have, however young the crawl
LISTING_WEIGHTS = {"own": 100.0, "follow": 2.0, "search": 1.0}


def merit(score: float | None) -> float:
    """A video's priority is this plus its uploader's and its query's bonus.

    All three are logarithms, so the sum ranks videos by the clips that they are expected to give.
    """
    return math.log(max(UNSCORED if score is None else score, 0.01))


def bonus(dimension: str, videos: int, kept_clips: int, mean_clips: float) -> float:
    """0 with no record or an average one. Short records count for less."""
    prior = PRIOR_VIDEOS[dimension]
    return math.log((max(kept_clips, 0) / mean_clips + prior) / (max(videos, 0) + prior))


def is_audited(key: str, settings: CrawlerSettings) -> bool:
    """Random, yet the same on every machine. The key's other end orders the exploration."""
    return int(key[-8:], 16) / 16**8 < settings.audit_share


def is_time_to_explore(downloads: int, settings: CrawlerSettings) -> bool:
    return int((downloads + 1) * settings.explore_share) > int(downloads * settings.explore_share)


def uploader_cap(downloads: int, uploaders: int, settings: CrawlerSettings) -> float:
    """Twice the average is always allowed, or a crawl of a few channels would soon stand still."""
    share = max(settings.max_uploader_share, 2 / max(uploaders, 1))
    return max(FREE_DOWNLOADS, share * (downloads + 1))


def worth_of_page(kind: str, bonus: float, pages: int, readings: int) -> float:
    """Deeper pages and second readings are worth less, so every query gets its first page."""
    return LISTING_WEIGHTS[kind] * math.exp(bonus) / (1 + pages) / (2 if readings else 1)
