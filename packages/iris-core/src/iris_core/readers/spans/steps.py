"""A trace's tool calls. One call may show as a request, as a span and in every later prompt."""

from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic_core import from_json

from ...subject.retrieval import QUERY_KEYS, documents_of
from ...subject.steps import span_failed
from ..loose import Object, as_text, decoded, dig, digest, label, milliseconds, obj, string
from ..messages import Called, Event, Returned, Said, error_text, result_of
from ..turn import Calls
from .conventions import Operation
from .cuts import is_cut, mended
from .dialects import FAILURE, result_event
from .tree import Tree

_NAMES = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name")
_IDS = ("gen_ai.tool.call.id", "tool.id", "tool_call.id", "ai.toolCall.id")
_ARGUMENTS = (
    *("gen_ai.tool.call.arguments", "ai.toolCall.args", "ai.toolCall.input", "tool_arguments"),
    *("gcp.vertex.agent.tool_call_args", "input.value", "traceloop.entity.input"),
)
_RESULTS = (
    *("gen_ai.tool.call.result", "ai.toolCall.result", "ai.toolCall.output", "tool_response"),
    *("gcp.vertex.agent.tool_response", "output.value", "traceloop.entity.output"),
)
# Google ADK adds this span around calls made in parallel.
_NOT_A_TOOL = "(merged tools)"


@dataclass(eq=False)
class TimedCall:
    """A tool call's fields. `ran` says that a span shows the tool to exist."""

    time: datetime
    fields: Object
    ran: bool = False


def current_turn(events: list[Event]) -> list[Event]:
    """Return what follows the last prompt."""
    prompts = [n for n, e in enumerate(events) if isinstance(e, Said) and e.role == "user"]
    return events[prompts[-1] + 1 :] if prompts else events


def tool_calls(tree: Tree, speakers: list[Operation]) -> list[TimedCall]:
    """Return the calls in order. `speakers` are the operations whose messages are read."""
    calls = _requested(speakers)
    waiting: dict[object, deque[TimedCall]] = {}
    for call in calls:
        for key in _keys(call.fields):
            waiting.setdefault(key, deque()).append(call)
    # Claude Code records a call's failure on a span below it.
    failures = {op.parent: op.get(FAILURE) for op in tree.operations if op.get(FAILURE)}
    runs = [
        TimedCall(op.span.start_time, _span_fields(op, failures.get(op)))
        for op in _tool_spans(tree)
    ]
    joined: set[TimedCall] = set()
    # Every join by id is made before any by arguments, and those before any by name alone.
    for strength in range(3):
        for run in runs:
            queue = waiting.get(_keys(run.fields)[strength]) if run not in joined else None
            while queue and queue[0] in joined:
                queue.popleft()
            if queue:
                request = queue.popleft()
                joined |= {request, run}
                run.fields = _merged(request.fields, run.fields)
    for run in runs:
        run.ran = not run.fields["error"]
    steps = [call for call in calls if call not in joined] + runs
    # Rules read retrievals from the spans only where there are no tool calls.
    steps += _retrievals(tree) if steps else ()
    return sorted(steps, key=lambda call: call.time)


def _retrievals(tree: Tree) -> Iterator[TimedCall]:
    """Leave out one inside a tool, whose result is what the model was given."""
    in_tool = tree.below(lambda op: op.span.kind == "TOOL")
    for op in tree.operations:
        if op.span.kind != "TOOL" and op not in in_tool and (found := documents_of(op.span)):
            fields = {
                "tool_name": "retrieve_documents",
                "input": decoded(op.get(*QUERY_KEYS)),
                "output": found,
                "latency_ms": milliseconds(op.span.start_time, op.span.end_time),
            }
            yield TimedCall(op.span.start_time, fields, ran=True)


def _keys(fields: Object) -> tuple[object, object, object]:
    name = fields["tool_name"]
    return fields["call_id"] or object(), (name, digest(fields["input"])), (name,)


def _merged(requested: Object, ran: Object) -> Object:
    merged = {**requested, **{key: value for key, value in ran.items() if value is not None}}
    # The model's own arguments are free of the wrapping that tracers add.
    merged["input"] = ran["input"] if requested["input"] is None else requested["input"]
    return {"error": None, **merged, "tool_name": requested["tool_name"]}


