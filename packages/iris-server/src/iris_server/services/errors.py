"""Why a service refuses. `code` is the MCP error code without its prefix."""

from typing import Any

from iris_core.errors import IrisError

from ..store.errors import OverloadedError, StorageError

__all__ = [
    "BudgetExceededError",
    "DuplicateRuleError",
    "ForbiddenError",
    "KeyReusedError",
    "NotFoundError",
    "OverloadedError",
    "StorageError",
    "UnknownTraceError",
]


class NotFoundError(IrisError):
    """Nothing is stored under an id."""

    code = "INVALID_ARGUMENT"


class UnknownTraceError(NotFoundError):
    """There is no such trace, or a run holds none."""

    code = "UNKNOWN_TRACE"

    def __init__(self, message: str = "No stored trace has this trace_id.") -> None:
        super().__init__(message)


class DuplicateRuleError(IrisError):
    """Deployed rules, listed in `existing`, have this name already."""

    code = "DUPLICATE_RULE"

    def __init__(self, message: str, existing: list[dict[str, Any]]) -> None:
        super().__init__(message)
        self.existing = existing


class ForbiddenError(IrisError):
    """The key's role does not allow this."""

    code = "FORBIDDEN"


class KeyReusedError(IrisError):
    """An idempotency key came again with something else to store."""

    code = "INVALID_ARGUMENT"


class BudgetExceededError(IrisError):
    """A call could cost more than is allowed."""

    code = "BUDGET_EXCEEDED"
