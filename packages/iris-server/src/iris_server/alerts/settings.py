"""The `notify` section of `config.json`."""

from pathlib import Path
from typing import Annotated, Literal, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr

from iris_core.model.base import Options
from iris_core.model.vocabulary import Severity

Event = Literal["failure", "new_kind", "guard_stop", "pass_rate_fall", "cost_rise"]
Format = Literal["json", "slack", "discord"]

ALERT_VARIABLES = {
    "IRIS_WEBHOOK_URL": "notify.webhook.url",
    "IRIS_WEBHOOK_SECRET": "notify.webhook.secret",
    "IRIS_DASHBOARD_URL": "notify.dashboard_url",
}

_FORMATS: dict[str | None, Format] = {
    "hooks.slack.com": "slack",
    "discord.com": "discord",
    "discordapp.com": "discord",
}


def _checked(address: str) -> str:
    try:
        parts = urlsplit(address)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:  # Its message would quote the address, which can be a secret.
        is_web = False
    if not is_web or not address.isprintable() or " " in address:
        raise ValueError("should be a URL such as https://example.com/iris")
    return address


def _checked_secret(address: SecretStr) -> SecretStr:
    _checked(address.get_secret_value())
    return address


class WebhookSettings(Options):
    """The `notify.webhook` section."""

    url: Annotated[SecretStr, AfterValidator(_checked_secret)] | None = None
    """Where [alerts](alerts.md) are posted. Without it there are none."""
    secret: SecretStr | None = None
    """The key that signs them."""
    secret_file: Annotated[Path, AfterValidator(Path.expanduser)] | None = None
    """A file that holds that key."""
    format: Format | None = None
    """`json`, `slack` or `discord`. By default the URL's host tells."""
    events: tuple[Event, ...] = get_args(Event)
    """Which events are sent."""
    min_severity: Severity = Severity.HIGH
    """The mildest failure that is a `failure` event."""
    cooldown_minutes: float = Field(default=10, ge=0, le=10_080)
    """How long like events are counted before the next message about them."""
    timeout_ms: int = Field(default=10_000, gt=0, le=120_000)
    """How long the receiver may take to answer."""

    @property
    def chosen_format(self) -> Format:
        """The format in force."""
        host = urlsplit(self.url.get_secret_value()).hostname if self.url else None
        return self.format or _FORMATS.get(host, "json")


class NotifySettings(Options):
    """The `notify` section."""

    webhook: WebhookSettings = Field(default_factory=WebhookSettings)
    dashboard_url: Annotated[str, AfterValidator(_checked)] | None = None
    """The dashboard's address as readers of an alert reach it, if not where it listens."""
