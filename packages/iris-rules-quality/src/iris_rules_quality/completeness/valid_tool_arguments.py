from collections.abc import Iterator
from typing import Any

from iris_core import (
    Finding,
    Measurement,
    Need,
    Notice,
    Outcome,
    Rule,
    Skip,
    Span,
    Step,
    Subject,
    Text,
    Tool,
    raw_text,
    value_at,
)


class ValidToolArguments(
    Rule,
    category="completeness",
    needs={Need.TOOL_CALLS, Need.TOOLS_CATALOGUE},
    question="tool_use_correct",
    version=2,
    classes=["invalid_tool_call"],
):
    """The agent called a tool that does not exist, or gave one arguments that break its schema.

    Calls are held against the trace's `tools`. A mistake that the agent corrected passes: a later
    valid call to the same tool, or the same arguments sent on to a tool that exists. An optional
    argument recorded as null passes if the call worked. Any other wrong call that worked anyway
    is reported, and does not fail the verdict.

    Fails: {"tools": [{"name": "refund", "inputSchema": {"required": ["amount"]}}],
        "tool_calls": [{"tool_name": "refund", "input": {"order": 551}}]}
    Passes: {"tools": [{"name": "refund", "inputSchema": {"required": ["amount"]}}],
        "tool_calls": [{"tool_name": "refund", "input": {"order": 551, "amount": 20}}]}
    Misses: Arguments that fit the schema and are wrong, such as another customer's id.
    Fix: Describe the argument in the tool's schema, and show the agent the error so it can retry.
    """

    validate_tool_arguments: bool = True
    """Set to false to skip this rule."""

    def check(self, subject: Subject) -> Iterator[Outcome]:
        if not self.validate_tool_arguments:
            yield Skip("validate_tool_arguments is off")
            return
        review = _Review(subject)
        # Last call first: once a tool has a valid call, its earlier ones need no checking.
        faults = [fault for step in reversed(subject.steps) if (fault := review.fault_of(step))]
        yield from reversed(faults)
        yield from review.notices
        if not faults and not review.valid:
            why = review.notices[0].message if review.notices else "no call has a schema to check"
            yield Skip(why, defeated=bool(review.notices))
        score = 1 - len(faults) / len(subject.steps)
        yield Measurement("invalid_calls", "calls", len(faults), score=score)


class _Review:
    def __init__(self, subject: Subject) -> None:
        self.valid: set[str] = set()
        self.notices: list[Notice] = []
        self._subject = subject
        self._catalogue = {tool.name: tool for tool in subject.trace.tools or ()}
        self._unusable: set[str] = set()
        self._next_known: Step | None = None
        self._records_arguments = any(step.input is not None for step in subject.steps)

    def fault_of(self, step: Step) -> Finding | None:
        # Clients put a namespace before a name: mcp__shop__refund, functions.refund.
        tool = step.tool or self._catalogue.get(step.name.rpartition("__")[2].rpartition(".")[2])
        if tool is None:
            return self._unknown_tool(step)
        self._next_known = step
        is_settled = tool.name in self.valid or tool.name in self._unusable
        if is_settled or tool.input_schema is None or not self._is_recorded(step):
            return None
        return self._violation(step, tool, _arguments(step, tool.input_schema))

    def _unknown_tool(self, step: Step) -> Finding | None:
        retry = self._next_known
        if step.failed and retry and not retry.failed and retry.input == step.input:
            return None
        return Finding(
            message=f"The agent called {step.name}, which is not among its tools",
            evidence=[step.span("unknown tool")],
            signal="unknown-tool",
            advisory=_worked(step) or None,
        )

    def _is_recorded(self, step: Step) -> bool:
        if step.failed:
            return True
        if step.input is None:
            return self._records_arguments
        # Tracers often keep only a rendering of the arguments in a span.
        return bool(self._subject.trace.tool_calls) or not isinstance(step.input, str)

    def _violation(self, step: Step, tool: Tool, arguments: Any) -> Finding | None:
        from iris_core import SchemaError, violations

        try:
            broken = violations(tool.input_schema, arguments)
        except (SchemaError, TimeoutError) as error:
            self._unusable.add(tool.name)
            message = f"the schema of {tool.name} was not applied: {str(error) or 'it is too slow'}"
            self.notices.append(Notice(message=message, evidence=[step.span("not checked")]))
            return None
        if not broken:
            self.valid.add(tool.name)
            return None
        pointer, keyword, message = broken[0]
        what = f"{pointer[1:]} {message}" if keyword != "required" else message
        evidence = [step.span("invalid call")]
        if step.arguments:
            evidence.append(self._argument_span(step, pointer, f"breaks {keyword}"))
        sequel = "worked anyway" if _worked(step) else "never corrected"
        return Finding(
            message=f"{step.name} was given invalid arguments and {sequel}: {what.strip()}",
            evidence=evidence,
            signal=f"schema-{keyword}",
            advisory=_worked(step) or None,
        )

    def _argument_span(self, step: Step, pointer: str, label: str) -> Span:
        calls = self._subject.trace.tool_calls
        value = value_at(step.input, pointer)
        if not calls or isinstance(calls[step.index].input, str):
            return step.arguments.raw.whole(label)
        at, source = f"{step.pointer}/input{pointer}", f"tool_inputs[{step.index}]"
        return Text.of(raw_text(value), at, source).raw.whole(label)


def _worked(step: Step) -> bool:
    return step.output is not None and not step.failed


def _arguments(step: Step, schema: dict[str, Any]) -> Any:
    given = {} if step.input in (None, "") else step.input
    required = schema.get("required", [])
    if step.failed or not isinstance(given, dict) or not isinstance(required, list):
        return given
    return {key: value for key, value in given.items() if value is not None or key in required}
