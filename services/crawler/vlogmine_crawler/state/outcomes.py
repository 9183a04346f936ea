"""The steps that a listed video goes through, and the name of where it stands."""

from enum import StrEnum

from vlogmine_core.errors import InputError


class Step(StrEnum):
    LOOK = "look"  # fetch its thumbnails
    SCORE = "score"
    DOWNLOAD = "download"
    MINE = "mine"
    ENDED = "ended"


UNFETCHED = (Step.LOOK, Step.SCORE, Step.DOWNLOAD)


class Outcome(StrEnum):
    FOUND = "found"
    QUEUED = "queued"
    DOWNLOADING = "downloading"
    RETRYING = "retrying"
    RATE_LIMITED = "rate_limited"
    QUOTA_EXHAUSTED = "quota_exhausted"
    DOWNLOADED = "downloaded"
    MINED = "mined"
    DUPLICATE = "duplicate"
    REJECTED = "rejected"
    WRONG_LICENCE = "wrong_licence"
    TOO_LONG = "too_long"
    TOO_LARGE = "too_large"
    TOO_SLOW = "too_slow"
    REFUSED_ADDRESS = "refused_address"
    DELETED = "deleted"
    PRIVATE = "private"
    LIVE = "live"
    BLOCKED = "blocked"
    FAILED = "failed"


SAME_VIDEO = "the same video as "  # and its name: the detail of a duplicate
WORTH_A_RETRY = (Outcome.FAILED, Outcome.TOO_SLOW)
# What a site says of an expired link, or of a stream that has yet to become a video.
MAY_PASS = (Outcome.BLOCKED, Outcome.DELETED, Outcome.LIVE, Outcome.PRIVATE)


class DeclinedError(InputError):
    """One of the crawler's own rules turns the video down."""

    def __init__(self, outcome: Outcome, detail: str) -> None:
        super().__init__(outcome, detail)
        self.outcome, self.detail = outcome, detail

    def __str__(self) -> str:
        return self.detail
