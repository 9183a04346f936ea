"""Settings: defaults, then the workspace's TOML file, then the environment, then flags."""

import hashlib
import json
import os
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, Self

from platformdirs import user_cache_path
from pydantic import BaseModel, Field, SecretStr, ValidationError, model_validator

from vlogmine_core.errors import InputError, SetupError
from vlogmine_core.settings.crawler import CrawlerSettings
from vlogmine_core.settings.servers import (
    CatalogSettings,
    KafkaSettings,
    MetricsSettings,
    Section,
    StoreSettings,
)
from vlogmine_core.times import SECOND

FILE_NAME = "settings.toml"


class Limits(Section):
    max_hours: float = Field(6.0, gt=0, description="Longer videos are refused.")
    max_megapixels: float = Field(36.0, gt=0, description="Larger frames are refused; 8K is 33.2.")
    stall_seconds: float = Field(
        120.0, gt=0, description="A video that makes no progress for this long fails."
    )

    def check_length(self, time_us: int) -> None:
        if time_us > self.max_hours * 3600 * SECOND:
            raise InputError(f"longer than the limit of {self.max_hours:g} h (limits.max_hours)")

    def check_frame_size(self, width: int, height: int) -> None:
        if width * height > self.max_megapixels * 1e6:
            raise InputError(
                f"{width}x{height} is past the limit of {self.max_megapixels:g} megapixels "
                "(limits.max_megapixels)"
            )


class SegmenterSettings(Section):
    min_clip_seconds: float = Field(2.0, ge=1, description="Shorter segments make no clip.")
    max_clip_seconds: float = Field(60.0, le=600, description="Longer shots are split evenly.")

    @model_validator(mode="after")
    def _halves_are_clips(self) -> Self:
        if self.max_clip_seconds < 2 * self.min_clip_seconds:
            raise ValueError("max_clip_seconds must be at least twice min_clip_seconds")
        return self


class ClassifierSettings(Section):
    device: Literal["auto", "cpu", "cuda"] = Field(
        "auto", description="auto, cpu or cuda. With cuda, a GPU that does not load is an error."
    )
    min_interaction: float = Field(
        0.5, ge=0, le=1, description="Clips with a lower interaction score are dropped."
    )
    dense: bool = Field(False, description="Follow the hands of kept clips five times a second.")
    anticipate: bool = Field(False, description="Forecast what the hands do next.")
    cache_dir: Path = Field(
        default_factory=lambda: user_cache_path("vlogmine"),
        description="Where the encoder is built on first use.",
    )


class GrpcSettings(Section):
    host: str = Field(
        "127.0.0.1", min_length=1, description="Where to listen. Beyond loopback, set a token."
    )
    port: int = Field(50051, ge=0, le=65535, description="The port to listen on; 0 picks one.")
    token: SecretStr = Field(
        SecretStr(""), description="The bearer token that the server demands and stages send."
    )
    tls_certificate: str = Field("", description="The server's PEM certificate chain, for TLS.")
    tls_key: str = Field("", description="The PEM private key of that certificate.")
    remote: str = Field("", description="host:port of a server whose models the stages use.")
    remote_tls: bool = Field(False, description="Reach that server over TLS.")
    remote_ca: str = Field("", description="PEM certificates to trust for it; implies remote_tls.")
    lanes: int = Field(
        0, ge=0, description="Encoder runs at once; 0 is one for each core, or 4 on a GPU."
    )
    max_batch: int = Field(
        0, ge=0, description="Frames that a lane takes at once; 0 is 1, or 16 on a GPU."
    )
    max_calls: int = Field(64, ge=1, description="Calls queued or running; more are refused.")
    max_request_megabytes: float = Field(16.0, ge=4, le=500, description="Limit of one message.")
    max_uploads: int = Field(4, ge=1, description="Clips arriving or being decoded at once.")
    max_upload_megabytes: float = Field(256.0, gt=0, description="Larger clips are refused.")
    max_upload_seconds: float = Field(120.0, gt=0, description="Time for a clip to arrive.")
    max_clip_seconds: float = Field(600.0, ge=1, description="Longer clips are refused.")


