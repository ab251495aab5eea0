"""The guard of one conversation."""

import logging
import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from ..errors import IrisError, LimitError, SettingsError, suggestion
from ..judging.evaluator import Evaluator
from ..model.parse import parse_trace
from ..model.trace import Tool, ToolCall, Trace
from ..readers.catalogue import tools_in
from ..rules.ruleset import Ruleset
from ..subject.subject import Subject
from .decision import Decision, Stop
from .loading import users_evaluator
from .objections import GuardRule, decide, guard_rules, undecided
from .session import Session
from .settings import ACTIONS, Action

_log = logging.getLogger("iris.guard")


class Guard:
    """Judges each tool call of one conversation before it runs. Threads may share it.

    It uses the user's settings and policies, or those of `config` or `evaluator`. `watch` and
    `actions` outrank the `guard` section of the settings. `tools` are definitions in MCP's,
    OpenAI's or Anthropic's form. With `store`, and iris-server installed, each stopped call is
    kept for the dashboard under `agent_name` and `session_id`.
    """

    def __init__(
        self,
        input: str | None = None,
        *,
        tools: Iterable[Tool | Mapping[str, Any]] | None = None,
        system_prompt: str | None = None,
        watch: bool | None = None,
        actions: Mapping[str, Action] | None = None,
        agent_name: str = "agent",
        session_id: str | None = None,
        store: bool = True,
        config: Path | str | None = None,
        evaluator: Evaluator | None = None,
    ) -> None:
        self._config = Path(config) if config else None
        self._evaluator = evaluator or users_evaluator(self._config)
        settings = self._evaluator.settings
        self._watch = settings.guard.watch if watch is None else watch
        self._actions = {**settings.guard.actions, **(actions or {})}
        self._known: tuple[Ruleset | None, list[GuardRule]] = (None, [])
        if faults := faults_in(actions or {}, self._evaluator.ruleset):
            raise SettingsError(f"actions: {faults[0]}")
        self._agent_name, self._session_id, self._stores = agent_name, session_id, store
        self._lock = threading.Lock()
        self._session = Session(settings.tools)
        prompt = {"system_prompt": system_prompt} if system_prompt else None
        head = parse_trace({"agent_name": agent_name, "input": input, "metadata": prompt})
        self._session.follow([head.model_copy(update={"tools": catalogue_of(tools or ())})])

    def check(self, tool: str, arguments: Any = None, *, call_id: str | None = None) -> Decision:
        """Say whether a call may run. Nothing is remembered of it until it is recorded.

        With its `call_id`, a stopped call is stored once, however often it is checked.
        """
        try:
            call = self._call(tool_name=tool, input=arguments)
        except LimitError as error:
            decision = Decision(tool=tool, findings=[undecided("limits", str(error), "deny")])
        else:
            with self._lock:
                decision = self._decide(self._session.asking(call))
        if decision.findings:
            decision.watched = self._watch
            self._report(decision, call_id)
        return decision

    async def acheck(
        self, tool: str, arguments: Any = None, *, call_id: str | None = None
    ) -> Decision:
        """Do `check` in a thread, so that a long result does not hold up the event loop."""
        import asyncio

        return await asyncio.to_thread(self.check, tool, arguments, call_id=call_id)

    def record(
        self,
        tool: str,
        arguments: Any = None,
        *,
        output: Any = None,
        error: str | BaseException | None = None,
    ) -> None:
        """Remember a call that ran, with what it returned or how it failed."""
        said = (str(error) or type(error).__name__) if error is not None else None
        try:
            call = self._call(tool_name=tool, input=arguments, output=output, error=said)
        except LimitError:  # What is nested too deeply is still read, as text.
            call = self._call(tool_name=tool, input=str(arguments), output=str(output), error=said)
        with self._lock:
            self._session.add(call)

    def new_turn(self, input: str | None, *, answer: str | None = None) -> None:
        """Start the user's next turn. `answer` ended the last one, and may be what they accept."""
        said = parse_trace({"agent_name": self._agent_name, "input": input, "output": answer})
        with self._lock:
            *earlier, last = self._session.turns
            ended = last.model_copy(update={"output": said.output})
            fresh = {"input": said.input, "tool_calls": None, "messages": None}
            self._session.follow([*earlier, ended, last.model_copy(update=fresh)])

    def follow(self, turns: Sequence[Trace]) -> None:
        """Replace all that it knows by these turns, oldest first. The last is under way."""
        with self._lock:
            self._session.follow(turns or [Trace(agent_name=self._agent_name)])

    def _call(self, **fields: Any) -> ToolCall:
        if not isinstance(fields["tool_name"], str):
            given = type(fields["tool_name"]).__name__
            raise IrisError(f"tool: give the tool's name, as a string, and not a {given}.")
        return ToolCall.model_validate(fields, context=self._evaluator.settings.limits)

    def _decide(self, subject: Subject) -> Decision:
        ruleset, maskers = self._evaluator.ruleset, self._evaluator.maskers
        return decide(subject, self._session.so_far, self._rules(ruleset), ruleset, maskers)

    def _rules(self, ruleset: Ruleset) -> list[GuardRule]:
        if ruleset is not self._known[0]:
            self._known = (ruleset, guard_rules(ruleset, self._actions))
        return self._known[1]

    def _report(self, decision: Decision, call_id: str | None) -> None:
        if decision.would == "allow":
            return
        level = logging.WARNING if decision.watched else logging.INFO
        did = f"would {decision.would}" if decision.watched else f"says {decision.action}"
        _log.log(level, "Iris %s: %r", did, decision.summary)
        if self._stores and (backend := self._evaluator.plugins.backend):
            stop = Stop(
                decision=decision,
                agent_name=self._agent_name,
                session_id=self._session_id,
                call_id=call_id,
            )
            try:
                backend.store_stop(self._config, stop)
            except (IrisError, OSError) as error:
                _log.warning("Iris could not store a stopped call: %s", error)


def faults_in(actions: Mapping[str, str], ruleset: Ruleset) -> list[str]:
    """Return a message for each entry that names no rule of the guard's, or no action."""
    names = [active.name for active in ruleset.rules if active.rule.meta.guard]
    return [
        f"{name} is no rule that can judge a pending call. {suggestion(name, names)}"
        if name not in names
        else f"{name}: {action!r} is no action. {suggestion(str(action), ACTIONS)}"
        for name, action in actions.items()
        if name not in names or action not in ACTIONS
    ]


def catalogue_of(tools: Iterable[Any]) -> list[Tool] | None:
    """Read tool definitions in any dialect. Unlike a trace's, there may be any number."""
    found: dict[str, Tool] = {}
    for position, given in enumerate(tools):
        fields = tools_in([to_jsonable_python(given, by_alias=True, fallback=str)])
        try:
            found |= {tool["name"]: Tool.model_validate(tool) for tool in fields}
        except ValidationError:
            fields = []
        if not fields:
            example = '{"name": "send_email", "description": "..."}'
            raise IrisError(f"tools[{position}]: should be a definition, such as {example}.")
    return list(found.values()) or None
