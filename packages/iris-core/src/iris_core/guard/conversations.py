"""Guard many conversations at once, each known by its messages. The adapters stand on this."""

import sys
import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, TypedDict, Unpack

from ..judging.evaluator import Evaluator
from ..model.limits import Limits
from ..model.parse import parse_trace
from ..model.trace import Trace
from ..readers.messages import Called, Event, Said
from ..readers.reader import Document
from ..readers.turn import Turn
from ..subject.subject import HISTORY_TURNS
from .decision import Decision
from .guard import Guard, catalogue_of
from .settings import Action

_MOST_KEPT = 64
# The agent has read it all, so the guard must too.
UNLIMITED = Limits(trace_bytes=sys.maxsize, steps=sys.maxsize, nesting=200)


class GuardOptions(TypedDict, total=False):
    """What an adapter passes on to each `Guard`."""

    watch: bool
    actions: dict[str, Action]
    agent_name: str
    store: bool
    config: str
    evaluator: Evaluator


class Conversations:
    """The framework's own messages are the record, so a run can resume in another process."""

    def __init__(self, **options: Unpack[GuardOptions]) -> None:
        Guard(**options)  # A fault in the settings shows now, and not in the middle of a run.
        self._options = options
        self._lock = threading.Lock()
        self._guards: OrderedDict[Hashable, tuple[Guard, threading.Lock]] = OrderedDict()

    def check(
        self, call: Called, events: Sequence[Event], tools: Iterable[Any], session_id: str | None
    ) -> Decision:
        """Judge a call that follows these events."""
        turns = turns_of(events)
        turns[-1].tools = catalogue_of(tools)
        # Conversations that share a key only cost each other time: each check brings its turns.
        guard, lock = self._guard(session_id, session_id or (None, turns[0].input))
        with lock:
            guard.follow(turns)
            return guard.check(call.name, call.arguments, call_id=call.id)

    def _guard(self, session_id: str | None, key: Hashable) -> tuple[Guard, threading.Lock]:
        with self._lock:
            kept = self._guards.pop(key, None)
            kept = kept or (Guard(session_id=session_id, **self._options), threading.Lock())
            self._guards[key] = kept
            if len(self._guards) > _MOST_KEPT:
                self._guards.popitem(last=False)
            return kept


def turns_of(events: Sequence[Event]) -> list[Trace]:
    """Cut a conversation at each prompt. There is always at least one turn."""
    prompts: dict[str, None] = {}
    groups: list[list[Event]] = [[]]
    for event in events:
        role = event.role if isinstance(event, Said) else None
        if isinstance(event, Said) and role == "system":
            prompts[event.text] = None
        elif role == "user" and groups[-1] and not _is_prompt(groups[-1][-1]):
            groups.append([event])
        else:
            groups[-1].append(event)
    turns = [_turn(group) for group in groups[-1 - HISTORY_TURNS :]]
    turns[-1].metadata = {"system_prompt": "\n\n".join(prompts)}
    return turns


def _is_prompt(event: Event) -> bool:
    return isinstance(event, Said) and event.role == "user"


def _turn(events: list[Event]) -> Trace:
    turn = Turn(Document("", 1, None), UNLIMITED, agent_name="agent")
    for event in events:
        turn.add(event)
    return parse_trace(turn.finished().value, UNLIMITED)
