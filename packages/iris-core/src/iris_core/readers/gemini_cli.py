"""Gemini CLI's chats, `~/.gemini/tmp/<project>/chats/session-*.jsonl` or `.json`."""

import re
from collections.abc import Iterator
from datetime import datetime

from ..model.limits import Limits
from ..model.trace import ModelCall
from .loose import Object, count, dig, first, label, moment, obj, objects, string
from .messages import Called, Returned, Said, error_text, text_of
from .reader import Document, Reader
from .shell import exit_error
from .turn import Turn, turn_id
from .usage import token_usage

_NUDGE = "System: Please continue."
_CONTEXT = "<session_context>"
_EXIT_CODE = re.compile(r"^Exit Code: (-?\d{1,10})$", re.MULTILINE)


class GeminiCliReader(Reader):
    """A trace for each prompt that is still in the chat after its edits and rewinds."""

    name = "gemini-cli"
    still_written = True

    def recognizes(self, record: Object) -> bool:
        return "sessionId" in record and "projectHash" in record

    def read(self, documents: Iterator[Document], limits: Limits) -> Iterator[Document]:
        session: str | None = None
        chat: dict[object, Document] = {}
        for document in documents:
            record = obj(document.value)
            if self.recognizes(record) and label(record["sessionId"]) != session:
                yield from _turns(session, chat, limits)
                session, chat = label(record["sessionId"]), {}
            _apply(document, chat)
        yield from _turns(session, chat, limits)


def _apply(document: Document, chat: dict[object, Document]) -> None:
    record = obj(document.value)
    if "$rewindTo" in record:
        while label(record["$rewindTo"]) in chat:
            chat.popitem()
        return
    history = obj(record.get("$set", record)).get("messages")
    if isinstance(history, list):
        chat.clear()
    for message in objects(history) or [record]:
        if "type" in message:
            chat[label(message.get("id")) or object()] = document.holding(message)


def _turns(session: str | None, chat: dict[object, Document], limits: Limits) -> Iterator[Document]:
    turn, context = None, ""
    for position, document in enumerate(chat.values()):
        message = document.value
        kind, text = message["type"], text_of(message.get("content"))
        if kind == "user" and text.startswith(_CONTEXT):
            context = text
            continue
        is_prompt = kind == "user" and text.strip() not in ("", _NUDGE)
        if is_prompt or (turn is None and kind == "gemini"):
            if turn:
                yield turn.finished()
            turn = Turn(
                document,
                limits,
                agent_name="gemini-cli",
                framework="gemini-cli",
                session_id=session,
                source="gemini-cli",
                external_id=turn_id(session, label(message.get("id")), position),
            )
            turn.metadata["system_prompt"] = context
        if turn and (is_prompt or kind == "gemini"):
            turn.saw_time(at := moment(message.get("timestamp")))
            if text:
                turn.add(Said("user" if is_prompt else "assistant", text), at)
            if not is_prompt:
                _add_work(turn, message, at)
        elif turn and kind == "error":
            turn.metadata["error"] = text
        elif turn and text == "Request cancelled.":
            turn.metadata["interrupted"] = True
    if turn:
        yield turn.finished()


def _add_work(turn: Turn, reply: Object, at: datetime | None) -> None:
    tokens = {name: count(value) or 0 for name, value in obj(reply.get("tokens")).items()}
    usage = token_usage(
        tokens.get("input", 0) + tokens.get("tool", 0),
        tokens.get("output", 0) + tokens.get("thoughts", 0),
        cached=tokens.get("cached"),
        reasoning=tokens.get("thoughts"),
    )
    turn.replying(at)
    turn.spent(object(), ModelCall(model=label(reply.get("model")), token_usage=usage))
    for call in objects(reply.get("toolCalls")):
        called = Called(
            label(call.get("id")), label(call.get("name")) or "unnamed", call.get("args")
        )
        turn.add(called, at)
        turn.add(_result(called, call), ended := moment(call.get("timestamp")))
        turn.saw_time(ended)


def _result(called: Called, call: Object) -> Returned:
    responses = (dig(part, "functionResponse", "response") for part in objects(call.get("result")))
    response = obj(next(filter(None, responses), None))
    output = response.get("output", response or text_of(call.get("result")) or None)
    error = None
    if call.get("status") in ("error", "cancelled"):
        error = error_text(first(response, "error", "output") or f"Status: {call['status']}")
    elif "command" in obj(called.arguments) and (codes := _EXIT_CODE.findall(string(output))):
        error = exit_error(int(codes[-1]), called.arguments)
    return Returned(called.id, called.name, output, error)
