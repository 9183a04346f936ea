"""The settings of one source of videos: a `[crawler.sources.NAME]` table."""

from typing import Literal

from pydantic import Field, SecretStr

from vlogmine_core.settings.servers import Section

Kind = Literal["folder", "s3", "list", "feed", "peertube", "archive", "youtube", "ytdlp"]


class SourceSettings(Section):
    kind: Kind
    location: str = Field("", description="A path or URL; for a service, its address.")
    queries: tuple[str, ...] = Field((), description="Searched for instead of the built-in ones.")
    channels: tuple[str, ...] = Field(
        (), description="Channels, or the Archive's collections, to list instead of searching."
    )
    key: SecretStr = Field(SecretStr(""), description="The service's API key, or S3's secret key.")
    uploader: str = Field("", description="For videos whose listing names none.")
    licence: str = Field("", description="For videos whose listing states none.")

    endpoint: str = Field(
        "", pattern=r"^(https?://[^/@\s]+/?)?$", description="S3: the server, if not the store's."
    )
    access_key: str = Field("", description="S3: if empty, AWS_ACCESS_KEY_ID and its secret.")
    region: str = Field("", description="S3: asked of the server if empty.")

    accept_terms: bool = Field(
        False, description="YouTube: you answer for keeping its terms. Turns it on for all sources."
    )
    daily_searches: int = Field(100, ge=0, description="YouTube: the key's quota of searches.")
    daily_units: int = Field(10_000, ge=0, description="YouTube: its quota for the other calls.")
