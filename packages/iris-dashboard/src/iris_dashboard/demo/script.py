"""Turn a scripted turn into the trace that an instrumented agent would have sent."""

import json
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from random import Random
from typing import Any, NamedTuple

from iris_core.model.trace import Trace

_CHARACTERS_A_TOKEN = 4


class Agent(NamedTuple):
    """`context` is the tokens of its prompt before anything is said."""

    name: str
    model: str
    context: int


class Call(NamedTuple):
    """A tool call, and what the agent said before it."""

    tool: str
    arguments: dict[str, Any]
    result: Any = None
    error: str | None = None
    said: str | None = None


@dataclass
class Turn:
    """A request, the calls made for it and the answer. `fields` go into the trace as they are."""

    agent: Agent
    request: str
    calls: list[Call]
    answer: str
    fields: dict[str, Any] = field(default_factory=dict)


def traced(turn: Turn, start: datetime, dice: Random) -> Trace:
    """Give a turn its timings, token counts and spans."""
    recorder = _Recorder(turn.agent, start, dice)
    recorder.read(turn.request)
    for call in turn.calls:
        recorder.think(json.dumps(call.arguments))
        recorder.use(call)
    recorder.think(turn.answer)
    said = [{"content": c.said, "after_step": n} for n, c in enumerate(turn.calls) if c.said]
    return Trace.model_validate(
        {
            "agent_name": turn.agent.name,
            "input": turn.request,
            "output": turn.answer,
            "messages": said or None,
            "timestamp": start,
            "metadata": {"environment": "ci" if "run" in turn.fields else "production"},
            **recorder.recorded(),
            **turn.fields,
        }
    )


class _Recorder:
    def __init__(self, agent: Agent, start: datetime, dice: Random) -> None:
        self._agent = agent
        self._dice = dice
        self._start = self._now = start
        self._root = self._new_id()
        self._context = agent.context
        self._spans: list[dict[str, Any]] = []
        self._model_calls: list[dict[str, Any]] = []
        self._tool_calls: list[dict[str, Any]] = []

    def read(self, text: str) -> None:
        self._context += len(text) // _CHARACTERS_A_TOKEN

    def think(self, written: str) -> None:
        model = self._agent.model
        tokens = len(written) // _CHARACTERS_A_TOKEN + self._dice.randint(30, 140)
        latency = self._dice.randint(300, 700) + 9 * tokens
        attributes = {"gen_ai.operation.name": "chat", "gen_ai.request.model": model}
        self._model_calls.append(
            {
                "model": model,
                "token_usage": {"prompt_tokens": self._context, "completion_tokens": tokens},
                "latency_ms": latency,
                "span_id": self._span(f"chat {model}", "LLM", latency, attributes),
            }
        )
        self._context += tokens

    def use(self, call: Call) -> None:
        latency = self._dice.randint(2800, 3400) if call.error else self._dice.randint(60, 900)
        attributes = {
            "gen_ai.tool.name": call.tool,
            "gen_ai.tool.call.arguments": call.arguments,
            "gen_ai.tool.call.result": call.result,
        }
        self._span(call.tool, "TOOL", latency, attributes, call.error)
        sent = {"tool_name": call.tool, "input": call.arguments, "output": call.result}
        self._tool_calls.append(sent | {"error": call.error, "latency_ms": latency})
        self.read(json.dumps(call.result))

    def recorded(self) -> dict[str, Any]:
        root = {"name": self._agent.name, "span_id": self._root, "status_code": "OK"}
        return {
            "tool_calls": self._tool_calls,
            "model_calls": self._model_calls,
            "spans": [root | {"start_time": self._start, "end_time": self._now}, *self._spans],
            "latency_ms": (self._now - self._start) / timedelta(milliseconds=1),
        }

    def _span(
        self, name: str, kind: str, ms: int, attributes: dict[str, Any], error: str | None = None
    ) -> str:
        start, self._now = self._now, self._now + timedelta(milliseconds=ms)
        span_id = self._new_id()
        self._spans.append(
            {
                "name": name,
                "kind": kind,
                "span_id": span_id,
                "parent_span_id": self._root,
                "start_time": start,
                "end_time": self._now,
                "status_code": "ERROR" if error else "OK",
                "status_message": error,
                "attributes": attributes,
            }
        )
        return span_id

    def _new_id(self) -> str:
        return self._dice.randbytes(8).hex()
