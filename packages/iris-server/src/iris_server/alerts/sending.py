"""Post queued alerts, signed as Standard Webhooks asks. Any number of servers may do so at once."""

import base64
import binascii
import hmac
import json
import logging
import random
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import NamedTuple

import anyio
import httpx

from iris_core.errors import SettingsError
from iris_core.settings.settings import read_typed_file

from ..services.iris import Iris
from ..store.records import Queued
from .messages import Alert, message
from .settings import WebhookSettings

_log = logging.getLogger(__name__)

_FIRST_PAUSE = timedelta(seconds=5)
_LONGEST_PAUSE = timedelta(hours=1)
_GIVING_UP = timedelta(days=1)
# Beyond the time-out, how long a server that has gone silent keeps an alert to itself.
_LEASE = timedelta(seconds=15)


class Fault(NamedTuple):
    """Why the receiver did not take a message, and how long it asked to be left alone."""

    reason: str
    wait: timedelta | None = None


class Sender:
    """Posts to the configured webhook."""

    def __init__(self, iris: Iris) -> None:
        self._iris = iris
        self._webhook = iris.server.notify.webhook
        if self._webhook.url is None:
            raise SettingsError("No webhook is set. Set IRIS_WEBHOOK_URL, or notify.webhook.url.")
        self._url = self._webhook.url.get_secret_value()
        self.key = signing_key(self._webhook)

    async def send_next(self, served_at: str | None = None) -> bool | None:
        """Send one alert. Returns whether it was taken, or None if none is due."""
        store, now = self._iris.store, datetime.now(UTC)
        until = now + timedelta(milliseconds=self._webhook.timeout_ms) + _LEASE

        def claim() -> Queued | None:
            with store.reading() as db:  # Mostly there is none, and then no lock is taken.
                if not db.alerts.waiting(now):
                    return None
            return store.write(lambda db: db.alerts.claim(now, until))

        if (queued := await anyio.to_thread.run_sync(claim)) is None:
            return None
        alert = Alert.model_validate_json(queued.body)
        fault = await self.post(queued.alert_id, alert, queued.events, served_at)
        await anyio.to_thread.run_sync(self._settle, queued, fault)
        return fault is None

    async def post(
        self, alert_id: str, alert: Alert, count: int = 1, served_at: str | None = None
    ) -> Fault | None:
        """Post one message. `served_at` is where this process serves the dashboard, if it does."""
        server = self._iris.server
        usual = f"http://localhost:{server.dashboard.port}"
        dashboard = server.notify.dashboard_url or served_at or usual
        body = json.dumps(message(alert, count, dashboard, self._webhook.chosen_format)).encode()
        try:
            # The whole exchange is bounded, since a receiver can answer a byte at a time.
            with anyio.fail_after(self._webhook.timeout_ms / 1000):
                headers = self._headers(alert_id, body)
                async with (
                    httpx.AsyncClient(timeout=None) as client,
                    client.stream("POST", self._url, content=body, headers=headers) as answer,
                ):
                    status, wait = answer.status_code, answer.headers.get("retry-after")
        except TimeoutError:
            return Fault(f"it did not answer within {self._webhook.timeout_ms:,} ms")
        except (httpx.HTTPError, httpx.InvalidURL) as error:  # Its text could quote the URL.
            return Fault(f"it cannot be reached ({type(error).__name__})")
        return None if 200 <= status < 300 else Fault(f"it answered {status}", _waiting_time(wait))

    def _headers(self, alert_id: str, body: bytes) -> dict[str, str]:
        sent_at = str(int(time.time()))
        headers = {"webhook-id": alert_id, "webhook-timestamp": sent_at}
        if self.key:
            signature = hmac.digest(self.key, f"{alert_id}.{sent_at}.".encode() + body, "sha256")
            headers["webhook-signature"] = f"v1,{base64.b64encode(signature).decode()}"
        return headers | {"content-type": "application/json"}

    def _settle(self, queued: Queued, fault: Fault | None) -> None:
        now, write = datetime.now(UTC), self._iris.store.write
        if fault is None or now > queued.first_due_at + _GIVING_UP:
            write(lambda db: db.alerts.finish(queued.alert_id))
            if fault:
                _log.error("An alert was given up after a day: %s.", fault.reason)
            return
        doubled = _FIRST_PAUSE * 2 ** min(queued.attempts - 1, 12) * random.uniform(1, 1.25)
        pause = min(doubled, _LONGEST_PAUSE) if fault.wait is None else fault.wait
        holds_all = fault.wait is not None
        write(lambda db: db.alerts.retry(queued.alert_id, now + pause, holds_all=holds_all))
        _log.warning("The webhook did not take an alert: %s. It will be sent again.", fault.reason)


def signing_key(webhook: WebhookSettings) -> bytes | None:
    """Return the key: what follows `whsec_`, in base64, or else the secret's own bytes."""
    secret = webhook.secret.get_secret_value().strip() if webhook.secret else ""
    try:
        if not secret and webhook.secret_file:
            secret = read_typed_file(webhook.secret_file).strip()
        if secret.startswith("whsec_"):
            written = secret.removeprefix("whsec_").rstrip("=")
            return base64.b64decode(written + "=" * (-len(written) % 4), validate=True)
    except OSError as error:
        raise SettingsError(f"notify.webhook.secretFile: {error.strerror}") from None
    except (binascii.Error, ValueError):
        raise SettingsError("notify.webhook.secret: what follows whsec_ is not base64") from None
    return secret.encode() or None


def _waiting_time(header: str | None) -> timedelta | None:
    with suppress(TypeError, ValueError, OverflowError):
        if header and header.isdecimal():
            asked = timedelta(seconds=int(header))
        else:
            asked = parsedate_to_datetime(header or "") - datetime.now(UTC)
        return max(timedelta(seconds=1), min(asked, _GIVING_UP))
    return None
