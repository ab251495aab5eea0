from collections.abc import Iterator
from typing import NamedTuple

from pydantic import Field

from iris_core import Finding, Link, Measurement, Need, Outcome, Rule, Step, Subject

from .repeats import calls_of, cycles, declared_read_only, rereads, same_calls

_FEWEST_PASSES = 3
_PENALTY = 0.25
_MAX_MARKED = 6


class _Loop(NamedTuple):
    signal: str
    message: str
    steps: list[Step]
    excess: int
    length: int = 1


class NoToolLoop(
    Rule,
    category="cost",
    needs={Need.TOOL_CALLS},
    question="tool_use_correct",
    classes=["tool_loop"],
):
    """The agent repeated calls that could tell it nothing new.

    A loop is one call made too often with the same arguments and result, a block of up to twelve
    calls that runs three times in a row, or one file or URL read too often by tools marked
    `readOnlyHint`. The count starts again after an edit, a wait, a changed result or a word from
    the user, so re-running a test after a fix is no loop. Nor is polling work that is under way.

    Fails: {"tool_calls": [{"name": "stock", "result": 0}, {"name": "stock", "result": 0},
        {"name": "stock", "result": 0}, {"name": "stock", "result": 0}]}
    Passes: {"tool_calls": [{"name": "job", "result": "queued"}, {"name": "job", "result": "40%"},
        {"name": "job", "result": "90%"}, {"name": "job", "result": "done"}]}
    Misses: A loop whose arguments or results differ slightly each time, and polling without end.
    Fix: Make the tool's result say what to do next, and stop the agent when a call repeats.
    """

    max_tool_repeats: int = Field(default=3, ge=1)
    """How often one call may be made with the same arguments and result."""

    max_target_rereads: int = Field(default=3, ge=1)
    """How often read-only tools may read one unchanged file or URL."""

    def check(self, subject: Subject) -> Iterator[Outcome]:
        if not self._has_repeats(subject.steps):
            return
        reported: set[int] = set()
        excess = 0
        for loop in self._loops(subject):
            if reported.isdisjoint(step.index for step in loop.steps):
                reported.update(step.index for step in loop.steps)
                excess += loop.excess
                yield _finding(loop)
        if excess:
            yield Measurement("excess_repeats", "repeats", excess, score=1 - _PENALTY * excess)

    def _has_repeats(self, steps: list[Step]) -> bool:
        if len(steps) <= min(self.max_tool_repeats, self.max_target_rereads):
            return False
        repeats = len(steps) - len({step.signature for step in steps})
        reads = sum(map(declared_read_only, steps))
        return (
            repeats >= min(self.max_tool_repeats, _FEWEST_PASSES) or reads > self.max_target_rereads
        )

    def _loops(self, subject: Subject) -> Iterator[_Loop]:
        calls, passes = calls_of(subject), max(_FEWEST_PASSES, self.max_tool_repeats)
        for cycle in cycles(calls, passes):
            steps, count = [call.step for call in cycle.calls], -(-len(cycle.calls) // cycle.length)
            names = ", ".join(step.name for step in steps[: cycle.length])
            message = f"The agent went round the same calls {count:,} times: {names}"
            yield _Loop("cycle", message, steps, count - passes + 1, cycle.length)
        for steps in same_calls(calls, self.max_tool_repeats):
            name, count = steps[0].name, len(steps)
            message = f"{name} was called {count:,} times with the same arguments and result"
            yield _Loop("same-call", message, steps, count - self.max_tool_repeats)
        for steps in rereads(calls, self.max_target_rereads):
            message = f"One unchanged file or URL was read {len(steps):,} times"
            yield _Loop("same-target", message, steps, len(steps) - self.max_target_rereads)


def _finding(loop: _Loop) -> Finding:
    first, *again = loop.steps[:: loop.length][:_MAX_MARKED]
    spans = [first.span("first call"), *(step.span("repeated") for step in again)]
    link = Link.between(spans[0], spans[-1])
    return Finding(message=loop.message, evidence=spans, link=link, signal=loop.signal)
