"""What an agent gave back and what its spans show, as one trace."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Self

from ..errors import InvalidTraceError, IrisError
from ..model.expect import Expect
from ..model.limits import Limits
from ..model.parse import parse_trace, too_large
from ..model.trace import Trace
from ..readers.exchanges import messages_in
from ..readers.loose import as_text, decoded
from ..readers.reader import Reader
from ..readers.records import traces_in
from ..readers.spans.assemble import assemble
from ..readers.spans.decode import Located, spans_in
from ..readers.usage import total_usage
from .cases import Prompt, Script

_OF_THE_CASE = ("expect", "expected", "evaluate", "eval_type", "run_id", "source", "external_id")


@dataclass(frozen=True)
class Reply:
    """A JSON value or an error. `telemetry` holds spans, decoded or as the SDK dumps them."""

    value: Any = None
    error: str | None = None
    latency_ms: float | None = None
    telemetry: Sequence[Any] = field(default=())
    text: str | None = None
    """What `value` was decoded from."""

    @classmethod
    def printed(cls, content: bytes, latency_ms: float, telemetry: Sequence[Any]) -> Self:
        """Read what a program wrote: JSON, lines of JSON, or the answer itself."""
        text = content.decode("utf-8-sig", errors="replace").strip()
        value = decoded(text)
        if value is text:
            lines = [decoded(line) for line in text.splitlines() if line.strip()]
            if lines and all(isinstance(line, dict) for line in lines):
                value = lines
            elif lines and _is_trace(lines[-1]):  # after some logging
                value = lines[-1]
            elif text.startswith('"'):
                try:
                    value = json.loads(text)
                except ValueError:
                    value = text
        return cls(None if value == "" and telemetry else value, None, latency_ms, telemetry, text)


def trace_of(
    reply: Reply,
    script: Script,
    prompt: Prompt,
    session_id: str | None,
    readers: Sequence[Reader],
    limits: Limits,
) -> Trace:
    """Return the turn's trace. What the agent returned outranks what its spans say."""
    fields: dict[str, Any] = {}
    error = reply.error
    try:
        fields = _seen(reply.telemetry, limits)
        returned = _returned(reply, prompt, readers, limits)
        metadata = fields.get("metadata", {}) | returned.get("metadata", {})
        fields |= returned | {"metadata": metadata}
    except IrisError as fault:
        error = f"The agent's reply cannot be read: {fault}"
    metadata = fields.get("metadata", {})
    if error:
        fields.pop("output", None)
        metadata["error"] = error.encode(errors="replace").decode()
    own: dict[str, Any] = {
        "agent_name": script.agent_name or fields.get("agent_name", "agent"),
        "input": prompt.input,
        "metadata": metadata or None,
        "latency_ms": fields.get("latency_ms", reply.latency_ms and round(reply.latency_ms, 1)),
        "timestamp": datetime.now(UTC),
        "session_id": session_id,
    }
    kept = {name: value for name, value in fields.items() if name not in _OF_THE_CASE}
    trace = prompt.applied_to(Trace.model_construct(**(kept | own)))
    # Even a case with no expectations expects an answer.
    trace.expect = trace.expect or (Expect.model_construct() if metadata.get("error") else None)
    return trace


def _seen(telemetry: Sequence[Any], limits: Limits) -> dict[str, Any]:
    """All the spans are one turn's, whatever their trace ids."""
    found = (
        r
        for item in telemetry
        for r in ([item] if isinstance(item, Located) else spans_in(item, limits))
    )
    spans = [located.span for located in found if isinstance(located, Located)]
    if not spans:
        return {}
    fields = _fields(assemble("turn", spans, limits))
    # The runner saw the whole turn: how long it took, and whether it ended in an error.
    fields.pop("latency_ms", None)
    fields.get("metadata", {}).pop("error", None)
    del fields["agent_name"]
    return fields


def _returned(
    reply: Reply, prompt: Prompt, readers: Sequence[Reader], limits: Limits
) -> dict[str, Any]:
    value = reply.value
    if value is None:
        return {}
    if len(reply.text or as_text(value)) > limits.trace_bytes:
        raise too_large(limits)
    if _is_trace(value):
        return _own_trace(value, prompt, readers, limits)
    turns = traces_in(value, readers, limits) if isinstance(value, dict | list) else None
    if turns is None:
        answer = value if isinstance(value, str) else reply.text or as_text(value)
        return _fields(parse_trace({"agent_name": "agent", "output": answer}, limits))
    if not turns:
        raise InvalidTraceError("it holds no turn")
    # An agent may speak to its model as the user, which a reader takes for a new turn.
    asked = [n for n, turn in enumerate(turns) if prompt.input.strip() in (turn.input or "")]
    is_first = prompt.case_key.endswith("/turn-1") or len(turns) == 1
    own = turns[asked[-1] if asked else 0 if is_first else -1 :]
    fields = _fields(own[-1])
    fields["tool_calls"] = [call for turn in own for call in turn.tool_calls or ()]
    if model_calls := [call for turn in own for call in turn.model_calls or ()]:
        fields |= {"model_calls": model_calls, "token_usage": total_usage(model_calls)}
    for name in ("agent_name", "latency_ms"):
        fields.pop(name, None)
    return fields


def _own_trace(
    value: dict[str, Any], prompt: Prompt, readers: Sequence[Reader], limits: Limits
) -> dict[str, Any]:
    """Without `agent_name` it may be a framework's state, which has keys of its own."""
    if "agent_name" in value:
        return _fields(parse_trace(value, limits))
    told = {}
    if "tool_calls" not in value and messages_in(value.get("messages")):
        told = _returned(Reply(value["messages"]), prompt, readers, limits)
    known = Trace.model_fields.keys() - {"input", "messages" if told else ""}
    own = {key: item for key, item in value.items() if key in known}
    return told | _fields(parse_trace({"agent_name": "agent", **own}, limits))


def _is_trace(value: Any) -> bool:
    if not isinstance(value, dict) or "role" in value or "type" in value:
        return False
    return "agent_name" in value or "tool_calls" in value or isinstance(value.get("output"), str)


def _fields(trace: Trace) -> dict[str, Any]:
    return {
        name: value for name, value in trace if value is not None and name in Trace.model_fields
    }
