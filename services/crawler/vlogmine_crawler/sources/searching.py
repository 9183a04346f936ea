"""What the sources that search a service share."""

from collections.abc import Sequence
from typing import ClassVar

import httpx

from vlogmine_core.settings import Settings
from vlogmine_core.settings.sources import SourceSettings
from vlogmine_crawler.sources.links import address_of
from vlogmine_crawler.sources.source import Source, Web

CHANNEL = "channel:"  # starts a query that lists a channel instead of searching


class Service(Source):
    searches = True
    default_address: ClassVar[str] = ""

    def __init__(self, own: SourceSettings, settings: Settings, web: Web) -> None:
        super().__init__(own, settings, web)
        self.address = address_of(own, settings, self.default_address).rstrip("/")
        self.searches = self.is_asked_to_search()  # type: ignore[misc]

    def is_asked_to_search(self) -> bool:
        return bool(self.own.queries) or not self.own.channels

    def listings(self) -> Sequence[str]:
        return [CHANNEL + channel.strip() for channel in self.own.channels]

    def hosts(self) -> Sequence[str]:
        return [httpx.URL(self.address).host] if self.own.location else []
