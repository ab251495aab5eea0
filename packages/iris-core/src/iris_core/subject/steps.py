"""The agent's tool calls, whether they were sent as calls or as spans."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from ..model.evidence import Span, pointer_to
from ..model.lazy import cached_property
from ..model.trace import Tool, ToolCall, Trace, TraceSpan
from ..text.json_reading import parsed_container
from ..text.text import Text
from .failures import reports_failure
from .retrieval import QUERY_KEYS, documents_of

_NAME_KEYS = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name")
_ARGUMENT_KEYS = ("gen_ai.tool.call.arguments", "ai.toolCall.args", "input.value")
_RESULT_KEYS = ("gen_ai.tool.call.result", "ai.toolCall.result", "output.value")
# Frameworks raise these to pause or hand over, and tracers record them as errors.
_CONTROL_FLOW = frozenset(
    {"GraphInterrupt", "NodeInterrupt", "ParentCommand", "CallDeferred", "ApprovalRequired"}
)
_RETRIEVER = Tool.model_construct(name="retrieval", annotations={"readOnlyHint": True})


class _Part(NamedTuple):
    pointer: str
    value: Any


@dataclass(frozen=True)
class Step:
    """One tool call. `pointer` addresses it in the trace, and `tool` is its catalogue entry."""

    index: int
    name: str
    pointer: str
    tool: Tool | None
    truncated: bool
    started_at: datetime | None
    _name: _Part
    _input: _Part
    _output: _Part
    _error: _Part
    _flagged: bool
    _trace_id: str | None

    @cached_property
    def input(self) -> Any:
        """The arguments as JSON values, decoded if they were sent as JSON text."""
        sent = self._input.value
        parsed = parsed_container(sent) if isinstance(sent, str) else None
        return sent if parsed is None else parsed

    @property
    def output(self) -> Any:
        """The result as it was sent, or None if none was recorded."""
        return self._output.value

    @cached_property
    def arguments(self) -> Text:
        """The arguments as text."""
        return self._text(self._input, "tool_inputs")

    @cached_property
    def result(self) -> Text:
        """The result as text."""
        return self._text(self._output, "tool_outputs")

    @cached_property
    def error(self) -> Text:
        """The error that was recorded beside the result."""
        return self._text(self._error, "tool_outputs")

    @cached_property
    def failed(self) -> bool:
        """Whether the call was flagged as failed, or its result says so."""
        return self._flagged or reports_failure(self.output)

    @cached_property
    def signature(self) -> str:
        """Equal for two calls of one tool with the same arguments, whatever order or spacing."""
        arguments = json.dumps(self.input, sort_keys=True, ensure_ascii=False)
        return " ".join([self.name, *arguments.replace("\\n", " ").replace("\\t", " ").split()])

    def span(self, label: str = "") -> Span:
        """Return evidence for the call itself: its tool's name."""
        return self._text(self._name, "tool_calls").raw.whole(label)

    def _text(self, part: _Part, source: str) -> Text:
        return Text.of(part.value, part.pointer, f"{source}[{self.index}]", self._trace_id)


def steps_of(trace: Trace, trace_id: str | None = None) -> list[Step]:
    """Return the trace's tool calls or, if it has none, its tool and retrieval spans in order."""
    catalogue = {tool.name: tool for tool in trace.tools or ()}
    if trace.tool_calls:
        return [_call_step(n, call, catalogue, trace_id) for n, call in enumerate(trace.tool_calls)]
    spans = [(at, span) for at, span in enumerate(trace.spans or ()) if is_step(span)]
    spans.sort(key=lambda placed: placed[1].start_time)
    return [_span_step(n, at, span, catalogue, trace_id) for n, (at, span) in enumerate(spans)]


def is_step(span: TraceSpan) -> bool:
    """Whether a span ran a tool or fetched documents."""
    return span.kind == "TOOL" or bool(documents_of(span))


def span_failed(span: TraceSpan) -> bool:
    """Whether a span ended in an error, other than a framework's way of pausing."""
    if span.status_code != "ERROR":
        return False
    raised = [span.attributes, *(event.attributes or {} for event in span.events)]
    types = [str(found.get("exception.type") or found.get("error.type")) for found in raised]
    types.append((span.status_message or "").partition(":")[0].partition("(")[0])
    return not any(name.rpartition(".")[2] in _CONTROL_FLOW for name in types)


def _call_step(index: int, call: ToolCall, tools: dict[str, Tool], trace_id: str | None) -> Step:
    pointer = f"/tool_calls/{index}"
    return Step(
        index=index,
        name=call.tool_name,
        pointer=pointer,
        tool=tools.get(call.tool_name),
        truncated=bool(call.truncated),
        started_at=None,
        _name=_Part(f"{pointer}/tool_name", call.tool_name),
        _input=_Part(f"{pointer}/input", call.input),
        _output=_Part(f"{pointer}/output", call.output),
        _error=_Part(f"{pointer}/error", call.error),
        _flagged=bool(call.error and call.error.strip()),
        _trace_id=trace_id,
    )


def _span_step(
    index: int, position: int, span: TraceSpan, tools: dict[str, Tool], trace_id: str | None
) -> Step:
    pointer = f"/spans/{position}"

    def attribute(keys: tuple[str, ...]) -> _Part:
        key = next((key for key in keys if key in span.attributes), keys[0])
        return _Part(pointer_to(f"{pointer}/attributes", key), span.attributes.get(key))

    name = attribute(_NAME_KEYS)
    if not isinstance(name.value, str):
        name = _Part(f"{pointer}/name", span.name)
    tool, arguments, result = (
        tools.get(name.value),
        attribute(_ARGUMENT_KEYS),
        attribute(_RESULT_KEYS),
    )
    if span.kind != "TOOL":  # The application chose to retrieve, so no catalogue lists it.
        tool, arguments = _RETRIEVER, attribute(QUERY_KEYS)
        result = _Part(f"{pointer}/attributes", documents_of(span))
    failed = span_failed(span)
    return Step(
        index=index,
        name=name.value,
        pointer=pointer,
        tool=tool,
        truncated=False,
        started_at=span.start_time,
        _name=name,
        _input=arguments,
        _output=result,
        _error=_Part(f"{pointer}/status_message", span.status_message if failed else None),
        _flagged=failed,
        _trace_id=trace_id,
    )


def parts_of(step: Step) -> dict[str, str]:
    """Return the pointers of a step's name, input, output and error."""
    parts = {"name": step._name, "input": step._input, "output": step._output, "error": step._error}
    return {name: part.pointer for name, part in parts.items()}
