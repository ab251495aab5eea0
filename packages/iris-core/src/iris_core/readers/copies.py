"""Turns that a forked or resumed session repeats from another."""

from typing import NamedTuple

from ..model.trace import Trace

TRANSCRIPTS = ("claude-code", "codex", "gemini-cli")


def is_copy(trace: Trace, of: Trace) -> bool:
    """Whether a turn with the id of `of` is another session's copy, and no earlier than it."""
    return trace.source in TRANSCRIPTS and _is_copy(_marks(trace), _marks(of))


class Copies:
    """Remembers a little of each turn in the input, to know a copy when it comes."""

    def __init__(self) -> None:
        self._seen: dict[int, _Marks] = {}

    def repeats(self, trace: Trace) -> bool:
        """Whether this turn only repeats one that was read before."""
        if trace.source not in TRANSCRIPTS:
            return False
        marks = _marks(trace)
        return _is_copy(marks, self._seen.setdefault(hash(trace.external_id), marks))


class _Marks(NamedTuple):
    session: int
    content: int
    time: float


def _marks(trace: Trace) -> _Marks:
    calls = tuple(call.call_id for call in trace.tool_calls or () if not call.automatic)
    time = trace.timestamp.timestamp() if trace.timestamp else 0
    return _Marks(hash(trace.session_id), hash((trace.input, trace.output, calls)), time)


def _is_copy(later: _Marks, first: _Marks) -> bool:
    is_same = later.content == first.content and later.time >= first.time
    return is_same and later.session != first.session
