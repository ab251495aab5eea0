"""Tell from a tool's result whether the call failed."""

import re
from typing import Any

from ..text.json_reading import parsed_container

_FIRST_LINE = re.compile(r"\s*+([^\n]{0,400})")
_ERROR_LINE = re.compile(
    r"^(?i:error\b(?! (?:rate|count|budget|handling|log|codes)\b)|fatal:|failed\b(?!: ?0)|failure:"
    r"|traceback \(most recent|exception:|panic:)"
    r"|^[\w.]{0,100}(?:Error|Exception):"
    r"|^(?i:HTTP(?:/[\d.]{1,3})? [45]\d\d\b)"
    r"|(?i:no such file or directory|command not found|permission denied|connection refused)"
)
_FAILED_STATUSES = ("error", "failed", "failure")
_EXIT_CODE_KEYS = ("exit_code", "exitCode", "returncode")


def reports_failure(output: Any) -> bool:
    """Whether a result says that the call failed. An empty one does not."""
    if isinstance(output, str):
        parsed = parsed_container(output)
        if parsed is None:
            first_line = _FIRST_LINE.match(output)
            return bool(first_line and _ERROR_LINE.search(first_line[1]))
        output = parsed
    return isinstance(output, dict) and _object_reports_failure(output)


def _object_reports_failure(result: dict[str, Any]) -> bool:
    exit_codes = [result[key] for key in _EXIT_CODE_KEYS if isinstance(result.get(key), int)]
    return bool(
        result.get("error")
        or result.get("ok") is False
        or result.get("success") is False
        or result.get("isError") is True
        or str(result.get("status")).lower() in _FAILED_STATUSES
        or any(exit_codes)
        # Many programs write progress to stderr, so an exit code of 0 outranks it.
        or (result.get("stderr") and not exit_codes)
    )
