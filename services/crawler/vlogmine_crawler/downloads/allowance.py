"""The time, size and disk that one download may take."""

import shutil
import tempfile
import time
from collections.abc import Callable

from vlogmine_core.errors import PassingError, SetupError
from vlogmine_core.settings.crawler import CrawlerSettings
from vlogmine_crawler.state.outcomes import DeclinedError, Outcome

SPARE_BYTES = 10**9


class Allowance:
    def __init__(self, limits: CrawlerSettings, on_progress: Callable[[float], None]) -> None:
        self._limits, self._on_progress = limits, on_progress
        self._deadline = time.monotonic() + 60 * limits.max_download_minutes

    def begin(self, stated_bytes: int) -> None:
        self.check(0, stated_bytes)
        free = shutil.disk_usage(tempfile.gettempdir()).free - SPARE_BYTES
        if free < 2 * stated_bytes:
            # A SetupError pauses all downloads, which one large video must not do.
            kind = SetupError if free < 0 else PassingError
            raise kind(f"too little free disk in {tempfile.gettempdir()} for a download")

    def check(self, done_bytes: int = 0, stated_bytes: int = 0) -> None:
        size, most_gb = max(done_bytes, stated_bytes), self._limits.max_download_gb
        if size > most_gb * 1e9:
            cause = f"larger than {most_gb:g} GB (crawler.max_download_gb)"
            raise DeclinedError(Outcome.TOO_LARGE, cause)
        if time.monotonic() > self._deadline:
            cause = "the download took too long (crawler.max_download_minutes)"
            raise DeclinedError(Outcome.TOO_SLOW, cause)
        self._on_progress(done_bytes / max(size, 1))
