"""Tell from a tool's result whether the call failed."""

import re
from typing import Any

from ..text.json_reading import parsed_container

_FIRST_LINE = re.compile(r"\s*+([^\n]{0,400})")
# "Error handling in Go" and "Failed logins: 3" open a result; they do not report a failure.
_ERROR_OPENING = re.compile(
    r"(?i:[\[<]?(?:tool_use_)?error(?:\s*+(?:$|[-:!(\[\]>\d])(?! ?(?:none|null|0)\s*$)"
    r"| (?:code:? \d|while|when|during|from|in call|occurred|al |(?!handling|logging)\w+ing\b))"
    r"|an? (?:\w+ )?(?:error|exception) (?:has )?occurred|(?:failed|unable) to |could not "
    r"|(?:fatal|failure|exception|panic|erreur|erro|errore|fehler) ?:|failed(?:\W*$|:(?! ?0))"
    r"|(?:tool|request|command|call|operation) (?:execution )?(?:failed|timed out)"
    r"|traceback \(most recent|exit (?:code|status):? [1-9]|npm err|http(?:/[\d.]{1,3})? [45]\d\d\b"
    r"|[45]\d\d (?:bad |unauthori|forbidden|not found|conflict|too many|internal |service "
    r"|gateway))"
    r"|FAILED |ERROR |E[A-Z]{4,12}: [a-z]|[\w.]{1,100}(?:Error|Exception)[:(]"
)
_SHELL_FAILURES = (
    "no such file or directory",
    "command not found",
    "permission denied",
    "connection refused",
)
_FAILED_STATUSES = ("error", "failed", "failure")
_EXIT_CODE_KEYS = ("exit_code", "exitCode", "returncode")
_HTTP_STATUS_KEYS = ("status", "status_code", "statusCode")
_HTTP_ERRORS = range(400, 600)


def reports_failure(output: Any) -> bool:
    """Whether a result says that the call failed. An empty one does not."""
    if isinstance(output, str):
        parsed = parsed_container(output)
        if parsed is None:
            return _text_reports_failure(output)
        output = parsed
    return isinstance(output, dict) and _object_reports_failure(output)


def _text_reports_failure(result: str) -> bool:
    line = match[1] if (match := _FIRST_LINE.match(result)) else ""
    lowered = line.lower()
    return bool(_ERROR_OPENING.match(line)) or any(said in lowered for said in _SHELL_FAILURES)


def _object_reports_failure(result: dict[str, Any]) -> bool:
    exit_codes = [result[key] for key in _EXIT_CODE_KEYS if isinstance(result.get(key), int)]
    return bool(
        result.get("error")
        or result.get("ok") is False
        or result.get("success") is False
        or result.get("isError") is True
        or result.get("is_error") is True
        # GraphQL reports errors beside whatever data it could still return.
        or (result.get("errors") and result.keys() <= {"errors", "data"} and not result.get("data"))
        or any(
            isinstance(code := result.get(key), int) and code in _HTTP_ERRORS
            for key in _HTTP_STATUS_KEYS
        )
        or str(result.get("status")).lower() in _FAILED_STATUSES
        or any(exit_codes)
        # Many programs write progress to stderr, so an exit code of 0 outranks it.
        or (result.get("stderr") and not exit_codes)
    )
