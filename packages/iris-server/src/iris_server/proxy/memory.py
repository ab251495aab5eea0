"""A journal's entries as turns. The proxy cannot see where a turn ends, so a pause ends one."""

import time
from collections import deque
from typing import Any

from iris_core.guard.conversations import UNLIMITED
from iris_core.guard.guard import Guard
from iris_core.model.trace import Tool, ToolCall, Trace
from iris_core.readers.loose import Object, as_text, decoded, obj, objects, string
from iris_core.subject.subject import HISTORY_TURNS

PAUSE_SECONDS = 300
CALLS_A_TURN = 200
_FORGOTTEN_SECONDS = 3600
_MOST_CALLS = 400
# Far more than a model is shown of one result. Reading takes seconds a megabyte.
_HEAD, _TAIL = 400_000, 100_000


class Memory:
    """What the agent has read through any of the client's proxies."""

    def __init__(self) -> None:
        self._turns: deque[Trace] = deque(maxlen=HISTORY_TURNS)
        self._calls: list[ToolCall] = []
        self._tools: dict[str, list[Tool]] = {}
        self._last = time.time()
        self._guard: Guard | None = None

    def take(self, entries: list[Object], guard: Guard) -> None:
        """Add entries, and bring the guard up to date."""
        is_stale = guard is not self._guard
        for entry in entries:
            if "tools" in entry:
                self._tools[entry["server"]] = list(map(Tool.model_validate, entry["tools"]))
                is_stale = True
                continue
            is_stale |= self._pass_time(entry["at"])
            call = ToolCall.model_validate(entry["call"], context=UNLIMITED)
            self._calls.append(call)
            if not is_stale:
                guard.record(call.tool_name, call.input, output=call.output, error=call.error)
        if self._pass_time(time.time()) or is_stale:
            tools = [tool for listed in self._tools.values() for tool in listed]
            under_way = _turn(self._calls).model_copy(update={"tools": tools or None})
            guard.follow([*self._turns, under_way])
        self._guard = guard

    def _pass_time(self, now: float) -> bool:
        """End the turn, or forget them all, if that is due. Returns whether it was."""
        pause, self._last = now - self._last, max(now, self._last)
        if pause < PAUSE_SECONDS and len(self._calls) < CALLS_A_TURN:
            return False
        self._turns.extend([_turn(self._calls)] if self._calls else [])
        self._calls = []
        while sum(len(turn.tool_calls or ()) for turn in self._turns) > _MOST_CALLS:
            self._turns.popleft()
        if pause > _FORGOTTEN_SECONDS:
            self._turns.clear()
        return True


def _turn(calls: list[ToolCall]) -> Trace:
    return Trace.model_construct(agent_name="agent", tool_calls=list(calls))


def outcome_of(reply: Object) -> Object:
    """Return the `output`, `error` and `truncated` of a call, from the reply to it."""
    result = obj(reply.get("result"))
    parts = [*objects(result.get("content")), *objects(result.get("contents"))]
    texts = [_text_of(part) for part in parts]
    if (structured := result.get("structuredContent")) is not None:
        texts += _new_texts(structured, "\n".join(texts))
    if "error" in reply:
        texts = [string(obj(reply["error"]).get("message"))]
    text = "\n".join(filter(None, texts))
    is_cut = len(text) > _HEAD + _TAIL
    text = f"{text[:_HEAD]}\n{text[-_TAIL:]}" if is_cut else text
    has_failed = "error" in reply or result.get("isError") is True
    said = {"error": text or "The tool reported an error."} if has_failed else {"output": text}
    return said | ({"truncated": True} if is_cut else {})


def _text_of(part: Object) -> str:
    named = (obj(part.get("resource")).get("text"), part.get("text"), part.get("description"))
    return next(filter(None, map(string, named)), "")


def _new_texts(structured: Any, shown: str) -> list[str]:
    """Servers mostly repeat a structure as text, but clients differ in which a model gets."""
    if structured in ({"result": shown}, decoded(shown)):
        return []
    return [as_text(structured)]
