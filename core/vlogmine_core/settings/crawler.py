"""The settings of the crawler."""

from pathlib import Path

from pydantic import Field, field_serializer, field_validator

from vlogmine_core.settings.servers import Section
from vlogmine_core.settings.sources import SourceSettings


class CrawlerSettings(Section):
    watch: tuple[Path, ...] = Field((), description="Folders whose new videos the services mine.")
    settle_seconds: float = Field(
        3.0, ge=0, description="A watched file is taken once it has not changed for this long."
    )
    max_download_gb: float = Field(8.0, gt=0, description="Larger downloads are refused.")
    max_download_minutes: float = Field(60.0, gt=0, description="Slower downloads are given up.")
    disk_budget_gb: float = Field(
        50.0, gt=0, description="New videos wait while those in the store fill this much."
    )
    max_backlog: int = Field(
        16, ge=1, description="Downloads wait while this many videos are in later stages."
    )
    queries_file: Path | None = Field(None, description="More search queries, in a file of yours.")
    licences: tuple[str, ...] = Field(
        (), description="Only videos under one of these are downloaded. If empty, any are."
    )
    target_clips: int = Field(
        0, ge=0, description="The crawl rests once it has kept this many clips; 0 is never."
    )
    min_thumbnail_score: float = Field(
        0.3, ge=0, le=1, description="Candidates whose thumbnails score lower are rejected."
    )
    audit_share: float = Field(
        0.02, ge=0, le=1, description="The share of those rejects that is downloaded anyway."
    )
    explore_share: float = Field(
        0.1, ge=0, le=1, description="The share of downloads picked at random, not best first."
    )
    max_uploader_share: float = Field(
        0.02, gt=0, le=1, description="The share of all downloads that one uploader may have."
    )
    max_height: int = Field(720, ge=144, description="Where a site offers several sizes.")
    requests_per_second: float = Field(3.0, gt=0, description="To one host, from all crawlers.")
    downloads_per_hour: float = Field(
        300.0, gt=0, description="By yt-dlp from one site, for all crawlers together."
    )
    poll_minutes: float = Field(
        60.0, gt=0, description="Between two readings of a feed, folder, list or channel."
    )
    pages_per_round: int = Field(20, ge=1, description="What one `crawl` reads of each source.")
    sources: dict[str, SourceSettings] = Field({}, description="Where to look, by a name of yours.")

    # TOML has no null, so the file spells it as an empty text.
    @field_validator("queries_file", mode="before")
    @classmethod
    def _empty_is_none(cls, path: object) -> object:
        return path or None

    @field_serializer("queries_file", when_used="json")
    def _none_is_empty(self, path: Path | None) -> str:
        return str(path or "")
