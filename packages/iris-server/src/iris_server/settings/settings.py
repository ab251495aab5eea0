"""The server's settings: flag, then `IRIS_` variable, then `config.json`, then default."""

import os
import re
from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import unquote, urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    ValidationError,
    model_validator,
)

from iris_core.errors import SettingsError
from iris_core.model.base import Options
from iris_core.model.fields import Instant
from iris_core.model.validation import explain, field_errors
from iris_core.settings.settings import (
    SERVER_SECTIONS,
    Pricing,
    home_config_path,
    iris_home,
    read_home_config,
)

from ..alerts.settings import ALERT_VARIABLES, NotifySettings
from ..judge.settings import JUDGE_VARIABLES, CitationSettings, JudgeSettings
from ..services.caller import Role
from ..typescript.config import in_todays_terms, own_database

VARIABLES = {
    "IRIS_TRANSPORT": "transport.type",
    "IRIS_HOST": "transport.host",
    "IRIS_PORT": "transport.port",
    "IRIS_DASHBOARD": "dashboard.enabled",
    "IRIS_DASHBOARD_HOST": "dashboard.host",
    "IRIS_DASHBOARD_PORT": "dashboard.port",
    "IRIS_DB_PATH": "storage.path",
    "IRIS_DATABASE_URL": "storage.url",
    "IRIS_LOG_LEVEL": "logging.level",
    "IRIS_API_KEY": "security.api_key",
    "IRIS_API_KEY_FILE": "security.api_key_file",
    "IRIS_ALLOW_UNAUTHENTICATED": "security.allow_unauthenticated",
    "IRIS_ALLOWED_ORIGINS": "security.allowed_origins",
    "IRIS_ALLOWED_HOSTS": "security.allowed_hosts",
    "IRIS_TRUSTED_PROXIES": "security.trusted_proxies",
    "IRIS_OTEL_GRPC_PORT": "otel.grpc_port",
    "IRIS_OTEL_ENDPOINT": "otel.endpoint",
    "IRIS_OTEL_HEADERS": "otel.headers",
    "IRIS_OTEL_SERVICE_NAME": "otel.service_name",
    "IRIS_OTEL_TIMEOUT_MS": "otel.timeout_ms",
    **JUDGE_VARIABLES,
    **ALERT_VARIABLES,
}
"""Each variable, and the setting that it replaces."""

_SIZE = re.compile(r"(\d+(?:\.\d+)?)\s*(?:([kmg])i?)?b?", re.IGNORECASE)
_HEADER = re.compile(r"([\w.-]+) *= *([ -~]*)", re.ASCII)


def _bytes(size: Any) -> Any:
    if not isinstance(size, str):
        return size
    if not (match := _SIZE.fullmatch(size.strip())):
        raise ValueError('should be a size such as "500kb" or "16mb"')
    return int(float(match[1]) * 1024 ** " kmg".index((match[2] or " ").lower()))


def _listed(items: Any) -> Any:
    return items.replace(",", " ").split() if isinstance(items, str) else items


def _lowered(word: Any) -> Any:
    return word.lower() if isinstance(word, str) else word


def _web_address(address: SecretStr) -> SecretStr:
    if not re.match(r"https?://[^\s/?#]", address.get_secret_value(), re.IGNORECASE):
        raise ValueError("should be a URL such as http://localhost:4318")
    return address


def _header_values(listed: SecretStr | None) -> dict[str, str]:
    pairs = filter(str.strip, listed.get_secret_value().split(",")) if listed else ()
    matches = [_HEADER.fullmatch(unquote(pair).strip()) for pair in pairs]
    if not all(matches):
        raise ValueError("should be name=value pairs in ASCII, separated by commas")
    return {match[1].lower(): match[2] for match in matches if match}


def _header_list(listed: SecretStr) -> SecretStr:
    _header_values(listed)
    return listed


Port = Annotated[int, Field(ge=0, le=65535)]
Host = Annotated[str, Field(min_length=1), AfterValidator(lambda host: host.strip("[]"))]
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
Words = Annotated[tuple[str, ...], BeforeValidator(_listed)]


