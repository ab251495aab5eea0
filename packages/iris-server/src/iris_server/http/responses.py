"""The answer and the status that each error gets."""

import json
import logging
import math
from typing import Any

from litestar import Request, Response
from litestar.exceptions import HTTPException, ValidationException
from litestar.response.base import ASGIResponse

from iris_core.errors import IrisError
from iris_core.model.validation import FieldError
from iris_core.rules.custom.file import RulesFileError

from ..judge.errors import JudgeFailedError, JudgeNotEnabledError, ProviderError
from ..services.errors import (
    BudgetExceededError,
    DuplicateRuleError,
    KeyReusedError,
    NotFoundError,
    StorageError,
)
from ..services.replies import Refusal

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


def refusal(status: int, message: str, headers: dict[str, str] | None = None) -> ASGIResponse:
    """Return an error answer for use before a route's handler is reached."""
    return ASGIResponse(body=json.dumps({"error": message}), status_code=status, headers=headers)


def error_response(_: Request[Any, Any, Any], error: Exception) -> Response[Refusal]:
    """Turn what a handler raised into a `Refusal`."""
    if isinstance(error, ValidationException) and isinstance(error.extra, list):
        faults = [FieldError(fault.get("key", "body"), fault["message"]) for fault in error.extra]
        error = InvalidRequestError("; ".join(map(str, faults)), [f._asdict() for f in faults])
    if isinstance(error, HTTPException) and error.status_code != 500:
        body = Refusal(error=error.detail)
        return Response(body, status_code=error.status_code, headers=error.headers)
    if not isinstance(error, IrisError):
        _log.error("A request failed", exc_info=error)
        failure = Refusal(error="Iris failed on this request. Its log says why.")
        return Response(failure, status_code=500)
    body, headers = Refusal(error=str(error)), {}
    if isinstance(error, InvalidRequestError):
        body.details = error.details
    elif isinstance(error, DuplicateRuleError):
        body.existing = error.existing
    elif isinstance(error, StorageError):
        headers["Retry-After"] = _RETRY_SECONDS[error.retryable]
    elif isinstance(error, ProviderError):
        body.kind = error.kind
        if error.retry_after_ms is not None:
            headers["Retry-After"] = str(math.ceil(error.retry_after_ms / 1000))
    return Response(body, status_code=status_of(error), headers=headers)


def status_of(error: IrisError) -> int:
    """Return the status that an error is answered with."""
    return next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 400)
