"""Join the requests of one conversation, and cut it into user turns."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import accumulate
from typing import NamedTuple

from ..errors import InvalidTraceError
from ..model.limits import Limits
from ..model.parse import parse_trace
from ..model.trace import ModelCall
from .exchanges import request_events, request_tools, response_events
from .logged_turn import LoggedTurn
from .loose import Object, amount, as_text, digest, label, moment, obj
from .messages import Called, Event, Returned, Said
from .reader import Document
from .turn import Turn
from .usage import provider_usage

# A conversation stays open for later requests until this many others, or characters, are held.
_OPEN_CONVERSATIONS = 500
_OPEN_SIZE = 16 * 1024 * 1024


class Exchange(NamedTuple):
    """A request and its response, either of which may be empty."""

    place: Document
    request: Object
    response: Object
    session: str | None


class _Request(NamedTuple):
    place: Document
    model: str | None
    tools: list[Object]


class _Spent(NamedTuple):
    call: ModelCall
    times: list[datetime | None]
    error: str


_Entry = tuple[_Request, Event | _Spent]


@dataclass(eq=False)
class _Conversation:
    session: str | None
    entries: list[_Entry] = field(default_factory=list)
    keys: tuple[str, ...] = ()
    """How a later request finds it: by the digest of its messages, or its last response's id."""
    size: int = 0


class Conversations:
    """The conversations that a later request may still continue."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._open: dict[_Conversation, None] = {}
        self._by_key: dict[str, _Conversation] = {}
        self._size = 0

    def add(self, exchange: Exchange) -> Iterator[Document]:
        """Take an exchange, and yield the turns of conversations that it pushes out."""
        place, request, response, session = exchange
        asked = request_events(request or {"instructions": response.get("instructions")})
        events = asked + response_events(response)
        digests = list(accumulate(events, digest, initial=""))
        # A request repeats its conversation so far, or names the response that it follows.
        longest = min(len(asked), len(events) - 1)
        known = next((n for n in range(longest, 0, -1) if digests[n] in self._by_key), 0)
        follows = label((request or response).get("previous_response_id")) or digests[known]
        conversation = self._by_key.get(follows)
        if conversation is None or session not in (None, conversation.session):
            conversation, known = _Conversation(session), 0
        self._release(conversation)
        model = label(response.get("model") or request.get("model"))
        sent = _Request(place, model, request_tools(request) or request_tools(response))
        conversation.entries += [(sent, event) for event in events[known:]]
        conversation.entries += [(sent, _spent(response, model))] if response else []
        conversation.size += len(as_text([events[known:], sent.tools]))
        keys = (events and _is_reply(events[-1]) and digests[-1], label(response.get("id")))
        conversation.keys = tuple(key for key in keys if isinstance(key, str))
        self._by_key |= dict.fromkeys(conversation.keys, conversation)
        self._size += conversation.size
        self._open[conversation] = None
        while len(self._open) > (1 if self._size > _OPEN_SIZE else _OPEN_CONVERSATIONS):
            yield from self._close_oldest()

    def close(self) -> Iterator[Document]:
        """Yield the turns of all that remain."""
        while self._open:
            yield from self._close_oldest()

    def _close_oldest(self) -> Iterator[Document]:
        conversation = next(iter(self._open))
        del self._open[conversation]
        self._release(conversation)
        session, so_far, system = conversation.session, "", dict[str, None]()
        turns = list(_cut_at_prompts(conversation.entries))
        for entries, time in zip(turns, _latest_starts(turns), strict=True):
            events = [event for _, event in entries if not isinstance(event, _Spent)]
            system |= {e.text: None for e in events if isinstance(e, Said) and e.role == "system"}
            # These logs have no ids, so a turn is known by all that was said up to its end.
            said: list[object] = [*events] or [None]
            _, *earlier_ids, so_far = accumulate(said, digest, initial=so_far)
            session = session or so_far
            turn = _turn(entries, self._limits)
            turn.metadata["system_prompt"] = "\n\n".join(system)
            turn.fields |= {"session_id": session, "external_id": so_far, "timestamp": time}
            yield _logged(turn.finished(), earlier_ids, self._limits)

    def _release(self, conversation: _Conversation) -> None:
        self._size -= conversation.size
        for key in conversation.keys:
            if self._by_key.get(key) is conversation:
                del self._by_key[key]


def _latest_starts(turns: list[list[_Entry]]) -> list[datetime | None]:
    """A turn with no time takes that of the next with one, or it would be stored as the later."""
    starts: list[datetime | None] = [None]
    for entries in reversed(turns):
        times = (time for _, e in entries if isinstance(e, _Spent) for time in e.times if time)
        starts.append(min(times, default=starts[-1]))
    return starts[:0:-1]


def _logged(turn: Document, earlier_ids: list[str], limits: Limits) -> Document:
    if isinstance(turn.value, InvalidTraceError):
        return turn
    try:
        trace = parse_trace(turn.value, limits)
    except InvalidTraceError as error:
        return turn.holding(error)
    return turn.holding(LoggedTurn.model_construct(**vars(trace), earlier_ids=earlier_ids))


def _spent(response: Object, model: str | None) -> _Spent:
    usage, error = obj(response.get("usage")), response.get("error")
    return _Spent(
        ModelCall(
            model=model, token_usage=provider_usage(usage), cost_usd=amount(usage.get("cost"))
        ),
        [moment(response.get(key)) for key in ("created", "created_at", "completed_at")],
        as_text(obj(error).get("message") or error or ""),
    )


def _is_reply(event: object) -> bool:
    return isinstance(event, Called) or (isinstance(event, Said) and event.role == "assistant")


def _cut_at_prompts(entries: list[_Entry]) -> Iterator[list[_Entry]]:
    """A greeting before the first prompt stays with it, and a system message with the next."""
    start, end, is_prompted = 0, 0, False
    for position, (_, event) in enumerate(entries):
        role = event.role if isinstance(event, Said) else None
        if role == "user" and end > start:
            yield entries[start:end]
            start = end
        is_prompted |= role == "user"
        if role not in ("user", "system") and (is_prompted or role is None):
            end = position + 1
    if entries:
        yield entries[start:]


def _turn(entries: list[_Entry], limits: Limits) -> Turn:
    last = entries[-1][0]
    turn = Turn(entries[0][0].place, limits, agent_name=last.model or "chat", source="messages")
    turn.tools = next((sent.tools for sent, _ in reversed(entries) if sent.tools), [])
    turn.metadata["model"] = last.model
    replies, is_models_move, hosted = 0, True, set()
    for _, event in entries:
        if isinstance(event, _Spent):
            turn.model_calls[object()] = event.call
            turn.metadata["error"] = event.error
            for time in event.times:
                turn.saw_time(time)
        elif not (isinstance(event, Said) and event.role == "system"):
            turn.add(event)
            replies += is_models_move and _is_reply(event)
            hosted |= {event.id} if isinstance(event, Called) and event.hosted else set()
            is_models_move = not (
                _is_reply(event) or (isinstance(event, Returned) and event.id in hosted)
            )
    # Replies seen only inside a later request were paid for too, at a cost that is unknown.
    for _ in range(replies - len(turn.model_calls) if turn.model_calls else 0):
        turn.model_calls[object()] = ModelCall(model=last.model)
    return turn
