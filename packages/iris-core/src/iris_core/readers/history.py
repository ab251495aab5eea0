"""The earlier turns of the sessions in an input, in bounded memory."""

from collections import OrderedDict

from ..model.trace import Trace
from ..subject.steps import is_step
from ..subject.subject import HISTORY_TURNS

_BUDGET_BYTES = 48 * 1024 * 1024
_OBJECT_BYTES = 2048


class History:
    """Remembers each session's last turns. Past its budget it forgets the longest-idle session."""

    def __init__(self) -> None:
        self._sessions: OrderedDict[str, list[tuple[Trace, int]]] = OrderedDict()
        self._bytes = 0

    def add(self, trace: Trace) -> tuple[Trace, ...]:
        """Remember a turn, and return those that came before it, oldest first."""
        if trace.session_id is None:
            return ()
        turns = self._sessions.pop(trace.session_id, [])
        self._bytes -= _size(turns)
        # A turn that is read again does not follow itself, or the turns that came after it.
        ids = [turn.external_id for turn, _ in turns]
        if trace.external_id and trace.external_id in ids:
            del turns[ids.index(trace.external_id) :]
        earlier = tuple(turn for turn, _ in turns)
        origin = _as_origin(trace)
        turns.append((origin, _OBJECT_BYTES + len(origin.model_dump_json(exclude_none=True))))
        while len(turns) > HISTORY_TURNS or _size(turns[1:]) > _BUDGET_BYTES:
            del turns[0]
        self._bytes += _size(turns)
        while self._bytes > _BUDGET_BYTES and self._sessions:
            self._bytes -= _size(self._sessions.popitem(last=False)[1])
        self._sessions[trace.session_id] = turns
        return earlier


def _size(turns: list[tuple[Trace, int]]) -> int:
    return sum(size for _, size in turns)


def _as_origin(trace: Trace) -> Trace:
    """Drop what no later turn reads."""
    spans = None if trace.tool_calls or not any(map(is_step, trace.spans or ())) else trace.spans
    return trace.model_copy(update={"spans": spans, "model_calls": None})
