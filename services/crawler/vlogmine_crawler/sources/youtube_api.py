"""Calls to YouTube's Data API: the key, the two quotas, and Google's errors."""

import re
import time
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import httpx
from pydantic import Field, ValidationError

from vlogmine_core.errors import InputError, SetupError
from vlogmine_core.settings.sources import SourceSettings
from vlogmine_crawler.sources.answers import Json, read_json, require_ok
from vlogmine_crawler.sources.links import digest
from vlogmine_crawler.sources.source import UnavailableError, WaitError, Web

RATE_LIMIT_SECONDS = 120
GONE = {"channelClosed", "channelNotFound", "channelSuspended", "playlistNotFound"}
HIDDEN = {"channelForbidden", "playlistItemsNotAccessible"}


class StaleTokenError(InputError):
    """A stored page token is no longer taken."""


class Listing(Json):
    kind: str = Field(pattern="^youtube#")
    items: list[dict[str, Any]] = Field(default_factory=list)  # left out where there are none
    next_page_token: str | None = None


class Cause(Json):
    reason: str = ""


class Fault(Json):
    message: str = ""
    errors: list[Cause] = Field(default_factory=list)


class Refusal(Json):
    error: Fault


def next_reset(now: float) -> float:
    """Quotas renew at midnight Pacific time."""
    today = datetime.fromtimestamp(now, ZoneInfo("America/Los_Angeles"))
    return (today.replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(1)).timestamp()


class DataApi:
    def __init__(self, address: str, own: SourceSettings, web: Web) -> None:
        self._address, self._own, self._web = address, own, web
        self._key = own.key.get_secret_value().strip()
        if not re.fullmatch(r"[!-~]+", self._key):  # an HTTP library's complaint would quote it
            raise SetupError("the YouTube key holds a space or a character outside ASCII")

    def list(self, resource: str, **params: str | int) -> Listing:
        own, reset = self._own, next_reset(time.time())
        quota, allowance = (
            ("searches", own.daily_searches) if resource == "search" else ("units", own.daily_units)
        )
        # By the key, so that sources which share one also share its quota.
        self._web.spend(f"youtube {quota} {digest(self._key)}", 1, allowance, reset)
        try:
            response = self._web.get(
                f"{self._address}/youtube/v3/{resource}",
                {name: value for name, value in params.items() if value != ""},
                {"X-Goog-Api-Key": self._key},
            )
        except WaitError as wait:
            # The day's searches also run out with a 429, which names no time to come back.
            if resource == "search" and wait.is_guess:
                raise WaitError("quota_exhausted", reset) from wait
            raise
        if response.status_code != httpx.codes.OK:
            self._refuse(response, reset)
        return read_json(response, Listing)

    def _refuse(self, response: httpx.Response, reset: float) -> None:
        try:
            fault = Refusal.model_validate_json(response.content).error
        except ValidationError:
            fault = Fault()
        reasons = {cause.reason for cause in fault.errors}
        if reasons & {"quotaExceeded", "dailyLimitExceeded"}:
            raise WaitError("quota_exhausted", reset)
        if reasons & {"rateLimitExceeded", "userRateLimitExceeded"}:
            raise WaitError("rate_limited", time.time() + RATE_LIMIT_SECONDS)
        if "invalidPageToken" in reasons:
            raise StaleTokenError("the page token has expired")
        if reasons & (GONE | HIDDEN):
            raise UnavailableError("deleted" if reasons & GONE else "private", "the channel")
        require_ok(response, fault.message.replace(self._key, "***"))
