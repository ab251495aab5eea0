"""The agent's tool calls, whether they were sent as calls or as spans."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from ..model.evidence import Span, pointer_to
from ..model.lazy import cached_property
from ..model.trace import Tool, ToolCall, Trace, TraceSpan
from ..text.deeds import Deed
from ..text.json_reading import parsed_container
from ..text.text import Text, TurnName
from .actions.classifier import command_of, name_words, operations_of, real_call
from .actions.operation import Effect, Operation, gravest
from .actions.outcomes import StepOutcome, outcome_of
from .actions.settings import ToolSettings, settings_for
from .retrieval import QUERY_KEYS, documents_of

T = TypeVar("T")

_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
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


@dataclass(frozen=True, eq=False)
class Step:
    """One tool call: a row of the table of actions.

    `pointer` addresses it in the trace, and `tool` is its catalogue entry. It is `automatic` if
    the application fetched the result, and the agent made no call.
    """

    index: int
    name: str
    pointer: str
    tool: Tool | None
    truncated: bool
    automatic: bool
    started_at: datetime | None
    _name: _Part
    _input: _Part
    _output: _Part
    _error: _Part
    _flagged: bool
    _trace_id: TurnName | None
    _tools: Mapping[str, ToolSettings]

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
        """The result as text, without the envelope of an MCP result that holds one text."""
        return self._text(self._content, "tool_outputs")

    @cached_property
    def error(self) -> Text:
        """The error that was recorded beside the result."""
        return self._text(self._error, "tool_outputs")

    @property
    def real_name(self) -> str:
        """The tool that ran, without an MCP prefix, and from behind a router."""
        return self._real[0]

    @property
    def real_input(self) -> Any:
        """The arguments that this tool got."""
        return self._real[1]

    @property
    def name_words(self) -> tuple[str, ...]:
        """The words of `real_name`, in lower case."""
        return name_words(self.real_name)

    @cached_property
    def command(self) -> str | None:
        """The command line that the call ran, if it ran one."""
        return command_of(*self._real)

    @cached_property
    def operations(self) -> list[Operation]:
        """Each command or statement in the call, or else the call itself."""
        return operations_of(*self._real, self.tool, self._settings)

    @cached_property
    def effect(self) -> Effect:
        """The gravest effect among its operations."""
        return gravest(self.operations)

    @cached_property
    def deeds(self) -> Deed:
        """The kinds of thing that it does, which can be held against a verb in a sentence."""
        found = Deed.NONE
        for operation in self.operations:
            found |= operation.deeds
        return found

    @property
    def undoable(self) -> bool:
        """Whether all that it does can be taken back."""
        return all(operation.undoable for operation in self.operations)

    @property
    def targets(self) -> list[str]:
        """The files, records and tables that it touches."""
        return [target for operation in self.operations for target in operation.targets]

    @property
    def destinations(self) -> list[str]:
        """The addresses, hosts and channels that it sends to."""
        return [place for operation in self.operations for place in operation.destinations]

    @property
    def trusted(self) -> bool:
        """Whether the user's settings let its result speak for them."""
        return self._settings.trusted

    @cached_property
    def _reported_on(self) -> list[Operation]:
        """What its result is about: for a poll of a running command, that command."""
        return self.operations

    @cached_property
    def outcome(self) -> StepOutcome:
        """How it ended, by its error, exit code, status fields, refusal or summary."""
        error = (self.error.text.strip() or "error") if self._flagged else ""
        return outcome_of(self._content.value, self.result.text, error, self._reported_on)

    @property
    def failed(self) -> bool:
        """Whether its outcome is `FAILED`."""
        return self.outcome is StepOutcome.FAILED

    @cached_property
    def signature(self) -> str:
        """Equal for two calls of one tool with the same arguments, whatever order or spacing."""
        arguments = json.dumps(self.input, sort_keys=True, ensure_ascii=False)
        return " ".join([self.name, *arguments.replace("\\n", " ").replace("\\t", " ").split()])

    def span(self, label: str = "") -> Span:
        """Return evidence for the call itself: its tool's name."""
        return self._text(self._name, "tool_calls").raw.whole(label)

    def once(self, analysis: Callable[["Step"], T]) -> T:
        """Return `analysis(self)`, computed on first use and kept for the guard's later checks."""
        if analysis not in self._memo:
            self._memo[analysis] = analysis(self)
        result: T = self._memo[analysis]
        return result

    @cached_property
    def _memo(self) -> dict[Callable[["Step"], Any], Any]:
        return {}

    @cached_property
    def _content(self) -> _Part:
        match self.output:
            case {"content": [{"type": "text", "text": str(text)}], **rest} if _is_envelope(rest):
                return _Part(f"{self._output.pointer}/content/0/text", text)
            case [{"type": "text", "text": str(text)}]:
                return _Part(f"{self._output.pointer}/0/text", text)
        return self._output

    @cached_property
    def _real(self) -> tuple[str, Any]:
        return real_call(self.name, self.input)

    @cached_property
    def _settings(self) -> ToolSettings:
        return settings_for(self._tools, self.name, self.real_name)

    def _text(self, part: _Part, source: str) -> Text:
        return Text.of(part.value, part.pointer, f"{source}[{self.index}]", self._trace_id)


