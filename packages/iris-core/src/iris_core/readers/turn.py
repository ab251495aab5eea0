"""One user turn, built up from its events."""

from collections import deque
from datetime import datetime
from typing import Any, NamedTuple

from ..errors import LimitError
from ..model.limits import Limits
from ..model.parse import too_large
from ..model.trace import ModelCall
from .catalogue import catalogue
from .loose import Object, as_text, digest, milliseconds
from .messages import Called, Event, Returned, Said
from .reader import Document
from .usage import total_usage

_UUID_LENGTH = 32


class Handed(NamedTuple):
    """Outside content that the application gave the agent, which made no call for it."""

    name: str
    arguments: Any
    output: Any
    truncated: bool = False


class Calls:
    """Tool calls in order, each paired with its result by id, or else by name and order."""

    def __init__(self) -> None:
        self.all: list[Object] = []
        self.by_id: dict[str | None, Object] = {}
        self._waiting: dict[str | None, deque[Object]] = {}

    def call(self, called: Called) -> Object:
        """Add a call, and return its fields."""
        call = {"tool_name": called.name, "input": called.arguments, "call_id": called.id}
        self.all.append(call)
        if called.id:
            self.by_id[called.id] = call
        for key in {called.id, called.name, None}:
            self._waiting.setdefault(key, deque()).append(call)
        return call

    def answer(self, returned: Returned, at: datetime | None = None) -> bool:
        """Give a result to the call that waits for it. Return whether there was one."""
        known_id = returned.id if returned.id in self.by_id else None
        if returned.id and not known_id and (self.by_id or not self.all):
            return False
        waiting = self._waiting.get(known_id or returned.name)
        while waiting:
            if "output" not in (call := waiting.popleft()):
                call.update(output=returned.output, error=call.get("error") or returned.error)
                if call.get("started_at"):
                    call["latency_ms"] = milliseconds(call["started_at"], at)
                return True
        return known_id is not None


class Turn:
    """Collects what happened after one prompt. `fields` are the trace fields known beforehand."""

    def __init__(self, place: Document, limits: Limits, **fields: Any) -> None:
        self.fields = fields
        self.metadata: Object = {}
        self.tools: list[Object] = []
        self.calls = Calls()
        self.model_calls: dict[object, ModelCall] = {}
        self.has_reply = False
        self._place = place.holding(None)
        self._limits = limits
        self._prompts: list[str] = []
        self._messages: list[Object] = []
        self._before_prompt = 0
        self._hosted: list[str] = []
        self._times: list[datetime] = []
        self._size = 0
        self._request = ModelCall()
        self._is_replying = False
        self._heard_at: datetime | None = None
        self._replied_at: datetime | None = None

    def add(self, event: Event | Handed, at: datetime | None = None) -> None:
        """Record an event, with its time if known. Past the size limit it is only counted."""
        self._size += sum(len(as_text(part)) for part in event[1:] if part)
        if self._size > self._limits.trace_bytes:
            return
        if isinstance(event, Called) or (isinstance(event, Said) and event.role == "assistant"):
            self.replying(at)
        else:
            self._is_replying, self._heard_at = False, at or self._heard_at
        if isinstance(event, Called):
            self.has_reply = True
            self.calls.call(event).update({"started_at": at} if at else {})
            self._hosted += [event.name] if event.hosted else []
        elif isinstance(event, Said):
            self._say(event)
        elif isinstance(event, Handed):
            call = self.calls.call(Called(None, event.name, event.arguments))
            call.update(output=event.output, truncated=event.truncated or None, automatic=True)
        elif not self.calls.answer(event, at):
            # The call is in an earlier request, or before the start of the file.
            self.add(Called(event.id, event.name or "unnamed", None, hosted=True))
            self.calls.all[-1].update(output=event.output, error=event.error)

    @property
    def has_answer(self) -> bool:
        """Whether the agent has spoken since its last call."""
        return self._answer()[0] is not None

    def replying(self, at: datetime | None) -> None:
        """Note that the model is answering, which it began to do when it last heard something."""
        if not self._is_replying:
            self._request = ModelCall(started_at=self._heard_at, after_step=len(self.calls.all))
        self._is_replying, self._replied_at = True, at

    def spent(self, key: object, call: ModelCall) -> None:
        """Place a request among the calls. One with the same key is an earlier count of it."""
        begun = self.model_calls.get(key, self._request)
        call.started_at, call.after_step = begun.started_at, begun.after_step
        call.latency_ms = milliseconds(begun.started_at, self._replied_at) or None
        call.token_usage = call.token_usage or begun.token_usage
        self.model_calls[key] = call

    def saw_time(self, moment: datetime | None) -> None:
        """Stretch the turn to include a moment."""
        if moment:
            self._times = [min([moment, *self._times]), max([moment, *self._times])]

    def finished(self) -> Document:
        """Return the turn's trace fields, or the limit that it broke."""
        if self._size > self._limits.trace_bytes:
            return self._place.holding(LimitError(f"this turn is {too_large(self._limits)}"))
        return self._place.holding(self._trace_fields())

    def _say(self, said: Said) -> None:
        if said.role == "user" and not (self.has_reply and self._prompts):
            self.has_reply, self._before_prompt = False, len(self._messages)
            self._prompts.append(said.text)
            return
        role = "assistant" if said.role == "assistant" else "user"
        self.has_reply |= role == "assistant"
        self._messages.append(
            {"role": role, "content": said.text, "after_step": len(self.calls.all)}
        )

    def _trace_fields(self) -> Object:
        answer, messages = self._answer()
        model_calls = list(self.model_calls.values())
        model = next((call.model for call in reversed(model_calls) if call.model), None)
        metadata = {key: value for key, value in {"model": model, **self.metadata}.items() if value}
        called = {call["tool_name"] for call in self.calls.all}
        return {
            "input": "\n\n".join(self._prompts) or None,
            "output": answer,
            "messages": messages or None,
            "tool_calls": self.calls.all or None,
            "tools": catalogue(self.tools, called, self._hosted),
            "model_calls": model_calls or None,
            "token_usage": total_usage(model_calls),
            "timestamp": self._times[0] if self._times else None,
            "latency_ms": (milliseconds(*self._times) or None) if self._times else None,
            "metadata": metadata or None,
            **self.fields,
        }

    def _answer(self) -> tuple[str | None, list[Object]]:
        """Split off the last thing that the agent said, unless it went on to call a tool."""
        messages, steps = self._messages, len(self.calls.all)
        spoken = [m["role"] == "assistant" and m["after_step"] == steps for m in messages]
        spoken[: self._before_prompt] = [False] * self._before_prompt
        if not any(spoken):
            return None, [message for message in messages if message["content"]]
        start = end = len(spoken) - spoken[::-1].index(True)
        while start and spoken[start - 1]:
            start -= 1
        answer = "\n\n".join(m["content"] for m in messages[start:end] if m["content"])
        return answer, [m for m in messages[:start] + messages[end:] if m["content"]]


def turn_id(session: str | None, own: str | None, *otherwise: Any) -> str:
    """Return a turn's external id. A UUID stands alone, since a forked session repeats it."""
    if own and len(own) >= _UUID_LENGTH:
        return own
    return digest(session, own or otherwise)
