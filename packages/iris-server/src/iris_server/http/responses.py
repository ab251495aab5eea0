"""JSON answers, and the status that each error gets."""

import json
import logging
import math
from collections.abc import Mapping
from typing import Any

from litestar import Request, Response
from litestar.exceptions import HTTPException
from litestar.response.base import ASGIResponse

from iris_core.errors import IrisError
from iris_core.rules.custom.file import RulesFileError

from ..judge.errors import JudgeFailedError, JudgeNotEnabledError, ProviderError
from ..services.errors import (
    BudgetExceededError,
    DuplicateRuleError,
    KeyReusedError,
    NotFoundError,
    StorageError,
)

_log = logging.getLogger(__name__)

_STATUSES: dict[type[IrisError], int] = {
    NotFoundError: 404,
    DuplicateRuleError: 409,
    KeyReusedError: 409,
    StorageError: 503,
    RulesFileError: 409,
    JudgeNotEnabledError: 409,
    BudgetExceededError: 402,
    ProviderError: 502,
    JudgeFailedError: 502,
}
_RETRY_SECONDS = {True: "1", False: "30"}


class InvalidRequestError(IrisError):
    """A body or query is refused. Each of `details` names one fault."""

    def __init__(self, message: str, details: list[dict[str, Any]]) -> None:
        super().__init__(message)
        self.details = details


def json_response(
    value: Any, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response[bytes]:
    """Encode now, which a worker thread can do, and not later on the event loop."""
    return Response(
        _encoded(value), status_code=status, headers=headers, media_type="application/json"
    )


def refusal(status: int, message: str, headers: dict[str, str] | None = None) -> ASGIResponse:
    """Return an error answer for use before a route's handler is reached."""
    return ASGIResponse(body=_encoded({"error": message}), status_code=status, headers=headers)


def error_response(_: Request[Any, Any, Any], error: Exception) -> Response[bytes]:
    """Turn what a handler raised into `{"error", "details"?}`."""
    if isinstance(error, HTTPException) and error.status_code != 500:
        return json_response({"error": error.detail}, error.status_code, error.headers)
    if not isinstance(error, IrisError):
        _log.error("A request failed", exc_info=error)
        return json_response({"error": "Iris failed on this request. Its log says why."}, 500)
    status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 400)
    body: dict[str, Any] = {"error": str(error)}
    headers = {}
    if isinstance(error, InvalidRequestError):
        body["details"] = error.details
    elif isinstance(error, DuplicateRuleError):
        body["existing"] = error.existing
    elif isinstance(error, StorageError):
        headers["Retry-After"] = _RETRY_SECONDS[error.retryable]
    elif isinstance(error, ProviderError):
        body["kind"] = error.kind
        if error.retry_after_ms is not None:
            headers["Retry-After"] = str(math.ceil(error.retry_after_ms / 1000))
    return json_response(body, status, headers)


def _encoded(value: Any) -> bytes:
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.encode(errors="replace")
