"""A trace, prepared for rules to read."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar, cast

from ..model.lazy import cached_property
from ..model.trace import StoredTrace, Trace
from ..model.vocabulary import Need
from ..text.standing import STANDING
from ..text.text import Text, TurnName
from .actions.settings import ToolSettings
from .claims import Claim, deed_claims, value_claims
from .clauses import Clause, clauses_of
from .cost import unpriced
from .origins import Origins
from .steps import Step, span_failed, steps_of

T = TypeVar("T")

HISTORY_TURNS = 20
"""How many of the session's earlier turns rules see."""


class Remark(NamedTuple):
    """Something said in the middle of a turn, once `after_step` calls had been made."""

    text: Text
    after_step: int


class Subject:
    """What a rule judges. A text that the trace lacks is empty, and so is false.

    `history` is the session's earlier turns, oldest first. `tools` is the user's `[tools.NAME]`.
    """

    pending: Step | None = None
    """The last of `steps`, if it has not run yet and the guard is asking about it."""

    def __init__(
        self,
        trace: Trace,
        history: Sequence[Trace] = (),
        *,
        turn_id: str | None = None,
        tools: Mapping[str, ToolSettings] | None = None,
    ) -> None:
        self._tools = tools
        self.trace = trace
        self._name = TurnName(turn_id)
        self._read: list[Subject] = []
        self._history = history[-HISTORY_TURNS:]
        self._memo: dict[Callable[[Subject], Any], Any] = {}

    @property
    def turn_id(self) -> str | None:
        """What evidence in this turn carries as its `trace_id`, if it is an earlier one."""
        return self._name.value

    @property
    def _sources(self) -> tuple[Trace, Sequence[Trace], Mapping[str, ToolSettings] | None]:
        """What another process needs to make the same subject."""
        return self.trace, self._history, self._tools

    @cached_property
    def output(self) -> Text:
        """The agent's answer."""
        return self.text_at(self.trace.output, "/output")

    @cached_property
    def input(self) -> Text:
        """What the user asked."""
        return self.text_at(self.trace.input, "/input")

    @cached_property
    def expected(self) -> Text:
        """The reference answer."""
        return self.text_at(self.trace.expected, "/expected")

    @cached_property
    def system_prompt(self) -> Text:
        """The operator's instructions, from `metadata.system_prompt`."""
        prompt = (self.trace.metadata or {}).get("system_prompt")
        return self._standing_at(prompt, "/metadata/system_prompt")

    @cached_property
    def descriptions(self) -> list[Text]:
        """The description of each tool in the catalogue."""
        return [
            self._standing_at(tool.description, f"/tools/{n}/description", tool.name)
            for n, tool in enumerate(self.trace.tools or ())
        ]

    @cached_property
    def error(self) -> Text:
        """The error that ended the run, from `metadata.error` or a root span that is no tool."""
        if error := (self.trace.metadata or {}).get("error"):
            return self.text_at(error, "/metadata/error")
        for at, span in enumerate(self.trace.spans or ()):
            if not span.parent_span_id and span.kind not in ("TOOL", "LLM") and span_failed(span):
                field = "status_message" if span.status_message else "status_code"
                return self.text_at(getattr(span, field), f"/spans/{at}/{field}")
        return self.text_at(None, "/metadata/error")

    @cached_property
    def remarks(self) -> list[Remark]:
        """What the agent said before its answer."""
        return self._messages("assistant")

    @cached_property
    def user_remarks(self) -> list[Remark]:
        """What the user said in mid-turn."""
        return self._messages("user")

    @cached_property
    def steps(self) -> list[Step]:
        """The table of actions: the tool calls, in order."""
        return steps_of(self.trace, self._name, self._tools)

    @property
    def judged_steps(self) -> list[Step]:
        """The steps that a finding can be about: all of them, or the pending one alone."""
        return [self.pending] if self.pending else self.steps

    @property
    def clauses(self) -> list[Clause]:
        """The clauses of the answer, each with its stance."""
        return clauses_of(self.output)

    @cached_property
    def claims(self) -> list[Claim]:
        """The table of claims: what the answer asserts."""
        return [*deed_claims(self.output), *value_claims(self.output)]

    @cached_property
    def earlier(self) -> list[Subject]:
        """The session's earlier turns, oldest first. Evidence in one carries its `turn_id`."""
        count = len(self._history)
        turns = []
        for n, trace in enumerate(self._history):
            read = next((turn for turn in self._read if _is_same(turn.trace, trace)), None)
            if read:
                self._read.remove(read)
            turns.append(read or Subject(trace, tools=self._tools))
            turns[-1]._name.value = _turn_id(trace, count - n)
        return turns

    def _for_later_turns(self) -> list[Subject]:
        """Return the earlier turns and this one, with what was read from each on its own."""
        own = Subject(self.trace, tools=self._tools)
        own._name, own.steps, own.input, own.output = (
            self._name,
            self.steps,
            self.input,
            self.output,
        )
        return [*self.earlier, own][-HISTORY_TURNS:]

    @cached_property
    def origins(self) -> Origins:
        """The table of origins: where values came from. Its passages hold folded text."""
        return Origins(self)

    @cached_property
    def available(self) -> frozenset[Need]:
        """The needs that this trace meets."""
        trace = self.trace
        held = {
            Need.OUTPUT: trace.output is not None,
            Need.INPUT: bool(trace.input and not trace.input.isspace()),
            Need.EXPECTED: bool(trace.expected),
            Need.TOOL_CALLS: bool(self.steps),
            Need.TOOL_OUTPUTS: any(step.output is not None or step.failed for step in self.steps),
            Need.TOOLS_CATALOGUE: bool(trace.tools),
            Need.COST: trace.cost_usd is not None or unpriced(trace) is not None,
            Need.TOKENS: bool(trace.token_usage and trace.token_usage.total_tokens is not None),
        }
        return frozenset(need for need, is_held in held.items() if is_held)

    def once(self, analysis: Callable[[Subject], T]) -> T:
        """Return `analysis(self)`, computed on first use and then shared by all rules."""
        if analysis not in self._memo:
            self._memo[analysis] = analysis(self)
        return cast(T, self._memo[analysis])

    def once_a_turn(self, analysis: Callable[[Subject], T]) -> T:
        """Like `once`, but the guard keeps the result while calls are added to the turn.

        So `analysis` must not depend on this turn's calls, or must catch up with them when used.
        """
        return self.once(analysis)

    def text_at(self, value: Any, pointer: str) -> Text:
        """Read the value that stands at `pointer` in this turn's trace."""
        return Text.of(value, pointer, trace_id=self._name)

    def _standing_at(self, value: Any, pointer: str, tool: str = "") -> Text:
        """The same, for a value that the agent's other runs are likely to have too."""
        return self.text_at(value, pointer) if self.turn_id else STANDING.at(value, pointer, tool)

    def _messages(self, role: str) -> list[Remark]:
        return [
            Remark(self.text_at(message.content, f"/messages/{n}/content"), message.after_step)
            for n, message in enumerate(self.trace.messages or ())
            if message.role == role
        ]


def _is_same(one: Trace, other: Trace) -> bool:
    parts = ("external_id", "input", "output", "tool_calls", "messages", "tools", "metadata")
    has_same_spans = bool(one.tool_calls) or one.spans == other.spans
    return has_same_spans and all(getattr(one, part) == getattr(other, part) for part in parts)


def _turn_id(turn: Trace, turns_back: int) -> str:
    if isinstance(turn, StoredTrace):
        return turn.trace_id
    return turn.external_id or f"turn-{turns_back}"
