"""What an agent has been told and has read so far, kept so that a check costs what is new."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any, TypeVar, cast

from ..model.trace import Message, Tool, ToolCall, Trace
from ..subject.actions.settings import ToolSettings
from ..subject.steps import Step, step_of, steps_of
from ..subject.subject import HISTORY_TURNS, Subject
from ..text.text import raw_text
from .decision import STOPPED

T = TypeVar("T")
_Memo = dict[Callable[[Subject], Any], Any]

# A client puts a few words of its own before a hook's reason.
_LEAD_IN = 200


class _Asked(Subject):
    """The turn so far, on steps and earlier turns that outlive it."""

    def __init__(
        self, trace: Trace, steps: list[Step], earlier: list[Subject], lasting: _Memo, tools: Any
    ) -> None:
        super().__init__(trace, tools=tools)
        self.steps, self.earlier, self._lasting = steps, earlier, lasting

    def once_a_turn(self, analysis: Callable[[Subject], T]) -> T:
        if analysis not in self._lasting:
            self._lasting[analysis] = analysis(self)
        return cast(T, self._lasting[analysis])


class Session:
    """The earlier turns, and the one under way. It is for one thread at a time."""

    def __init__(self, tools: Mapping[str, ToolSettings]) -> None:
        self._settings = tools
        self._earlier: list[tuple[Trace, Subject]] = []
        self._numbers = count(1)
        self._head = Trace(agent_name="agent")
        self._catalogue: dict[str, Tool] = {}
        self._given: list[ToolCall] = []
        self._calls: list[ToolCall] = []
        self._steps: list[Step] = []
        self._lasting: _Memo = {}
        self._asked: Step | None = None

    @property
    def turns(self) -> list[Trace]:
        """The turns, oldest first. The last is under way."""
        current = self._head.model_copy(update={"tool_calls": list(self._given)})
        return [*(trace for trace, _ in self._earlier), current]

    def add(self, call: ToolCall) -> None:
        """Add a call that has ended."""
        ran = _as_it_ran(call)
        step, asked = step_of(len(self._steps), ran, self._catalogue, self._settings), self._asked
        if asked and (asked.name, asked.tool, asked.input) == (step.name, step.tool, step.input):
            vars(step)["operations"] = (
                asked.operations
            )  # What it does was worked out before it ran.
        self._steps.append(step)
        self._calls.append(ran)
        self._given.append(call)

    def follow(self, turns: Sequence[Trace]) -> None:
        """Take these as the turns so far, and keep the work on whatever has not changed."""
        *earlier, head = turns
        known = list(self._earlier)
        kept = [self._earlier_turn(turn, known) for turn in earlier[-HISTORY_TURNS:]]
        calls = [c for c in calls_of(head) if c.output is not None or c.error]
        same = 0
        if head.tools == self._head.tools:
            pairs = zip(calls, self._given, strict=False)
            differing = (n for n, (new, old) in enumerate(pairs) if new is not old and new != old)
            same = next(differing, min(len(calls), len(self._given)))
        else:
            self._catalogue = {tool.name: tool for tool in head.tools or ()}
            self._lasting = {}
        has_same_past = [id(s) for _, s in kept] == [id(s) for _, s in self._earlier]
        if same < len(self._given) or not has_same_past or _orders(head) != _orders(self._head):
            self._lasting = {}
        del self._given[same:], self._calls[same:], self._steps[same:]
        self._earlier = kept
        self._head = head.model_copy(update={"output": None, "spans": None})
        for call in calls[same:]:
            self.add(call)

    def asking(self, call: ToolCall) -> Subject:
        """Return the turn so far, with this call pending."""
        step = step_of(len(self._steps), call, self._catalogue, self._settings)
        subject = self._subject([*self._calls, call], [*self._steps, step], self._lasting)
        subject.pending = self._asked = step
        return subject

    def so_far(self) -> Subject:
        """Return the turn so far."""
        return self._subject(list(self._calls), list(self._steps), {})

    def _subject(self, calls: list[ToolCall], steps: list[Step], lasting: _Memo) -> Subject:
        trace = self._head.model_copy(update={"tool_calls": calls})
        earlier = [subject for _, subject in self._earlier]
        return _Asked(trace, steps, earlier, lasting, self._settings)

    def _earlier_turn(
        self, turn: Trace, known: list[tuple[Trace, Subject]]
    ) -> tuple[Trace, Subject]:
        for at, (trace, _) in enumerate(known):
            if trace is turn or trace == turn:
                return known.pop(at)
        ran = turn.model_copy(update={"tool_calls": list(map(_as_it_ran, calls_of(turn)))})
        return turn, Subject(ran, turn_id=f"turn-{next(self._numbers)}", tools=self._settings)


def calls_of(trace: Trace) -> list[ToolCall]:
    """Return a trace's calls, also if they were sent as spans."""
    if trace.tool_calls or not trace.spans:
        return trace.tool_calls or []
    return [
        ToolCall.model_construct(
            tool_name=step.name,
            input=step.input,
            output=step.output,
            error=step.error.text or None,
            automatic=step.automatic,
        )
        for step in steps_of(trace)
    ]


def _orders(turn: Trace) -> tuple[str | None, Any, list[Message]]:
    """What the user and the operator said, on which the rules' lasting work depends."""
    said = [message for message in turn.messages or () if message.role == "user"]
    return turn.input, (turn.metadata or {}).get("system_prompt"), said


def _as_it_ran(call: ToolCall) -> ToolCall:
    """A stopped call made nothing, so it must not excuse a second try. Its result is still read,
    because anyone can write those words into a page."""
    result = call.error or call.output
    if not isinstance(result, str) or STOPPED not in result[: _LEAD_IN + len(STOPPED)]:
        return call
    text = result if call.output in (None, result) else f"{result}\n{raw_text(call.output)}"
    return ToolCall.model_construct(tool_name=call.tool_name, output=text, automatic=True)
