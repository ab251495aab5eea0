"""A failed call, as an object that tells a model what to do next."""

import logging
from collections.abc import Sequence
from typing import Any

from iris_core.errors import IrisError
from iris_core.judging.masking import Masker, mask_text
from iris_core.rules.custom.definition import InvalidRuleError
from iris_core.rules.custom.file import RulesFileError

_log = logging.getLogger(__name__)

RECOVERY = {
    "INVALID_ARGUMENT": "Correct the argument that the message names, and call again.",
    "UNKNOWN_TRACE": "Find the id with get_traces, or store the trace with log_trace.",
    "DUPLICATE_RULE": "Choose another name, or pass replace: true.",
    "INVALID_RULE_CONFIG": "Correct the rule's definition, and call again.",
    "FORBIDDEN": "Tell the user that this needs a key with another role.",
    "JUDGE_NOT_ENABLED": "Show the user how to turn it on. evaluate_output needs no key.",
    "JUDGE_UNKNOWN_MODEL": "Choose a model with a known price, or ask the user to set its price.",
    "BUDGET_EXCEEDED": "Use a cheaper model or less text, or ask the user to raise the limit.",
    "PROVIDER_ERROR": "There is no verdict. If it is retryable, try again after any retryAfterMs.",
    "JUDGE_FAILED": "No citation was checked. Remove the cause in the message, and call again.",
    "STORAGE_ERROR": "Try again if it is retryable; otherwise show the user the message.",
    "INTERNAL_ERROR": "Tell the user that the server's log has the details.",
}
"""The first step after each error code."""

_DETAILS = {"field": "field", "valid": "valid", "kind": "kind", "retry_after_ms": "retryAfterMs"}


def error_reply(error: Exception, maskers: Sequence[Masker]) -> dict[str, Any]:
    """Describe an error. Its `code`, `retryable`, `field`, `valid` and `kind` are passed on."""
    if not isinstance(error, IrisError):
        _log.error("A call failed", exc_info=error)
        return _described("INTERNAL_ERROR", "Iris failed on this call.", retryable=False)
    message = mask_text(str(error), maskers)
    reply = _described(_code(error), message, getattr(error, "retryable", False))
    for attribute, key in _DETAILS.items():
        if detail := getattr(error, attribute, None):
            reply["error"][key] = mask_text(detail, maskers) if key == "field" else detail
    return reply


def _code(error: IrisError) -> str:
    if isinstance(error, InvalidRuleError):
        return "INVALID_RULE_CONFIG"
    if isinstance(error, RulesFileError):
        return "STORAGE_ERROR"
    return getattr(error, "code", "INVALID_ARGUMENT")


def _described(code: str, message: str, retryable: bool) -> dict[str, Any]:
    recovery = [RECOVERY.get(code, "Show the user the message.")]
    error = {"code": f"IRIS_{code}", "message": message, "recovery": recovery}
    return {"error": error | {"retryable": retryable}}
