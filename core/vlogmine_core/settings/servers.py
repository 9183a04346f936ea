"""The settings of the servers that services talk to. An empty address means the one of `up`."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr


class Section(BaseModel):
    # Deferred, since a worker is handed settings that are checked already.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class StoreSettings(Section):
    kind: Literal["folder", "s3"] = Field("folder", description="folder (in the workspace) or s3.")
    endpoint: str = Field(
        "",
        pattern=r"^(https?://[^/@\s]+/?)?$",
        description="Your own S3, such as https://s3.example.org. If empty, `up` starts one.",
    )
    bucket: str = Field("vlogmine", description="Made if it is missing.")
    region: str = Field("", description="Asked of the server if empty.")
    access_key: str = Field("", description="If empty, AWS_ACCESS_KEY_ID and its secret are used.")
    secret_key: SecretStr = Field(SecretStr(""), description="Goes with access_key.")
    ca_file: str = Field("", description="The authority that signed the server's certificate.")


class KafkaSettings(Section):
    servers: str = Field(
        "", description="Your own brokers, as host:port. If empty, `up` starts one."
    )
    prefix: str = Field(
        "", pattern=r"^[\w.-]*$", description="Goes before each topic's and group's name."
    )
    partitions: int = Field(12, ge=1, description="Of new topics: the most copies of one stage.")
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = Field(
        "PLAINTEXT", description="PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL."
    )
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = Field(
        "PLAIN", description="PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512."
    )
    username: str = Field("", description="For SASL.")
    password: SecretStr = Field(SecretStr(""), description="For SASL.")
    ca_file: str = Field("", description="The authority that signed the brokers' certificates.")
    certificate_file: str = Field("", description="This client's certificate, for mutual TLS.")
    key_file: str = Field("", description="Its key.")
    session_seconds: float = Field(
        10.0, ge=3, le=300, description="A silent worker's partitions move on after this long."
    )
    poll_interval_seconds: float = Field(
        60.0, ge=3, description="Kafka's max.poll.interval. Jobs may take longer."
    )
    retry_seconds: tuple[float, ...] = Field(
        (5.0, 30.0, 120.0), description="The wait before each retry of a passing fault."
    )
    max_deliveries: int = Field(
        5, ge=1, description="An event fails once this many services have died holding it."
    )
    drain_seconds: float = Field(
        3.0, ge=0, description="How long a stopping service lets its job run on."
    )


class CatalogSettings(Section):
    database_url: SecretStr = Field(
        SecretStr(""),
        description="Such as postgresql://user:password@host/name. If empty, SQLite is used.",
    )


class MetricsSettings(Section):
    host: str = Field("127.0.0.1", description="Where a service serves /metrics and /ready.")
    port: int = Field(0, ge=0, le=65535, description="0 picks a free port, which the log names.")
    prometheus: bool = Field(True, description="`up` runs Prometheus, if it is installed.")
    alertmanager: str = Field(
        "",
        pattern=r"^(https?://[^/@\s]+/?)?$",
        description="Where that Prometheus sends alerts, such as http://localhost:9093.",
    )