class UiSettings(Section):
    host: str = Field(
        "127.0.0.1", min_length=1, description="Where to listen. Beyond loopback, set a token."
    )
    port: int = Field(8080, ge=0, le=65535, description="The port to listen on; 0 picks one.")
    token: SecretStr = Field(SecretStr(""), description="If set, every page demands it.")


class Settings(Section):
    format_version: Literal[1] = 1
    workers: int = Field(
        0, ge=0, description="Videos in progress at once; 0 picks by cores and free memory."
    )
    limits: Limits = Field(default_factory=Limits)
    crawler: CrawlerSettings = Field(default_factory=CrawlerSettings)
    segmenter: SegmenterSettings = Field(default_factory=SegmenterSettings)
    classifier: ClassifierSettings = Field(default_factory=ClassifierSettings)
    catalog: CatalogSettings = Field(default_factory=CatalogSettings)
    store: StoreSettings = Field(default_factory=StoreSettings)
    kafka: KafkaSettings = Field(default_factory=KafkaSettings)
    metrics: MetricsSettings = Field(default_factory=MetricsSettings)
    grpc: GrpcSettings = Field(default_factory=GrpcSettings)
    ui: UiSettings = Field(default_factory=UiSettings)

    @property
    def recipe(self) -> str:
        """A digest of the settings that decide which clips a video gives."""
        # Without the defaults, so that a release which adds a setting mines nothing again.
        shaping = _unlike_defaults(self.segmenter, SegmenterSettings.model_fields)
        shaping |= _unlike_defaults(self.classifier, ["min_interaction"])
        return hashlib.sha256(json.dumps(shaping, sort_keys=True).encode()).hexdigest()[:12]


def _unlike_defaults(section: Section, names: Iterable[str]) -> dict[str, Any]:
    """Not by `model_dump`, for which a worker would have to build the section's schema."""
    fields, values = type(section).model_fields, dict(section)
    return {name: values[name] for name in names if values[name] != fields[name].default}


def load_settings(workspace: Path, flags: dict[str, Any] | None = None) -> Settings:
    """`flags` is nested like the file; a value of None is a flag that was not given."""
    path = workspace / FILE_NAME
    try:
        in_file = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    except (OSError, ValueError) as error:
        raise SetupError(f"cannot read {path} as UTF-8 TOML: {error}") from error
    try:
        return Settings(**_merge(_merge(in_file, _in_environment()), flags or {}))
    except ValidationError as error:
        faults = "; ".join(
            f"{'.'.join(map(str, fault['loc']))}: "
            + ("no such setting" if fault["type"] == "extra_forbidden" else fault["msg"])
            for fault in error.errors()
        )
        raise SetupError(f"bad setting in {path}, the environment or a flag: {faults}") from error


def template() -> str:
    """A settings file that lists every default as a comment, so that defaults can improve."""
    lines = ["format_version = 1"]

    def describe(section: BaseModel) -> None:
        for name, value in section.model_dump(mode="json").items():
            if isinstance(getattr(section, name), BaseModel):
                lines.extend(["", f"[{name}]"])
                describe(getattr(section, name))
            elif about := type(section).model_fields[name].description:
                lines.extend([f"# {about}", f"# {name} = {json.dumps(value, ensure_ascii=False)}"])

    describe(Settings.model_construct())
    return "\n".join(lines) + "\n"


def _in_environment() -> dict[str, Any]:
    sections, is_any_set = {f"vlogmine_{name}" for name in Settings.model_fields}, False
    for name in os.environ:
        section, nested, _ = name.lower().partition("__")
        if section in sections:
            is_any_set = True
        elif nested and section.startswith("vlogmine_"):
            raise SetupError(f"bad setting in the environment: {name}: no such setting")
    if not is_any_set:
        return {}
    # Only now, since it is slow to import.
    from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

    class Variables(Settings, BaseSettings):
        model_config = SettingsConfigDict(env_prefix="VLOGMINE_", env_nested_delimiter="__")

    try:
        return EnvSettingsSource(Variables)()
    except SettingsError as error:
        raise SetupError(f"bad setting in the environment: {error}") from error


def _merge(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for name, value in over.items():
        if isinstance(value, dict) and isinstance(merged.get(name, {}), dict):
            merged[name] = _merge(merged.get(name, {}), value)
        elif value is not None:
            merged[name] = value
    return merged
