"""From a hook's event to what the hook prints."""

import threading
from collections import OrderedDict
from typing import NamedTuple

from pydantic import ValidationError

from iris_core.errors import IrisError
from iris_core.guard.conversations import UNLIMITED
from iris_core.guard.decision import Stop
from iris_core.model.parse import load_json

from ..guarding.gate import Call
from .hook import NOTING_EVENTS, reply, undecided
from .sessions import HookEvent, Session

_MOST_SESSIONS = 32
_CAN_ASK = ("claude-code",)
_AGENT_NAMES = {"gemini": "gemini-cli"}  # as the readers of their transcripts name them


class Answer(NamedTuple):
    """What to print, and what to store once that is done."""

    text: str
    stop: Stop | None = None


class Answers:
    """Answers any number of sessions. Threads can share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sessions: OrderedDict[object, Session] = OrderedDict()

    def to(self, client: str, folder: str, content: bytes) -> Answer:
        """Answer an event. Whatever goes wrong, a call that may act is stopped."""
        try:
            return self._answer(
                client, folder, HookEvent.model_validate(load_json(content, UNLIMITED))
            )
        except ValidationError:
            why = "the hook was not given an event that it knows"
        except IrisError as error:
            why = str(error)
        except OSError as error:
            why = f"{error.filename}: {error.strerror}"
        except Exception as error:  # Its text could quote the transcript.
            why = f"it failed ({type(error).__name__})"
        return Answer(undecided(client, content, why))

    def _answer(self, client: str, folder: str, event: HookEvent) -> Answer:
        session, call = self._session(client, event), event.call(folder)
        with session.lock:
            if event.hook_event_name in NOTING_EVENTS:
                session.hear(event, call)
                return Answer(NOTING_EVENTS[event.hook_event_name])
            if not call.tool:
                raise IrisError("the event names no tool")
            return _judged(client, session, call)

    def _session(self, client: str, event: HookEvent) -> Session:
        path = None if client == "cursor" else event.transcript_path
        key = (client, event.session, event.agent_id, path)
        with self._lock:
            known = self._sessions.pop(key, None)
            session = self._sessions[key] = known or Session(client, event)
            if len(self._sessions) > _MOST_SESSIONS:
                self._sessions.popitem(last=False)
            return session


def _judged(client: str, session: Session, call: Call) -> Answer:
    guard = session.gate.guard(call.folder)
    guard.follow(session.turns(call))
    decision = guard.check(call.tool, call.arguments)
    if decision.action == "ask" and client in _CAN_ASK:
        text = reply(client, "ask", decision.reason)
    elif decision.action == "ask":
        if (refusal := session.gate.refusal_unless_permitted(call, decision)) is None:
            return Answer(reply(client, "allow"))
        text = reply(client, "deny", refusal)
    else:
        text = reply(client, decision.action, decision.reason)
    if decision.would == "allow":
        return Answer(text)
    agent = _AGENT_NAMES.get(client, client)
    ids = {"session_id": call.session_id, "call_id": call.call_id}
    return Answer(text, Stop(decision=decision, agent_name=agent, door="hook", **ids))