def _requested(speakers: list[Operation]) -> list[TimedCall]:
    calls: list[TimedCall] = []
    known: dict[str, list[Object]] = {}
    for op in speakers:
        shown, repeats = Calls(), Counter[str]()
        for event in _under_reply_ids(current_turn(op.prompt)):
            if isinstance(event, Called):
                shown.call(event)
            elif isinstance(event, Returned):
                shown.answer(event)
        for fields in shown.all:
            key = _identity(fields)
            repeats[key] += 1
            same = known.setdefault(key, [])
            if len(same) < repeats[key]:
                same.append(fields)
                calls.append(TimedCall(op.span.start_time, fields))
            elif "output" in fields:
                same[repeats[key] - 1].update(output=fields["output"], error=fields["error"])
        _answer(op.prompt, known)
        for event in current_turn(op.reply):
            if isinstance(event, Called):
                fields = Calls().call(event)
                known.setdefault(_identity(fields), []).append(fields)
                calls.append(TimedCall(op.end, fields, ran=event.hosted))
        _answer(op.reply, known)
    return calls


def _under_reply_ids(events: list[Event]) -> list[Event]:
    """A prompt may list a call under its item's id, and only the result under the call's own."""
    called = {event.id for event in events if isinstance(event, Called)}
    returned = dict.fromkeys(event.id for event in events if isinstance(event, Returned))
    spare = deque(call_id for call_id in returned if call_id and call_id not in called)
    return [
        event._replace(id=spare.popleft())
        if spare
        and isinstance(event, Called)
        and event.id
        and event.id not in returned
        and not event.hosted
        else event
        for event in events
    ]


def _identity(fields: Object) -> str:
    return fields["call_id"] or digest(fields["tool_name"], fields["input"])


def _answer(events: list[Event], known: dict[str, list[Object]]) -> None:
    """Some tracers record only what is new in each prompt: a result without its call."""
    for event in reversed(events):
        same = known.get(event.id or "") if isinstance(event, Returned) else None
        if same and isinstance(event, Returned) and "output" not in same[-1]:
            same[-1].update(output=event.output, error=event.error)


def _tool_spans(tree: Tree) -> Iterator[Operation]:
    """Leave out a span that only repeats the one around it, as an MCP server's does."""
    nearest: dict[Operation | None, str] = {}
    for op in sorted(tree.operations, key=lambda op: op.depth):
        around = "" if op.span.kind == "LLM" else nearest.get(op.parent, "")
        nearest[op] = _name(op) if op.span.kind == "TOOL" else around
    for op in tree.operations:
        if op.span.kind == "TOOL" and _name(op) not in (nearest.get(op.parent), _NOT_A_TOOL):
            yield op


def _name(op: Operation) -> str:
    return label(op.get(*_NAMES)) or label(op.span.name.removeprefix("execute_tool ")) or "unnamed"


def _span_fields(op: Operation, failure_below: Any) -> Object:
    result = op.get(*_RESULTS)
    result = result_event(op.span) if result is None else result
    # Some tracers write every result as JSON, so that a text has quotes and escaped line breaks.
    if string(result).startswith('"'):
        with suppress(ValueError):
            result = from_json(result)
    output, error = result_of(result)
    return {
        "tool_name": _name(op),
        "call_id": label(op.get(*_IDS) or dig(decoded(result), "tool_call_id")),
        "input": _arguments(mended(op.get(*_ARGUMENTS))),
        "output": output,
        "error": span_error(op) or error or (failure_below and as_text(failure_below)),
        "truncated": is_cut(result) or None,
        "started_at": op.span.start_time,
        "latency_ms": milliseconds(op.span.start_time, op.span.end_time),
    }


def _arguments(value: Any) -> Any:
    """OpenLLMetry records a Python call's `args` and `kwargs`, or LangChain's `input_str`."""
    wrapper = obj(value)
    if wrapper.keys() == {"args", "kwargs"}:
        return wrapper["args"] or wrapper["kwargs"]
    if "input_str" in wrapper:
        return wrapper.get("inputs") or decoded(wrapper["input_str"])
    return value


def span_error(op: Operation, otherwise: str = "") -> str | None:
    """Return why a span failed, if it did. `otherwise` stands in for a reason not recorded."""
    span = op.span
    if failure := op.get(FAILURE):
        return as_text(failure)
    if span.status_code == "UNSET" and op.get("error.type"):
        span = span.model_copy(update={"status_code": "ERROR"})
    if not span_failed(span):
        return None
    raised = {
        **op.attributes,
        **next((e.attributes or {} for e in span.events if e.name == "exception"), {}),
    }
    kind = raised.get("exception.type") or raised.get("error.type")
    described = ": ".join(as_text(part) for part in (kind, raised.get("exception.message")) if part)
    return error_text(string(span.status_message).strip() or described or otherwise)