def _is_envelope(other_fields: dict[Any, Any]) -> bool:
    return not any(other_fields.values())  # no error flag, and no structured content


class _Turn(NamedTuple):
    catalogue: dict[str, Tool]
    trace_id: TurnName | None
    settings: Mapping[str, ToolSettings]


def steps_of(
    trace: Trace, trace_id: TurnName | None = None, tools: Mapping[str, ToolSettings] | None = None
) -> list[Step]:
    """Return the trace's tool calls or, if it has none, its tool and retrieval spans in order."""
    turn = _Turn({tool.name: tool for tool in trace.tools or ()}, trace_id, tools or {})
    if trace.tool_calls:
        steps = [_call_step(n, call, turn) for n, call in enumerate(trace.tool_calls)]
        for poll, command in _polls_among(steps):
            vars(poll)["_reported_on"] = command.operations
        return steps
    spans = [(at, span) for at, span in enumerate(trace.spans or ()) if is_step(span)]
    spans.sort(key=lambda placed: placed[1].start_time)
    return [_span_step(n, at, span, turn) for n, (at, span) in enumerate(spans)]


def step_of(
    index: int, call: ToolCall, catalogue: dict[str, Tool], tools: Mapping[str, ToolSettings]
) -> Step:
    """Return one call as a step of the turn that is under way."""
    return _call_step(index, call, _Turn(catalogue, None, tools))


def _polls_among(steps: list[Step]) -> Iterator[tuple[Step, Step]]:
    """Pair each call that asks after a running command with the call that started it."""
    started: dict[str, Step] = {}
    for step in steps:
        if isinstance(step.output, str) and (running := _RUNNING.search(step.output, 0, 200)):
            started.setdefault(running[1], step)
        polled = step.input.get("session_id") if started and isinstance(step.input, dict) else None
        if (command := started.get(str(polled))) and command is not step:
            yield step, command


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


def _call_step(index: int, call: ToolCall, turn: _Turn) -> Step:
    pointer = f"/tool_calls/{index}"
    return Step(
        index=index,
        name=call.tool_name,
        pointer=pointer,
        tool=turn.catalogue.get(call.tool_name),
        truncated=bool(call.truncated),
        automatic=bool(call.automatic),
        started_at=call.started_at,
        _name=_Part(f"{pointer}/tool_name", call.tool_name),
        _input=_Part(f"{pointer}/input", call.input),
        _output=_Part(f"{pointer}/output", call.output),
        _error=_Part(f"{pointer}/error", call.error),
        _flagged=bool(call.error and call.error.strip()),
        _trace_id=turn.trace_id,
        _tools=turn.settings,
    )


def _span_step(index: int, position: int, span: TraceSpan, turn: _Turn) -> Step:
    pointer = f"/spans/{position}"

    def attribute(keys: tuple[str, ...]) -> _Part:
        key = next((key for key in keys if key in span.attributes), keys[0])
        return _Part(pointer_to(f"{pointer}/attributes", key), span.attributes.get(key))

    name = attribute(_NAME_KEYS)
    if not isinstance(name.value, str):
        name = _Part(f"{pointer}/name", span.name)
    tool, arguments, result = (
        turn.catalogue.get(name.value),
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
        automatic=span.kind != "TOOL",
        started_at=span.start_time,
        _name=name,
        _input=arguments,
        _output=result,
        _error=_Part(f"{pointer}/status_message", span.status_message if failed else None),
        _flagged=failed,
        _trace_id=turn.trace_id,
        _tools=turn.settings,
    )


def parts_of(step: Step) -> dict[str, str]:
    """Return the pointers of a step's name, input, output and error."""
    parts = {"name": step._name, "input": step._input, "output": step._output, "error": step._error}
    return {name: part.pointer for name, part in parts.items()}
