"""What the rules of `expect` share."""

from typing import Any

from ...model.expect import Expect
from ...model.vocabulary import CUSTOM_CATEGORY, Kind, Severity
from ...readers.copies import TRANSCRIPTS
from ...subject.steps import Step
from ...subject.subject import Subject
from ..rule import Skip

# They declare no needs: what a case asks for and its trace lacks is unknown, not inapplicable.
EXPECTATION: dict[str, Any] = {
    "category": CUSTOM_CATEGORY,
    "kind": Kind.POLICY,
    "severity": Severity.HIGH,
}
NO_ANSWER = Skip("the trace records no answer", defeated=True)
NO_CALLS = Skip(
    "the trace does not say which tools were called. If none were, send tool_calls: []",
    defeated=True,
)
_LIST_EVERY_CALL = ("messages", *TRANSCRIPTS)


def expect_of(subject: Subject) -> Expect:
    """Return the trace's expectations."""
    return subject.trace.expect or Expect.model_construct()


def calls_of(subject: Subject) -> list[Step] | None:
    """Return the calls that the agent made, or None if its recorder may have seen none."""
    trace = subject.trace
    is_promised = trace.capture and "tool_calls" in trace.capture.complete
    if subject.steps or trace.tool_calls is not None or is_promised or _would_show_calls(subject):
        return [step for step in subject.steps if not step.automatic]
    return None


def _would_show_calls(subject: Subject) -> bool:
    if not subject.trace.spans:
        return subject.trace.source in _LIST_EVERY_CALL
    from ...readers.spans.conventions import Operation

    operations = map(Operation, subject.trace.spans)
    return any(op.is_agent or (op.span.kind == "LLM" and op.reply) for op in operations)