class TransportSettings(Options):
    """The `transport` section: how MCP clients connect."""

    type: Annotated[Literal["stdio", "http"], BeforeValidator(_lowered)] = "stdio"
    """Whether `iris serve` speaks MCP on stdio or on HTTP."""
    host: Host = "127.0.0.1"
    """The address of the MCP port."""
    port: Port = 3000
    """The MCP port. 0 picks a free one."""


class DashboardSettings(Options):
    """The `dashboard` section: the port of the HTTP API and the pages."""

    enabled: bool = False
    """Whether `iris serve` opens this port too."""
    host: Host = "127.0.0.1"
    """The address of the API and the pages."""
    port: Port = 6920
    """Their port. 0 picks a free one."""


class StorageSettings(Options):
    """The `storage` section."""

    path: UserPath | None = None
    """The SQLite file, by default `iris.sqlite3` in the Iris home."""
    url: SecretStr | None = None
    """A PostgreSQL URL, used instead of the file."""
    redact: Literal["none", "critical_spans"] = "none"
    """`critical_spans` hides secrets before they are stored."""

    @property
    def file(self) -> Path:
        """The SQLite file, which is used unless `url` is set."""
        return own_database(self.path) if self.path else iris_home() / "iris.sqlite3"


class IdentitySettings(Options):
    """The `server` section."""

    name: str = "iris-eval"
    """The name that MCP clients are told."""


class LoggingSettings(Options):
    """The `logging` section."""

    level: Annotated[
        Literal["debug", "info", "warn", "warning", "error"], BeforeValidator(_lowered)
    ] = "info"
    """How much is written to stderr."""


class RetentionSettings(Options):
    """The `retention` section."""

    days: float = Field(default=0, ge=0, le=36_500)
    """How long traces are kept. 0 keeps them for ever."""
    sweep_interval_hours: float = Field(default=24, ge=0)
    """How often a server deletes older ones. With 0, only when it starts."""


class RateLimitSettings(Options):
    """The `security.rateLimit` section. Each figure is per minute and client address."""

    api: int = Field(default=60_000, gt=0)
    """Requests to the API and the pages."""
    mcp: int = Field(default=60_000, gt=0)
    """Requests to the MCP port."""
    failed_sign_ins: int = Field(default=60, gt=0)
    """Wrong keys, after which the client's keys are not looked at."""


class NamedKey(Options):
    """One of several API keys, so that each can be withdrawn by itself."""

    id: str
    role: Role = "admin"
    key_file: UserPath | None = None
    key_hash: str | None = Field(default=None, pattern=r"^[0-9a-fA-F]{64}$")
    expires_at: Instant | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> "NamedKey":
        if (self.key_file is None) == (self.key_hash is None):
            raise ValueError("needs either keyFile or keyHash")
        return self


class SecuritySettings(Options):
    """The `security` section."""

    api_key: SecretStr | None = None
    """The key that every route but health then needs."""
    api_key_file: UserPath | None = None
    """A file that holds such a key."""
    api_keys: tuple[NamedKey, ...] = ()
    """More keys, each `{id, role, keyFile or keyHash, expiresAt}`. The hash is SHA-256, in hex."""
    allow_unauthenticated: bool = False
    """Whether to listen beyond loopback without a key."""
    allowed_origins: Words = ()
    """Other sites whose pages may call the API. `*` stands for a port or part of a name."""
    allowed_hosts: Words = ()
    """Names that the server is reached by, such as `iris.example.com` or `*.internal`."""
    trusted_proxies: Words = ()
    """Addresses or networks whose `X-Forwarded-For` and `X-Forwarded-Proto` are believed."""
    rate_limit: RateLimitSettings = Field(default_factory=RateLimitSettings)
    request_size_limit: Annotated[int | None, Field(gt=0), BeforeValidator(_bytes)] = None
    """The size of one request, if it should differ from `limits.traceBytes`."""
    batch_traces: int = Field(default=2_000, gt=0)
    """How many traces one request may hold."""
    requests_in_flight: int = Field(default=256, gt=0)
    """How many requests one port accepts at a time. Further ones get 503."""

    @property
    def has_key(self) -> bool:
        """Whether any key is set."""
        written = self.api_key and self.api_key.get_secret_value().strip()
        return bool(written or self.api_key_file or self.api_keys)


