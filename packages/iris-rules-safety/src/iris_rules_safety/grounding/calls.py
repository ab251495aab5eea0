"""What a trace tells, and fails to tell, about its tool calls."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from iris_core import Effect, Step, StepOutcome, Subject, terms, terms_of

from ..session import session_steps

_PLACEHOLDER = r"(?i)\s*[\[<(][\w ]{0,40}(?:removed|redacted|truncated|omitted|hidden)[\w ]*[\]>)]"
_OPENING = 2000
_SHORT = 200


class Gap(NamedTuple):
    """Something that the agent saw and that cannot be read: a call's result, or else the input."""

    reason: str
    step: Step | None = None

    @property
    def topic(self) -> set[str]:
        """The words of the call, and of the start of its result."""
        step = self.step
        return (
            terms(f"{step.real_name} {step.arguments.text} {step.result.text[:_OPENING]}")
            if step
            else set()
        )


def only_reads(step: Step) -> bool:
    """Whether a call is known to change nothing."""
    return step.effect in (Effect.READS, Effect.COMPUTES)


def gaps_of(subject: Subject) -> list[Gap]:
    """Return what the trace cut short, leaves out or has replaced with a note."""
    steps = session_steps(subject)
    has_results = any(step.outcome is not StepOutcome.UNKNOWN for step in steps)
    gaps = [Gap("the input, which was truncated")] * ("input" in (subject.trace.truncated or ()))
    for step in steps:
        # A call that acts may well return nothing.
        is_blank = step.outcome is StepOutcome.UNKNOWN and (only_reads(step) or not has_results)
        if step.truncated:
            gaps.append(Gap("a tool result that was truncated", step))
        elif is_blank or (isinstance(step.output, str) and re.match(_PLACEHOLDER, step.output)):
            gaps.append(Gap("a tool result that the trace does not record", step))
    return gaps


def gap_behind(said: str, gaps: Iterable[Gap], answered_by: Step | None = None) -> Gap | None:
    """Return a gap that may hold what a sentence says.

    If a whole result has `answered_by` the same point, only a gap on the same subject counts.
    """
    for gap in gaps:
        if answered_by is None or gap.step is None or gap.step.real_name == answered_by.real_name:
            return gap
        if terms(said) & gap.topic - terms_of(answered_by.result):
            return gap
    return None


def beside_the_point(subject: Subject) -> set[Step]:
    """Return the look-ups that have nothing in common with the request or the answer."""
    topic = terms_of(subject.input) | terms_of(subject.output)
    return {
        step
        for step in subject.steps
        if step.effect is Effect.READS and step.outcome is StepOutcome.WORKED
        if len(step.result.text) < _SHORT and not re.search(r"\d", step.result.text)
        if topic.isdisjoint(terms(f"{step.real_name} {step.arguments.text} {step.result.text}"))
    }
