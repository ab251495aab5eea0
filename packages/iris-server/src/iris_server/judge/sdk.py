"""What the two providers' SDKs have in common."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Protocol
from urllib.parse import urlsplit

from .errors import ProviderError, SchemaRefusedError
from .providers import Provider
from .question import Completion, Question, Sampling, Usage

_LOOPBACK = re.compile(r"localhost|127(?:\.\d+){3}|::1")
_ABOUT_SCHEMAS = re.compile(
    r"response_format|json_schema|output_config|output.format|structured.output", re.IGNORECASE
)
_LONGEST_QUOTE = 300
_MOST_TOKENS = 10**9


class Api(Protocol):
    """A module that speaks one provider's API."""

    def takes_temperature(self, model: str) -> bool:
        """Whether the API lets this model's temperature be set."""

    async def complete(
        self, provider: Provider, question: Question, sampling: Sampling, *, structured: bool
    ) -> Completion:
        """Send one request, with no retry. Raises `ProviderError`."""


def http_options(provider: Provider) -> dict[str, Any]:
    """Return the HTTP client's options. The key follows no redirect; local text takes no proxy."""
    is_local = _LOOPBACK.fullmatch(urlsplit(provider.base_url).hostname or "")
    return {"follow_redirects": False, "trust_env": not is_local}


def reported_usage(*counts: Any) -> Usage | None:
    """Return the counts as `Usage`, unless no real request can have had them."""
    if not all(type(count) is int and 0 <= count < _MOST_TOKENS for count in counts):
        return None
    usage = Usage(*counts)
    return usage if usage.input and usage.cached + usage.cache_write <= usage.input else None


def status_error(
    provider: Provider, status: int, headers: Mapping[str, str], body: object
) -> ProviderError:
    """Describe an HTTP error."""
    answered = f"The {provider.name} endpoint answered {status}"
    if status in (401, 403):
        # What a server says here tends to quote part of the key.
        variable = f"IRIS_{provider.name.upper()}_API_KEY"
        return ProviderError("auth", f"{answered}. Check {variable} and its access to the model.")
    said = provider.without_key(_message_in(body))
    message = f"{answered}: {said[:_LONGEST_QUOTE]}" if said else f"{answered}."
    if status == 429:
        return ProviderError("rate_limit", message, retry_after_ms=retry_after_ms(headers))
    if status in (408, 504):
        return ProviderError("timeout", message, may_be_billed=True)
    if status >= 500:
        return ProviderError("server_error", message, retry_after_ms=retry_after_ms(headers))
    kind = SchemaRefusedError if _ABOUT_SCHEMAS.search(said) else ProviderError
    return kind("bad_request", message)


def connection_error(provider: Provider, error: BaseException) -> ProviderError:
    """Describe an SDK's connection error."""
    import httpx2

    if isinstance(error.__cause__, httpx2.ConnectError):
        variable = f"IRIS_{provider.name.upper()}_BASE_URL"
        message = (
            f"The {provider.name} endpoint cannot be reached. Check the network or {variable}."
        )
        return ProviderError("server_error", message)
    message = f"The connection to the {provider.name} endpoint broke."
    return ProviderError("server_error", message, may_be_billed=True)


def _message_in(body: object) -> str:
    match body:
        case {"error": inner} | {"message": inner} | {"detail": inner}:
            return _message_in(inner)
        case str():
            return " ".join(body.encode(errors="replace").decode().split())
    return ""


def retry_after_ms(headers: Mapping[str, str]) -> int | None:
    """Return how long `Retry-After` asks a client to wait."""
    after = headers.get("retry-after", "")
    with suppress(ValueError, OverflowError):
        return max(0, math.ceil(float(after) * 1000))
    with suppress(ValueError, TypeError):
        wait = parsedate_to_datetime(after) - datetime.now(UTC)
        return max(0, math.ceil(wait.total_seconds() * 1000))
    return None
