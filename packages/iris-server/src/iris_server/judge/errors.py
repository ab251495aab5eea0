"""Why a judge gave no verdict. `code` is the MCP error code without its prefix."""

from typing import Literal

from iris_core.errors import IrisError

FailureKind = Literal[
    "auth", "rate_limit", "bad_request", "server_error", "timeout", "malformed_response"
]


class JudgeNotEnabledError(IrisError):
    """The provider has no key or endpoint, or its SDK is not installed."""

    code = "JUDGE_NOT_ENABLED"


class UnknownModelError(IrisError):
    """The model has no price, so no cap could hold."""

    code = "JUDGE_UNKNOWN_MODEL"
    field = "model"


class JudgeFailedError(IrisError):
    """Sources were found, and none could be judged."""

    code = "JUDGE_FAILED"


class ProviderError(IrisError):
    """A request to the model failed. If `may_be_billed`, the model may have worked on it."""

    code = "PROVIDER_ERROR"

    def __init__(
        self,
        kind: FailureKind,
        message: str,
        *,
        retry_after_ms: int | None = None,
        may_be_billed: bool = False,
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.retryable = kind not in ("auth", "bad_request")
        self.retry_after_ms = retry_after_ms
        self.may_be_billed = may_be_billed


class SchemaRefusedError(ProviderError):
    """The model or its server has no structured output."""
