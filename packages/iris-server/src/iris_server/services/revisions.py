"""What becomes of a stored trace when one with the same source and external id arrives."""

import hashlib
from collections.abc import Callable
from typing import Any

from iris_core.model.limits import Limits
from iris_core.model.trace import StoredTrace, Trace
from iris_core.readers.copies import is_copy
from iris_core.readers.logged_turn import LoggedTurn

Merge = Callable[[StoredTrace, Trace], Trace]
"""Combines a stored trace with an arriving one. It must be pure, as it may be called again."""

# A span's id is left out because one that was not sent is drawn anew each time.
_NOT_CONTENT: dict[str, Any] = {
    **dict.fromkeys(("trace_id", "created_at", "revision", "external_id"), True),
    "spans": {"__all__": {"span_id"}},
}


def content_digest(trace: StoredTrace) -> str:
    """Return a hash that is the same when the same trace is sent again."""
    content = trace.model_dump_json(exclude=_NOT_CONTENT, exclude_none=True)
    return hashlib.sha256(content.encode()).hexdigest()[:32]


def combined(stored: StoredTrace, arriving: Trace, limits: Limits) -> Trace:
    """Join OpenTelemetry spans. Any other trace replaces the stored one, unless it says less."""
    from iris_core.readers.spans.assemble import SOURCE, assemble

    if stored.source == SOURCE and stored.external_id and stored.spans and arriving.spans:
        return assemble(stored.external_id, [*stored.spans, *arriving.spans], limits)
    if is_copy(arriving, stored):
        return stored
    says_less = _is_earlier_state(arriving, stored) or _is_retold(arriving, stored)
    kept = stored if says_less else arriving
    if isinstance(arriving, LoggedTurn) and arriving.timestamp:
        # Its time may be borrowed from a later turn, so the earliest is nearest the truth.
        earliest = min(arriving.timestamp, stored.timestamp or arriving.timestamp)
        return kept.model_copy(update={"timestamp": earliest})
    return kept


def _is_retold(again: Trace, first: Trace) -> bool:
    """A later request in a log repeats the old turns, and an old copy of a transcript may stop
    just after an answer. Both lack some of what the turn used."""
    is_same = (again.input, again.output) == (first.input, first.output)
    return is_same and _results(again) <= _results(first) and _counted(again) < _counted(first)


def _results(trace: Trace) -> int:
    return sum(call.output is not None for call in trace.tool_calls or ())


def _counted(trace: Trace) -> tuple[int, int]:
    calls = trace.model_calls or ()
    return sum(call.token_usage is not None for call in calls), len(calls)


def _is_earlier_state(part: Trace, whole: Trace) -> bool:
    spans, all_spans = ({span.span_id for span in t.spans or ()} for t in (part, whole))
    if spans and spans < all_spans:
        return True
    calls, all_calls = ([(c.tool_name, c.input) for c in t.tool_calls or ()] for t in (part, whole))
    # What a turn last said before it went on is its output for the time being.
    said = [None, *(message.content for message in whole.messages or ())]
    is_unfinished = part.output != whole.output and part.output in said
    goes_on = is_unfinished or (part.output == whole.output is None and calls != all_calls)
    return part.input == whole.input and calls == all_calls[: len(calls)] and goes_on