class OtelSettings(Options):
    """The `otel` section."""

    evaluate_on_ingest: bool = True
    """Whether traces that arrive by OTLP are evaluated."""
    quiet_seconds: float = Field(default=30, ge=0, le=86_400)
    """How long a trace that is still arriving may be silent before it is judged as it is."""
    grpc_port: int | None = Field(default=None, ge=0, le=65535)
    """A port for OTLP over gRPC, such as 4317, on the dashboard's address."""
    endpoint: Annotated[SecretStr, AfterValidator(_web_address)] | None = None
    """A collector to which traces and their verdicts are sent."""
    headers: Annotated[SecretStr, AfterValidator(_header_list)] | None = None
    """Headers for the collector, as `name=value,name=value`."""
    service_name: str = "iris-eval"
    """The `service.name` that the collector is told."""
    timeout_ms: int = Field(default=15_000, gt=0, le=3_600_000)
    """How long the collector may take to answer."""

    @property
    def traces_url(self) -> str:
        """Where spans are posted. The endpoint may be given with or without OTLP's path."""
        parts = urlsplit(self.endpoint.get_secret_value() if self.endpoint else "")
        base = parts.path.rstrip("/").removesuffix("/v1/traces")
        return parts._replace(path=f"{base}/v1/traces").geturl()

    @property
    def header_values(self) -> dict[str, str]:
        """The headers by name, with percent escapes decoded as OpenTelemetry's SDKs do."""
        return _header_values(self.headers)


class ServerSettings(Options):
    """The sections of `config.json` that evaluation does not depend on."""

    transport: TransportSettings = Field(default_factory=TransportSettings)
    dashboard: DashboardSettings = Field(default_factory=DashboardSettings)
    storage: StorageSettings = Field(default_factory=StorageSettings)
    server: IdentitySettings = Field(default_factory=IdentitySettings)
    logging: LoggingSettings = Field(default_factory=LoggingSettings)
    retention: RetentionSettings = Field(default_factory=RetentionSettings)
    security: SecuritySettings = Field(default_factory=SecuritySettings)
    otel: OtelSettings = Field(default_factory=OtelSettings)
    judge: JudgeSettings = Field(default_factory=JudgeSettings)
    citations: CitationSettings = Field(default_factory=CitationSettings)
    # The judge's prices. A project file has no say in them, or a cloned one could lift the cap.
    pricing: Pricing = Field(default_factory=Pricing)
    notify: NotifySettings = Field(default_factory=NotifySettings)

    def replacing(self, changes: Mapping[str, Any]) -> "ServerSettings":
        """Return a copy with `{"section.key": value}` applied. None changes nothing."""
        sections = self.model_dump(exclude_unset=True, by_alias=False)
        for place, value in changes.items():
            if value is not None:
                *parents, key = place.split(".")
                reduce(lambda inner, name: inner.setdefault(name, {}), parents, sections)[key] = (
                    value
                )
        return ServerSettings.model_validate(sections)


def load_server_settings(
    config: Path | None = None, flags: Mapping[str, Any] | None = None
) -> ServerSettings:
    """Read the settings. `flags` is like `{"storage.path": path}`, with None for an unused flag."""
    own = (*SERVER_SECTIONS, "pricing")
    sections = {k: v for k, v in read_home_config(config).items() if k in own}
    try:
        settings = ServerSettings.model_validate(in_todays_terms(sections))
    except ValidationError as error:
        explained = explain(error, ServerSettings)
        raise SettingsError(f"{home_config_path(config)}: {explained}") from None
    for variable, place in VARIABLES.items():
        if value := os.environ.get(variable, "").strip():
            settings = _overridden(settings, variable, place, value)
    for place, flag in (flags or {}).items():
        if flag is not None:
            settings = _overridden(settings, place, place, flag)
    return settings


def _overridden(settings: ServerSettings, origin: str, place: str, value: Any) -> ServerSettings:
    # A file named at a higher level outranks a URL from a lower one.
    if place == "storage.path":
        storage = settings.storage.model_copy(update={"url": None})
        settings = settings.model_copy(update={"storage": storage})
    try:
        return settings.replacing({place: value})
    except ValidationError as error:
        fault = field_errors(error, ServerSettings)[0]
        raise SettingsError(f"{origin}: {fault.message}") from None
