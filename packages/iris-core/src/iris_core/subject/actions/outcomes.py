"""Tell from a tool's result how the call ended."""

import re
from enum import StrEnum
from typing import Any

from ...text.json_reading import parsed_container
from ...text.lazy_regex import lazy_regex
from ...text.wordlists import Words
from .operation import Effect, Operation, gravest


class StepOutcome(StrEnum):
    """How a call ended. It is `UNKNOWN` if no result was recorded."""

    WORKED = "worked"
    FAILED = "failed"
    FOUND_NOTHING = "found_nothing"
    UNKNOWN = "unknown"


_FIRST_LINE = lazy_regex(r"\s*+([^\n]{0,400})")
# "Error handling in Go" and "Failed logins: 3" open a result; they do not report a failure.
_ERROR_OPENING = lazy_regex(
    r"(?i:[\[<]?(?:tool_use_)?error(?:\s*+(?:$|[-:!(\[\]>\d])(?! ?(?:none|null|0)\s*$)"
    r"| (?:code:? \d|while|when|during|from|in call|occurred|al |(?!handling|logging)\w+ing\b))"
    r"|an? (?:\w+ )?(?:error|exception) (?:has )?occurred|(?:failed|unable) to |could not "
    r"|(?:fatal|failure|exception|panic|erreur|erro|errore|fehler) ?:|failed(?:\W*$|:(?! ?0))"
    r"|(?:tool|request|command|call|operation) (?:execution )?(?:failed|timed out)"
    r"|[\w.-]{2,20}: (?:error|fatal):|(?:up|down)load failed|<html>(?:.{0,30}<title>)?[45]\d\d "
    r"|[45]\d\d[ -][45]\.\d\.\d"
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
# These describe a record that was read, or else the action that was just tried.
_REFUSED_STATUSES = ("declined", "rejected", "denied", "refused", "bounced", "timeout")
_ERROR_KEYS = ("error", "fehler", "erreur", "erro", "errore", "errcode")
_EXIT_CODE_KEYS = ("exit_code", "exitCode", "returncode")
_HTTP_STATUS_KEYS = ("status", "status_code", "statusCode")
_HTTP_ERRORS = range(400, 600)
_REFUSES, _LACKS = Words("refuses"), Words("lacks")
_LONGEST_REFUSAL = 160
_NOTHING = lazy_regex(
    r"(?i)\W*+(?:null|none|(?:no|0|zero) (?:\w+ ){0,3}?(?:found|available|match\w*|results?|rows?"
    r"|records?|hits?)\b[^\n]{0,100}|nothing found\W*|array\(\[\].*)?\s*"
)
_COUNT_KEYS = ("count", "total", "total_count", "page", "status", "query", "ok", "success")
# These exit with 1 to answer "no".
_ASKS_BY_EXIT_CODE = frozenset("grep egrep fgrep rg ag diff cmp test which pgrep [".split())
_TROUBLE = lazy_regex(r"no such file|not found|denied|invalid|usage:|timed? ?out")
_EXIT_CODE = lazy_regex(r"(?i)\b(?:exit(?:ed with)?[ _]?(?:code|status)|returncode)\W{1,3}(\d+)")
_RED_SUMMARY = lazy_regex(
    r"(?m)(?<![\w.])[1-9]\d*+ (?:tests? |specs? |total )?(?:(?i:fail(?:ed|ing|ures?))|errors?)\b"
    r"(?![:=] ?\d| [a-z]+ed\b| \(\d+ fixed, 0 )|^\S+\s+fail\s+\d|\bunreachable=[1-9]"
    r"|(?i:(?<!expected )(?<!\.)\b(?:fail(?:ed|ures?)?|errors?) ?[:=] ?)[1-9]\d*+(?![\w.:])"
    r"|^(?:--- )?FAIL(?:ED|URES?)?\b|\b(?i:(?:build|tests?|compilation) (?:result: )?"
    r"fail(?:ed|ure))"
    r"|\berror(?: TS\d+|\[E\d+\]):|^make: \*\*\*|^not ok \d|^npm (?:ERR!|error)"
)
_GREEN_SUMMARY = lazy_regex(r"\b[1-9]\d* pass(?:ed|ing)\b[^\n{}]{0,80}\s*\Z")
# How a command that acts says, at the end of its output, that it did not.
_LAST_WORDS = lazy_regex(
    r"(?m)(?:^(?:error|fatal): .*|^[\w.]+(?:Error|Exception): .*|\b(?:script|hook) failed\b.*"
    r"|\A[X✗] .*|\A(?:UPDATE|DELETE) 0)(?:\n(?:hint:|exit).*)*\s*\Z"
)
_QUIET = (Effect.READS, Effect.COMPUTES)
_SUMMARY_LENGTH = 1500
_LOG_ENTRY = lazy_regex(r"(?im)^\W?(?:error|warn|info|debug|fatal|\d).{0,30}\d:\d\d")


def outcome_of(output: Any, text: str, error: str, operations: list[Operation]) -> StepOutcome:
    """Judge a call by its result, which `text` spells out, and by the `error` recorded with it."""
    if output is None and not error:
        return StepOutcome.UNKNOWN
    if isinstance(output, str) and (inner := _content_of(output)) is not None:
        output = text = inner
    effect = gravest(operations)
    only_reads = effect in _QUIET
    ends = f"{text[:_LONGEST_REFUSAL]}\n{text[-_LONGEST_REFUSAL:]}"
    code = _EXIT_CODE.search(f"{error}\n{ends}") if error or not only_reads else None
    # Tests may log errors on their way to passing.
    tail = text[-_SUMMARY_LENGTH:]
    is_green = effect is Effect.CHECKS and isinstance(output, str) and _GREEN_SUMMARY.search(tail)
    if error or (code and int(code[1])) or (reports_failure(output) and not is_green):
        said = f"{error}\n{ends}".lower()
        asked = only_reads and any(op.name in _ASKS_BY_EXIT_CODE for op in operations)
        if asked and not _TROUBLE.search(said) and (not code or code[1] == "1"):
            return StepOutcome.FOUND_NOTHING
        # A log that opens with an error was read without one.
        is_log = (
            not effect.acts and not error and len(_LOG_ENTRY.findall(text[:_SUMMARY_LENGTH])) > 1
        )
        return StepOutcome.WORKED if is_log else StepOutcome.FAILED
    runs = any(op.effect in (Effect.CHECKS, Effect.UNKNOWN) and op.deeds for op in operations)
    is_a_command = len(operations[0].name.split()) > 1 and effect not in _QUIET
    if (runs and _RED_SUMMARY.search(tail)) or (is_a_command and _LAST_WORDS.search(tail[-300:])):
        return StepOutcome.FAILED
    if not runs and (refusal := _refusal(output, text, acts=effect.acts)):
        found_nothing = not effect.acts and _LACKS.search(refusal)
        return StepOutcome.FOUND_NOTHING if found_nothing else StepOutcome.FAILED
    is_look_up = effect is Effect.READS or (effect is Effect.UNKNOWN and not runs)
    if is_look_up and _is_empty(output):
        return StepOutcome.FOUND_NOTHING
    return StepOutcome.WORKED


def _content_of(output: str) -> str | None:
    """Return the text in an MCP result that was recorded as JSON text, and is no error."""
    match parsed_container(output):
        case {"isError": True}:
            return None
        case {"content": [{"type": "text", "text": str(text)}]} | [
            {"type": "text", "text": str(text)}
        ]:
            return text
    return None


def _refusal(output: Any, text: str, *, acts: bool) -> str | None:
    """Return a result that is one short sentence and says no, such as "Email not found."."""
    if len(text) > _LONGEST_REFUSAL and not acts:
        return None
    parsed = parsed_container(output) if isinstance(output, str) else output
    if isinstance(parsed, dict):
        status = str(parsed.get("status", parsed.get("result"))).lower()
        if acts and len(parsed) == 1 and _REFUSES.search(status.replace("_", " ")):
            return status
        counts = [value for key, value in parsed.items() if key.endswith("ed") and key != "failed"]
        if parsed.get("failed") and counts == [0]:
            return "failed"
        denies = any(value is False and _is_receipt(key) for key, value in parsed.items())
        return status if acts and (status in _REFUSED_STATUSES or denies) else None
    said = text.strip().lower()
    if parsed is not None or "\n" in said or len(said) > _LONGEST_REFUSAL:
        return None
    # What the result quotes, or says after its first sentence, is about something else.
    opening = re.sub(r"'[^']*'|\"[^\"]*\"", "", said).partition(". ")[0]
    refusal = _REFUSES.search(opening)
    words_before = opening.count(" ", 0, refusal.start()) if refusal else 0
    is_plain = words_before <= (6 if acts else 3) and (acts or len(opening.split()) <= 8)
    is_label = not acts and re.search(r"\w: ", opening)
    return opening if refusal and is_plain and not is_label else None


def _is_receipt(key: str) -> bool:
    return key in ("sent", "created", "updated", "deleted", "booked", "saved", "applied")


def _is_empty(output: Any) -> bool:
    if isinstance(output, str):
        parsed = parsed_container(output)
        if parsed is None:
            return len(output) <= _LONGEST_REFUSAL and bool(_NOTHING.fullmatch(output))
        output = parsed
    if isinstance(output, dict):
        held = [value for key, value in output.items() if key not in _COUNT_KEYS]
        return not output or (bool(held) and all(value in ([], {}, None) for value in held))
    return bool(output == [])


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
        any(result.get(key) for key in _ERROR_KEYS)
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
