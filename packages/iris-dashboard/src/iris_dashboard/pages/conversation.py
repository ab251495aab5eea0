"""What was said and done in a trace, in order."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from iris_core.model.trace import ModelCall, ToolCall, Trace
from iris_core.subject.steps import Step, parts_of
from iris_server.store.usage import calls_of

from ..evidence.blocks import DATA, PROSE, Block, Blocks
from ..evidence.marks import Mark
from ..visit import Visit

_AT_ONCE = 100


class Entry(NamedTuple):
    """A message or a step, with its blocks by name. A gap stands for `hidden` of them."""

    kind: Literal["user", "assistant", "answer", "expected", "step", "gap"]
    blocks: dict[str, Block | None]
    marks: list[Mark]
    position: int = 0
    hidden: int = 0
    step: Step | None = None
    call: ModelCall | ToolCall | None = None


def conversation(
    trace: Trace, steps: Sequence[Step], blocks: Blocks, visit: Visit
) -> dict[str, Any]:
    """List a hundred entries, the step that is asked for, and all that hold evidence or failed.

    `chain` is the entries from the first cause that a rule traced to the last effect.
    """
    first, failed = visit.number("step"), [step for step in steps if step.failed]
    wanted = {step.index for step in failed[:_AT_ONCE]} | {visit.number("at") - 1}
    calls = [call for kind, _, call, _ in calls_of(trace, list(steps)) if kind == "tool"]
    entries = [_said("user", "/input", blocks)] if trace.input is not None else []
    for position, item in enumerate(_in_order(trace, steps), start=1):
        pointer = item.pointer if isinstance(item, Step) else f"/messages/{item}/content"
        marks = blocks.marks_under(pointer)
        is_wanted = isinstance(item, Step) and item.index in wanted
        if not marks and not is_wanted and not first <= position < first + _AT_ONCE:
            gap = (
                entries.pop() if entries and entries[-1].hidden else Entry("gap", {}, [], position)
            )
            entries.append(gap._replace(hidden=gap.hidden + 1))
        elif isinstance(item, Step):
            parts = {part: blocks.at(at, DATA) for part, at in parts_of(item).items()}
            parts["input"] = None if item.input == {} else parts["input"]
            parts["error"] = parts["error"] if item.error else None
            _drop_repeat(item, parts)
            entries.append(Entry("step", parts, marks, position, 0, item, calls[item.index]))
        else:
            role = (trace.messages or [])[item].role
            entries.append(_said(role, pointer, blocks)._replace(position=position))
    entries.append(_said("answer", "/output", blocks))
    if trace.expected is not None:
        entries.append(_said("expected", "/expected", blocks))
    linked = [
        at
        for at, entry in enumerate(entries)
        if any(mark.tone == "fail" and (mark.cause or mark.effect) for mark in entry.marks)
    ]
    chain = range(linked[0], linked[-1]) if linked else ()
    return {"entries": entries, "chain": chain, "failed_steps": failed}


def _drop_repeat(step: Step, parts: dict[str, Block | None]) -> None:
    """Many recorders put an error in the result too. Evidence in either keeps it."""
    result, error = parts["output"], parts["error"]
    if result and error:
        said, fault = step.result.raw.text.strip(), step.error.raw.text.strip()
        if said in fault and not result.marks:
            parts["output"] = None
        elif fault in said and not error.marks:
            parts["error"] = None


def _in_order(trace: Trace, steps: Sequence[Step]) -> list[Step | int]:
    """Return the steps, with the index of each message before the step that followed it."""
    placed: list[tuple[float, Step | int]] = [(step.index + 0.5, step) for step in steps]
    placed += [(message.after_step, index) for index, message in enumerate(trace.messages or ())]
    return [item for _, item in sorted(placed, key=lambda pair: pair[0])]


def _said(
    kind: Literal["user", "assistant", "answer", "expected"], pointer: str, blocks: Blocks
) -> Entry:
    return Entry(kind, {"text": blocks.at(pointer, PROSE)}, blocks.marks_under(pointer))
