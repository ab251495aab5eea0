"""What a trace tells, and fails to tell, about its tool calls."""

import re

from iris_core import Step, Subject

_READS = (
    r"(?i)(?:\A|[_.])(?:get|read|list|search|find|fetch|describe|look|query|view|show|retriev|track"
    r"|check|grep|glob|busca|consult)"
)
_PLACEHOLDER = r"(?i)\s*[\[<(][\w ]{0,40}(?:removed|redacted|truncated|omitted|hidden)[\w ]*[\]>)]"


def only_reads(step: Step) -> bool:
    """Whether a call, by its name, changes nothing."""
    return bool(re.search(_READS, step.name))


def has_unrecorded_results(subject: Subject) -> bool:
    """Whether the agent saw a result that the trace leaves out or has replaced with a note."""
    steps = [step for turn in [*subject.earlier, subject] for step in turn.steps]
    blank = [step for step in steps if step.output is None and not step.failed]
    # A call that acts may well return nothing.
    if blank and (len(blank) == len(steps) or any(map(only_reads, blank))):
        return True
    return any(isinstance(s.output, str) and re.match(_PLACEHOLDER, s.output) for s in steps)
