"""Messages in any provider's or framework's dialect, as what was said, called and returned."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from .loose import Object, as_text, decoded, dig, first, items, label, obj, objects, string
from .notices import unplaced

Role = Literal["system", "user", "assistant", "aside"]


class Said(NamedTuple):
    """Text in a conversation. An `aside` reached the agent as the user's but starts no turn."""

    role: Role
    text: str


class Called(NamedTuple):
    """The model asked for a tool. The provider runs a `hosted` one, which no catalogue lists."""

    id: str | None
    name: str
    arguments: Any
    hosted: bool = False


class Returned(NamedTuple):
    """A tool's result."""

    id: str | None
    name: str | None
    output: Any
    error: str | None = None


Event = Said | Called | Returned

REDACTED = "__REDACTED__"

_ROLES: dict[str, Role | Literal["tool"]] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human", "customer"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "agent", "bot", "chatbot"), "assistant"),
    **dict.fromkeys(("tool", "function", "ipython"), "tool"),
}
_ONLY_AS_ROLES = ("customer", "agent", "bot", "chatbot")
_TEXT_PARTS = ("", "text", "input_text", "output_text", "refusal")
_MEDIA_PARTS = (
    "image",
    "image_url",
    "input_image",
    "input_audio",
    "file",
    "input_file",
    "document",
)
_CALL_PARTS = ("tool_use", "tool_call", "tool-call", "function_call", "custom_tool_call")
_RESULT_PARTS = ("_result", "-result", "_call_output", "_call_response")
_SILENT_PARTS = ("thinking", "reasoning", "redacted_thinking", "blob", "uri", "audio")
_CALL_IDS = ("call_id", "tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "id")
_TOOL_NAMES = ("name", "toolName", "tool_name")
# Gemini and Bedrock name a part by its only key.
_KEYED_CALLS = ("functionCall", "function_call", "toolUse")
_KEYED_RESULTS = ("functionResponse", "function_response", "toolResult")


def is_message(value: Any) -> bool:
    """Whether a value is a message, or an item of OpenAI's Responses API."""
    message = _unwrapped(value)
    if _role(message):
        return not message.keys().isdisjoint(("content", "parts", "tool_calls", "function_call"))
    kind = string(message.get("type"))
    return kind == "reasoning" or kind.endswith(("_call", "_call_output"))


def unknown_role(value: Any) -> str | None:
    """Return a message's role, if it has one and Iris cannot tell whose that is."""
    message = _unwrapped(value)
    return (string(message.get("role")) or None) if _role(message) is None else None


def events_in(messages: Any, role: Role = "user") -> list[Event]:
    """Return the events of a list of messages. `role` is that of a message which names none."""
    return [event for message in items(messages) for event in events_of(message, role)]


def events_of(value: Any, default_role: Role = "user") -> list[Event]:
    """Return the events of one message. Reasoning is left out."""
    message = _unwrapped(value)
    role = _role(message)
    if role is None and "type" in message and message["type"] != "message":
        return list(_tool_events(message)) or _notice_unknown([message])
    if name := unknown_role(message):
        unplaced("role", name, f"so its messages are read as the {default_role}'s")
    content = first(message, "content", "parts", "contents", "refusal")
    if role in ("user", "assistant", "tool", None):
        content = _parts_if_encoded(content)
    tool_events = [event for part in objects(content) for event in _tool_events(part)]
    if role == "tool":
        return tool_events or list(_tool_message(message, content))
    _notice_unknown(objects(content))
    speaker = role or default_role
    if speaker == "user" and tool_events:
        speaker = "aside"
    if speaker == "assistant" and tool_events:
        return _in_order(content) + _listed_calls(message, tool_events)
    text = text_of(content, media=speaker == "user")
    said: list[Event] = [Said(speaker, text)] if text else []
    calls = _listed_calls(message, [])
    if speaker == "assistant" and content is None and message.get("content") == "" and not calls:
        return [Said(speaker, "")]
    return tool_events + said + calls


def text_of(content: Any, *, media: bool = False) -> str:
    """Return the text in a string or a list of parts. With `media`, `[image]` marks an image."""
    texts = []
    for part in content if isinstance(content, list) else [content]:
        kind = string(obj(part).get("type"))
        if isinstance(part, str):
            texts.append(part)
        elif kind in _TEXT_PARTS and not obj(part).get("thought"):
            texts.append(string(first(obj(part), "text", "content", "refusal")))
        elif dig(part, "source", "type") == "text":
            texts.append(string(part["source"].get("data")))
        elif media and kind in _MEDIA_PARTS:
            texts.append(f"[{kind.removeprefix('input_').removesuffix('_url')}]")
    return "\n".join(text for text in texts if text and text != REDACTED)


def result_of(value: Any) -> tuple[Any, str | None]:
    """Return a tool's output without its framework's wrapping, and its error if it is flagged."""
    wrapper = _unwrapped(decoded(value))
    kind = string(wrapper.get("type"))
    failed = wrapper.get("isError") is True
    if _role(wrapper) == "tool" and "content" in wrapper:
        value, failed = wrapper["content"], wrapper.get("status") == "error"
    elif wrapper.keys() == {"type", "value"} and kind.endswith(("text", "json", "content")):
        value, failed = wrapper["value"], kind.startswith("error")
    elif failed:
        return value, text_of(wrapper.get("content")) or error_text(None)
    if objects(value) and all(map(_is_content, value)):
        value = text_of(value, media=True)
    value = None if value == REDACTED else value
    return value, error_text(value) if failed else None


def error_text(output: Any) -> str:
    """Return the error of a call that is flagged as failed, which must not be blank."""
    return as_text(output or "").strip() or "The tool reported an error."


def _notice_unknown(parts: list[Object]) -> list[Event]:
    """Name the kinds of part that hold text and are not read. They give no event."""
    for part in parts:
        kind = string(part.get("type"))
        is_known = kind in (*_TEXT_PARTS, *_MEDIA_PARTS, *_SILENT_PARTS)
        if not is_known and first(part, "text", "content") and not any(_tool_events(part)):
            unplaced("kind of content", kind)
    return []


def _is_content(part: Any) -> bool:
    kind = obj(part).get("type")
    if kind in _MEDIA_PARTS:
        return not part.keys().isdisjoint(("source", "data", "image_url", "file_data"))
    return "text" in obj(part) and (kind in _TEXT_PARTS or len(part) == 1)


def _unwrapped(value: Any) -> Object:
    """Undo the ways in which LangChain serialises a message."""
    if isinstance(value, list) and len(value) == 2 and string(value[0]) in _ROLES:
        return {"role": value[0], "content": value[1]}
    message = obj(value)
    if "lc" in message and items(message.get("id")):
        role = string(message["id"][-1]).partition("Message")[0].lower()
        return {"role": role, **obj(message.get("kwargs"))}
    if message.keys() == {"type", "data"} and "content" in obj(message["data"]):
        return {"type": message["type"], **message["data"]}
    return message


def _role(message: Object) -> Role | Literal["tool"] | None:
    name = string(message.get("role") or message.get("type")).partition("Message")[0].lower()
    # As a type, these name many things other than a message.
    return _ROLES.get(name) if message.get("role") or name not in _ONLY_AS_ROLES else None


def _parts_if_encoded(content: Any) -> Any:
    """OpenLLMetry writes a list of parts as JSON text."""
    parts = decoded(content) if string(content).startswith('[{"type"') else None
    kinds = [string(part.get("type")) for part in objects(parts)]
    known = (*_TEXT_PARTS, *_MEDIA_PARTS, *_CALL_PARTS, "tool_result", "thinking")
    return parts if kinds and all(kind in known for kind in kinds) else content


def _in_order(parts: Any) -> list[Event]:
    """Keep a reply's order, since text after a hosted tool's result is the answer."""
    events: list[Event] = []
    texts: list[Any] = []
    for part in [*items(parts), None]:
        tool_events = list(_tool_events(obj(part)))
        if tool_events or part is None:
            events += [Said("assistant", text)] if (text := text_of(texts)) else []
            events += tool_events
            texts = []
        else:
            texts.append(part)
    return events


def _listed_calls(message: Object, in_parts: list[Event]) -> list[Event]:
    listed = objects(decoded(message.get("tool_calls"))) + objects(
        message.get("invalid_tool_calls")
    )
    listed = listed or objects(dig(message, "additional_kwargs", "tool_calls"))
    listed = listed or objects([message.get("function_call")])
    known = {event.id for event in in_parts if isinstance(event, Called)}
    return [call for call in map(_called, listed) if call.id not in known]


def _tool_events(part: Object) -> Iterator[Event]:
    kind = string(part.get("type"))
    if kind in _CALL_PARTS:
        yield _called(part)
    elif kind.endswith(_RESULT_PARTS):
        yield _returned(part)
    elif kind.endswith("_tool_use"):
        yield _called(part)._replace(hosted=True)
    elif kind.endswith("_call"):
        yield from _hosted(part, kind.removesuffix("_call"))
    elif isinstance(call := first(part, *_KEYED_CALLS), dict):
        yield _called(call)
    elif isinstance(result := first(part, *_KEYED_RESULTS), dict):
        yield _returned(result)


def _called(call: Object) -> Called:
    function = obj(first(call, "function", "custom")) or call
    arguments = decoded(first(function, "arguments", "input", "args"))
    return Called(
        label(first(call, *_CALL_IDS)),
        label(first(function, *_TOOL_NAMES)) or "unnamed",
        None if arguments == REDACTED else arguments,
    )


def _returned(part: Object) -> Returned:
    keys = ("output", "response", "result", "content")
    output, error = result_of(next((part[key] for key in keys if key in part), None))
    if part.get("is_error") is True or part.get("isError") is True or part.get("status") == "error":
        error = error_text(output)
    return Returned(label(first(part, *_CALL_IDS)), label(first(part, *_TOOL_NAMES)), output, error)


def _hosted(item: Object, kind: str) -> Iterator[Event]:
    call_id, name = label(first(item, *_CALL_IDS)), label(item.get("name")) or kind
    arguments = first(item, "arguments", "action", "operation", "queries", "code")
    yield Called(call_id, name, decoded(arguments), hosted=True)
    output = first(item, "output", "results", "outputs")
    failed = item.get("error") or item.get("status") == "failed"
    if failed or output is not None:
        yield Returned(call_id, name, output, error_text(item.get("error")) if failed else None)


def _tool_message(message: Object, content: Any) -> Iterator[Event]:
    call_id = label(message.get("tool_call_id"))
    # LangChain's Langfuse handler lists the tools' schemas as messages of this role.
    if call_id or not is_tool_schema(content):
        output = message.get("content") if content is None else content
        yield _returned({**message, "id": call_id, "output": output})


def is_tool_schema(value: Any) -> bool:
    """Whether a value defines a tool, in OpenAI's or Anthropic's way."""
    return "name" in obj(dig(value, "function")) or {"name", "input_schema"} <= obj(value).keys()
