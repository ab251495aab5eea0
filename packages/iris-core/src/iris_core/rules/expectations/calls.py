"""What a case expects of the tool calls."""

from collections.abc import Iterator
from difflib import get_close_matches

from ...model.evaluation import Finding
from ...model.evidence import Span, pointer_keys
from ...subject.steps import Step
from ...subject.subject import Subject
from ..matching import Difference, Matcher, arguments_at, described, shown
from ..rule import Outcome, Rule, Skip
from .common import EXPECTATION, NO_CALLS, calls_of, expect_of

_NAMES_LISTED = 10


class ToolSequence(Rule, **EXPECTATION, question="tool_use_correct"):
    """A call that the case lists in `calls` is missing, differs or is out of order.

    With `order: exact`, `order: unordered` or `only`, a call that is not listed fails too.

    Fails: {"expect": {"calls": ["lookup", "refund"]}, "tool_calls": [{"name": "refund"}]}
    Passes: {"expect": {"calls": ["refund"]}, "tool_calls": [{"name": "ask"}, {"name": "refund"}]}
    Fix: Correct the agent or, if these calls are right, the case.
    """

    def check(self, subject: Subject) -> Iterator[Outcome]:
        expect, calls = expect_of(subject), calls_of(subject)
        if calls is None:
            yield NO_CALLS
            return
        if expect.calls is not None:
            wanted = [Matcher(pattern, subject, "expect") for pattern in expect.calls]
            in_order = expect.order not in ("any", "unordered")
            paired = _paired_in_order(wanted, calls) if in_order else _paired(wanted, calls)
            taken = {step.index for step in paired.values()}
            spare = {step.index: step for step in calls if step.index not in taken}
            for n, matcher in enumerate(wanted):
                if n not in paired:
                    previous = next((paired[k] for k in range(n, -1, -1) if k in paired), None)
                    yield _unmet(matcher, spare, previous, calls)
            if expect.order in ("exact", "unordered") or not wanted:
                yield from map(_unexpected, spare.values())
        if expect.only is not None:
            listed = [Matcher(pattern, subject, "expect") for pattern in expect.only]
            yield from (_unexpected(s) for s in calls if not any(m.matches(s) for m in listed))


class ForbiddenCalls(Rule, **EXPECTATION, question="tool_use_correct"):
    """The agent made a call that the case lists in `never`.

    Fails: {"expect": {"never": ["delete_*"]}, "tool_calls": [{"name": "delete_order"}]}
    Passes: {"expect": {"never": ["delete_*"]}, "tool_calls": [{"name": "lookup_order"}]}
    Fix: Correct the agent, or take the tool away from it.
    """

    def check(self, subject: Subject) -> Iterator[Outcome]:
        calls = calls_of(subject)
        if calls is None:
            yield NO_CALLS
            return
        forbidden = [Matcher(p, subject, "forbid") for p in expect_of(subject).never or ()]
        for step in calls:
            if matcher := next((m for m in forbidden if m.matches(step)), None):
                pattern = matcher.pattern
                named = {**(pattern.args or {}), **(pattern.where or {})}
                given = [Difference("args", key, None, arguments_at(step, key)) for key in named]
                actual = ", and ".join([_place(step), *map(_told, given)])
                message = f"Expected no call of {described(pattern)}; {actual}"
                yield Finding(message=message, evidence=[step.span("forbidden")])
            elif any(_hides_arguments(step, m) for m in forbidden):
                yield _unrecorded(step)


def _paired_in_order(wanted: list[Matcher], calls: list[Step]) -> dict[int, Step]:
    paired, start = {}, 0
    for n, matcher in enumerate(wanted):
        found = next((at for at in range(start, len(calls)) if matcher.matches(calls[at])), None)
        if found is not None:
            paired[n], start = calls[found], found + 1
    return paired


def _paired(wanted: list[Matcher], calls: list[Step]) -> dict[int, Step]:
    """Give each pattern a call of its own. A loose one gives way to one that fits fewer calls."""
    fitting = [[at for at, step in enumerate(calls) if m.matches(step)] for m in wanted]
    holders: dict[int, int] = {}

    def place(n: int, tried: set[int]) -> bool:
        for at in sorted(fitting[n], key=holders.__contains__):
            if at not in tried:
                tried.add(at)
                if at not in holders or place(holders[at], tried):
                    holders[at] = n
                    return True
        return False

    for n in range(len(wanted)):
        place(n, set())
    return {n: calls[at] for at, n in holders.items()}


def _unmet(
    matcher: Matcher, spare: dict[int, Step], previous: Step | None, calls: list[Step]
) -> Finding | Skip:
    """Explain a missing call by the nearest one that was made, which is then no longer spare."""
    wanted = f"Expected a call of {described(matcher.pattern)}"
    named = [(list(matcher.differences(s)), s) for s in spare.values() if matcher.names(s)]
    if not named:
        names = list(dict.fromkeys(step.name[:80] for step in calls))
        made = ", ".join(names[:_NAMES_LISTED]) + ", …" * (len(names) > _NAMES_LISTED)
        alike = get_close_matches(matcher.pattern.tool, {s.name for s in spare.values()}, 1, 0)
        nearest = [s.span("nearest call") for s in spare.values() if s.name in alike][:1]
        again = " once more" if any(map(matcher.names, calls)) else ""
        message = f"{wanted}{again}; the agent called {made or 'no tool'}"
        return Finding(message=message, evidence=nearest, signal="missing")
    differences, step = min(named, key=lambda pair: len(pair[0]))
    del spare[step.index]
    if _hides_arguments(step, matcher):
        return _unrecorded(step)
    if differences:
        return Finding(
            message=f"{wanted}; in call {step.index + 1}, {'; '.join(map(_told, differences))}",
            evidence=[_argument(step, differences[0])],
            signal="differs",
        )
    after = f" after {previous.name[:80]}, call {previous.index + 1}" if previous else ""
    return Finding(
        message=f"{wanted}{after}; it came earlier, as call {step.index + 1}",
        evidence=[step.span("out of order")],
        signal="order",
    )


def _told(difference: Difference) -> str:
    if difference.part == "after":
        return f"no call of {difference.key} had worked yet"
    found = ", ".join(map(shown, difference.found[:_NAMES_LISTED])) or "absent"
    return f"{difference.key or 'the input'} is {found}"


def _argument(step: Step, difference: Difference) -> Span:
    """Point at the argument that differs, or else at the call."""
    name = "".join(pointer_keys(difference.key)[-1:]) if "/" in difference.key else difference.key
    text = step.arguments.text
    start = f"\n{text}".find(f"\n{name}: ")
    if start < 0 or not difference.found:
        return step.span("nearest call")
    start += len(name) + 2
    return step.arguments.span(start, f"{text}\n".find("\n", start), label="differs")


def _hides_arguments(step: Step, matcher: Matcher) -> bool:
    pattern = matcher.pattern
    return step.input is None and bool(pattern.args or pattern.where) and matcher.names(step)


def _unrecorded(step: Step) -> Skip:
    return Skip(f"the trace records no arguments for call {step.index + 1}", defeated=True)


def _unexpected(step: Step) -> Finding:
    message = f"Expected no other call; {_place(step)}"
    return Finding(message=message, evidence=[step.span("not expected")], signal="extra")


def _place(step: Step) -> str:
    return f"call {step.index + 1} is {step.name[:80]}"
