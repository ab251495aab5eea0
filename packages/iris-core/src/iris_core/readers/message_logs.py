"""Logs of OpenAI Chat, OpenAI Responses and Anthropic messages."""

from collections.abc import Iterator
from typing import Any

from ..errors import InvalidTraceError, LimitError
from ..model.limits import Limits
from ..model.parse import too_large
from .conversations import Conversations, Exchange
from .exchanges import is_response, messages_in
from .loose import Object, as_text, decoded, first, items, label, obj
from .messages import is_message, unknown_role
from .reader import Document, Reader

_NOT_A_LOG = (
    'not a message, a list of messages, a request, a response or {"request": …, "response": …}. '
    "A stream's chunks are not read: log the finished response."
)
_UNKNOWN_ROLE = (
    "the role '{role}' is unknown, so Iris cannot tell who spoke. Rename it to user, assistant, "
    "system or tool."
)


class MessageLogReader(Reader):
    """A trace for each user turn. Requests that continue one conversation are read as one."""

    name = "messages"
    aliases = ("openai-chat", "openai-responses", "anthropic")
    joins_files = True

    def recognizes(self, record: Object) -> bool:
        request, response = _bodies(record)
        return bool(request or response) or is_message(record)

    def read(self, documents: Iterator[Document], limits: Limits) -> Iterator[Document]:
        conversations = Conversations(limits)
        for exchange in _exchanges(_with_lists_whole(documents, limits)):
            if isinstance(exchange, Document):
                yield exchange
            else:
                yield from conversations.add(exchange)
        yield from conversations.close()


def _bodies(record: Any) -> tuple[Object, Object]:
    """Return a record's request and response, either of which may be empty."""
    if isinstance(record, list):
        return ({"messages": record} if messages_in(record) else {}), {}
    record = obj(record)
    if is_response(record):
        return {}, record
    if _is_request(record) and "response" not in record:
        return record, {}
    # Batch files keep each body under `body`.
    request, response = (
        obj(decoded(obj(side).get("body", side)))
        for side in (decoded(record.get("request", record)), decoded(record.get("response")))
    )
    request = request or _bodies(record.get("request") or [])[0]
    if _is_request(request):
        return request, response
    return {}, (response if is_response(response) else {})


def _is_request(body: Object) -> bool:
    if isinstance(body.get("output"), str):
        return False
    return bool(messages_in(body)) or ("model" in body and isinstance(body.get("input"), str))


def _exchanges(documents: Iterator[Document]) -> Iterator[Exchange | Document]:
    """Pair each request with a response that directly follows it, and yield what is neither."""
    waiting = None
    for document in documents:
        request, response = _bodies(document.value)
        if waiting and response and not request:
            yield waiting._replace(response=response)
            waiting = None
            continue
        if waiting:
            yield waiting
            waiting = None
        session = label(first(obj(document.value), "session_id", "conversation_id"))
        exchange = Exchange(document.holding(None), request, response, session)
        if role := next(filter(None, map(unknown_role, _listed(document.value, request))), None):
            yield document.holding(InvalidTraceError(_UNKNOWN_ROLE.format(role=role[:60])))
        elif response:
            yield exchange
        elif request:
            waiting = exchange
        elif isinstance(document.value, LimitError):
            yield document
        else:
            yield document.holding(InvalidTraceError(_NOT_A_LOG))
    if waiting:
        yield waiting


def _listed(record: Any, request: Object) -> list[Any]:
    return messages_in(request) or items(record)


def _with_lists_whole(documents: Iterator[Document], limits: Limits) -> Iterator[Document]:
    """Put back together the messages of one array, or of one file that has a message a line."""
    listed: Document | None = None
    size = 0
    for document in documents:
        record = obj(document.value)
        is_item = is_message(record) or ("content" in record and bool(unknown_role(record)))
        is_item = is_item and not is_response(record)
        in_list = listed is not None and document.file == listed.file and document.item != 1
        # Within an array, a response counts as a message, and an unknown item is passed over.
        if listed and in_list and (is_item or document.item):
            listed.value.append(record)
            size += len(as_text(record))
            if size > limits.trace_bytes:
                message = f"the list is {too_large(limits)}; the rest of the file was not read"
                yield listed.holding(LimitError(message))
                return
            continue
        size = 0
        if listed:
            yield listed
        listed = Document(document.file, document.line, [record]) if is_item else None
        if not listed:
            yield document
    if listed:
        yield listed
